"""The id that a new artifact gets."""

import re
from collections.abc import Iterable

from forgeplan_lsp.engine.vocabulary import ID_PREFIXES
from forgeplan_lsp.engine.workspace import Workspace


def next_id(workspace: Workspace, kind: str) -> str:
    """Past every number that is or was in use. A gap is never filled: someone else may have its number."""
    return id_after(workspace, kind, workspace.folder_contents.used_names())


def id_after(workspace: Workspace, kind: str, paths: Iterable[str]) -> str:
    """Past the numbers of the workspace and of these files."""
    prefix, graph = ID_PREFIXES[kind], workspace.graph
    own_links = (name for name in graph.linked_names() if "@" not in name)
    numbers = numbers_of(kind, [*paths, *workspace.files, *graph.names_from(f"{prefix}-"), *own_links])
    trash = "/".join(workspace.folder_contents.trash).lower()
    numbers.update(map(int, re.findall(f"(?<![a-z]){_numbered(kind)}", trash)))
    return f"{prefix}-{max(numbers, default=0) + 1:03}"


def numbers_of(kind: str, paths: Iterable[str]) -> set[int]:
    """The id starts a name, or follows a date there."""
    return set(map(int, re.findall(f"/[^a-z/]*+{_numbered(kind)}", "/".join(["", *paths]).lower())))


def _numbered(kind: str) -> str:
    return rf"{ID_PREFIXES[kind].lower()}-([0-9]{{1,9}})(?![0-9])"
