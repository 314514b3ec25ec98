"""Finds the workspace that a path belongs to."""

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
    """Returns the nearest .forgeplan folder that contains `start`, or is in `start` or a parent."""
    start = Path(os.path.abspath(start))
    for folder in (start, *start.parents):
        if folder.name == FOLDER and os.path.isdir(folder):
            return folder
        if os.path.isdir(folder / FOLDER):
            return folder / FOLDER
    return None


def require_root(start: Path) -> Path:
    if not os.path.exists(start):
        raise Refusal(f"{start} does not exist.", "Pass a folder that contains a .forgeplan folder.")
    root = find_root(start)
    if root is None:
        raise Refusal(
            f"There is no .forgeplan folder in {os.path.abspath(start)} or above it.",
            "Start one with `forgeplan-lsp new adr TITLE`, "
            "or from existing ADRs with `forgeplan-lsp import FOLDER`. "
            "To use another project, pass its folder as the workspace.",
        )
    return root


def find_root_or_new(start: Path) -> Path:
    """Returns the existing workspace, or the path for a new one."""
    if os.path.isdir(start):
        return find_root(start) or Path(os.path.abspath(start), FOLDER)
    return require_root(start)


def path_in_workspace(root: Path, written: str) -> str | None:
    """Returns the path relative to `root`, or None for a file elsewhere. An id is returned unchanged."""
    relative = written.replace("\\", "/")
    if not relative.endswith(".md") or "\0" in relative:
        return relative
    places = [base / relative for base in (root, *root.parents, Path())]
    for place in filter(os.path.lexists, places):
        folder = place.parent.resolve()
        return next(
            (f"{name}/{place.name}" for name in FOLDER_KINDS if (root / name).resolve() == folder), None
        )
    return relative


def find_roots_near(folder: Path) -> list[Path]:
    """Returns the workspace of an editor's folder, and those of its direct subfolders."""
    try:
        inner = [Path(entry.path, FOLDER) for entry in os.scandir(folder) if not entry.name.startswith(".")]
    except OSError:
        inner = []
    return [root for root in (find_root(folder), *sorted(inner)) if root and os.path.isdir(root)]


def find_roots_below(folder: Path) -> Job[list[Path]]:
    """Returns the workspaces at any depth, except in hidden, generated or test data folders."""
    roots = []
    for parent, folders, _ in islice(os.walk(folder), _FOLDERS_SEARCHED):
        if FOLDER in folders:
            roots.append(Path(parent, FOLDER))
        folders[:] = sorted(filter(is_searched, folders))
        yield
    return roots


def is_searched(name: str) -> bool:
    return not name.startswith(".") and name not in _GENERATED and name not in _TEST_DATA
