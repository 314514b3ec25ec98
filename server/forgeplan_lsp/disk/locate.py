"""Which workspace a path belongs to. Every front end asks here."""

import os
from itertools import islice
from pathlib import Path

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.vocabulary import FOLDER_KINDS

FOLDER = ".forgeplan"
_GENERATED = frozenset({"node_modules", "target", "vendor", "venv", "site-packages", "__pycache__"})
_TEST_DATA = frozenset({"fixtures", "__fixtures__", "testdata"})
_FOLDERS_SEARCHED = 50_000


def find_root(start: Path) -> Path | None:
    """The nearest .forgeplan folder that holds `start`, or lies in it or in a folder above it."""
    start = Path(os.path.abspath(start))
    for folder in (start, *start.parents):
        if folder.name == FOLDER and os.path.isdir(folder):
            return folder
        if os.path.isdir(folder / FOLDER):
            return folder / FOLDER
    return None


def require_root(start: Path) -> Path:
    if not os.path.exists(start):
        raise Refusal(f"{start} does not exist.", "Name a folder that holds a .forgeplan folder.")
    root = find_root(start)
    if root is None:
        raise Refusal(
            f"There is no .forgeplan folder in {os.path.abspath(start)} or above it.",
            "Run this inside a Forgeplan project, or name one as the workspace.",
        )
    return root


def root_or_new(start: Path) -> Path:
    """Where the workspace is or, if there is none, would be."""
    if os.path.isdir(start):
        return find_root(start) or Path(os.path.abspath(start), FOLDER)
    return require_root(start)


def path_in_workspace(root: Path, written: str) -> str | None:
    """The path from `root`, or None if it leads to a file elsewhere. Text that is no path is kept."""
    relative = written.replace("\\", "/")
    if not relative.endswith(".md") or "\0" in relative:
        return relative
    places = [base / relative for base in (root, *root.parents, Path())]
    for place in filter(os.path.lexists, places):
        folder = place.parent.resolve()
        return next((f"{it}/{place.name}" for it in FOLDER_KINDS if (root / it).resolve() == folder), None)
    return relative


def roots_near(folder: Path) -> list[Path]:
    """The workspaces of an editor's folder: its own, and those of the folders directly in it."""
    try:
        inner = [Path(entry.path, FOLDER) for entry in os.scandir(folder) if not entry.name.startswith(".")]
    except OSError:
        inner = []
    return [root for root in (find_root(folder), *sorted(inner)) if root and os.path.isdir(root)]


def roots_below(folder: Path) -> Job[list[Path]]:
    """The workspaces at any depth, less those in hidden, generated or test data folders."""
    roots = []
    for parent, folders, _ in islice(os.walk(folder), _FOLDERS_SEARCHED):
        if FOLDER in folders:
            roots.append(Path(parent, FOLDER))
        folders[:] = sorted(filter(is_searched, folders))
        yield
    return roots


def is_searched(name: str) -> bool:
    return not name.startswith(".") and name not in _GENERATED and name not in _TEST_DATA
