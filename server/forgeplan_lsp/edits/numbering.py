"""The id that a new artifact gets."""

import re
from collections.abc import Iterable

from forgeplan_lsp.engine.vocabulary import ID_PREFIXES
from forgeplan_lsp.engine.workspace import Workspace


def next_id(workspace: Workspace, kind: str, used_names: Iterable[str]) -> str:
    """Past every number in the workspace and in `used_names`. A gap is never filled: it may be in use."""
    prefix, graph = ID_PREFIXES[kind], workspace.graph
    own_links = (name for name in graph.linked_names() if "@" not in name)
    numbers = numbers_of(kind, [*used_names, *workspace.files, *graph.names_from(f"{prefix}-"), *own_links])
    trash = "/".join(workspace.folder_contents.trash).lower()
    numbers.update(map(int, re.findall(f"(?<![a-z]){_numbered(kind)}", trash)))
    return f"{prefix}-{max(numbers, default=0) + 1:03}"


def numbers_of(kind: str, paths: Iterable[str]) -> set[int]:
    """The id starts a name, or follows a date there."""
    return set(map(int, re.findall(f"/[^a-z/]*+{_numbered(kind)}", "/".join(["", *paths]).lower())))


def _numbered(kind: str) -> str:
    return rf"{ID_PREFIXES[kind].lower()}-([0-9]{{1,9}})(?![0-9])"
