"""The id that a new artifact gets."""

import re

from forgeplan_lsp.engine.vocabulary import ID_PREFIXES
from forgeplan_lsp.engine.workspace import Workspace


def next_id(workspace: Workspace, kind: str) -> str:
    """Past every number in use. A gap is never filled: its number may live on in history or on a branch."""
    prefix, graph = ID_PREFIXES[kind], workspace.graph
    own_links = (name for name in graph.linked_names() if "@" not in name)
    names = "/".join(["", *workspace.files, *graph.names_from(f"{prefix}-"), *own_links]).lower()
    numbered = rf"{prefix.lower()}-([0-9]{{1,9}})(?![0-9])"
    numbers = re.findall(f"/{numbered}", names)
    numbers += re.findall(f"(?<![a-z]){numbered}", "/".join(workspace.surroundings.trash).lower())
    return f"{prefix}-{max(map(int, numbers), default=0) + 1:03}"
