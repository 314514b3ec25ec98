"""Reads the templates, the trash and the other entries of a .forgeplan folder."""

import os
from pathlib import Path

from forgeplan_lsp.engine.file_roles import parse_file, unreadable
from forgeplan_lsp.engine.folder_contents import TEMPLATE_FOLDER, FolderContents
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.vocabulary import kind_of
from forgeplan_lsp.store.disk.boundary import Boundary


def read_folder_contents(root: Path, boundary: Boundary) -> FolderContents:
    names = (name for name in _listing(root / TEMPLATE_FOLDER) if name.endswith(".md"))
    templates = {
        kind_of(name.removesuffix(".md")): _template(boundary, f"{TEMPLATE_FOLDER}/{name}") for name in names
    }
    return FolderContents(
        root.parent.name,
        frozenset(_listing(root)),
        tuple(_listing(root / "trash")),
        templates,
        str(root),
    )


def _listing(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _template(boundary: Boundary, path: str) -> File:
    try:
        return parse_file(path, boundary.read(path))
    except OSError as error:
        return unreadable(path, f"This cannot be read: {error.strerror}.")
