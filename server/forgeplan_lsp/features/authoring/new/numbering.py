"""Chooses the id of a new artifact."""

import re
from collections.abc import Iterable

from forgeplan_lsp.engine.vocabulary import ID_PREFIXES
from forgeplan_lsp.engine.workspace import Workspace


def choose_next_id(workspace: Workspace, kind: str, used_names: Iterable[str]) -> str:
    """Returns the id after the highest one in use. Gaps are skipped: someone else may have that number."""
    prefix, graph = ID_PREFIXES[kind], workspace.graph
    own_links = (name for name in graph.linked_names() if "@" not in name)
    numbers = list_numbers(kind, [*used_names, *workspace.files, *graph.names_from(f"{prefix}-"), *own_links])
    trash = "/".join(workspace.folder_contents.trash).lower()
    numbers.update(map(int, re.findall(f"(?<![a-z]){_numbered(kind)}", trash)))
    return f"{prefix}-{max(numbers, default=0) + 1:03}"


def list_numbers(kind: str, paths: Iterable[str]) -> set[int]:
    """Returns the id numbers in these paths. An id starts a file name, or follows a date at its start."""
    return set(map(int, re.findall(f"/[^a-z/]*+{_numbered(kind)}", "/".join(["", *paths]).lower())))


def _numbered(kind: str) -> str:
    return rf"{ID_PREFIXES[kind].lower()}-([0-9]{{1,9}})(?![0-9])"
