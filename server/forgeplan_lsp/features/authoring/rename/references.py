"""Keeps paths and anchors pointing at the same thing when an artifact's file moves or a heading changes."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change, join_changes, plan_edit, plan_move
from forgeplan_lsp.engine.syntax.markdown_outline import list_anchors
from forgeplan_lsp.engine.syntax.text import Edit, Span
from forgeplan_lsp.engine.vocabulary import FOLDER_KINDS
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.rename.places import find_places

_ROOT = ".forgeplan"
_PARTS = regex(r"(?P<folder>(?:[^#?]*[/\\])?)(?P<name>[^#?:]*+)(?::[0-9-]++|\?[^#]*+)?(?:#(?P<anchor>.*))?")
_ANCHOR_START = regex(r"#[^\s#]")


class Reference(NamedTuple):
    target: str  # an artifact's path
    name: Span  # of its file; empty in a link within one file
    anchor: Span | None


def plan_move_with_references(workspace: Workspace, artifact: Artifact, to: str) -> Change:
    moves = {artifact.path: to}
    edits = (
        plan_edit(file, *plan_path_edits(workspace, file, moves))
        for file in find_referring_files(workspace, moves)
    )
    return join_changes([plan_move(artifact, to), *edits])


def find_referring_files(workspace: Workspace, moves: Mapping[str, str]) -> list[Artifact]:
    """Returns the artifacts that may contain a path to a moved file."""
    stems = _list_stems(moves)
    sign = re.compile("|".join(map(re.escape, [*stems, *map(quote, stems)])).encode())
    return [file for file in workspace.artifacts() if moves and sign.search(file.raw)]


def plan_path_edits(workspace: Workspace, file: Artifact, moves: Mapping[str, str]) -> Iterator[Edit]:
    """Updates the paths in `file`. Files move within their folder, so only the file name changes."""
    signs = re.finditer("|".join(map(re.escape, [*_list_stems(moves), "%"])), file.text.value)
    for target, span, _ in _references(workspace, file, signs):
        if target in moves and (written := file.text[span]):
            name = posixpath.basename(moves[target])
            name = name if written.endswith(".md") else name.removesuffix(".md")
            yield Edit(span, _encoded_like(written, name))


def plan_anchor_edits(
    workspace: Workspace, file: Artifact, changed_anchors: Callable[[str], Mapping[str, str]]
) -> Iterator[Edit]:
    """Updates the anchors in `file`. `changed_anchors` maps a path's old anchors to its new ones."""
    for target, _, span in _references(workspace, file, _ANCHOR_START.finditer(file.text.value)):
        if span and (new := changed_anchors(target).get(unquote(file.text[span]).lower())):
            yield Edit(span, _encoded_like(file.text[span], new))


def find_changed_anchors(before: Artifact, after: Artifact) -> dict[str, str]:
    old, new = list_anchors(before.markdown), list_anchors(after.markdown)
    return {was: now for was, now in zip(old, new, strict=False) if was != now}


def _list_stems(moves: Mapping[str, str]) -> list[str]:
    return [posixpath.basename(path).removesuffix(".md") for path in moves]


def _references(workspace: Workspace, file: Artifact, signs: Iterator[re.Match[str]]) -> Iterator[Reference]:
    """Yields at least the references that contain one of the signs."""
    text, body = file.text.value, file.markdown
    for span, is_destination in find_places(body, [sign.start() for sign in signs]):
        parts = _PARTS.fullmatch(text, *span)
        if parts is None:
            continue
        folder, name = unquote(parts["folder"]).replace("\\", "/"), unquote(parts["name"])
        paths = _candidate_paths(file, folder, name, is_destination)
        target = next((path for path in paths if path in workspace.graph.artifacts), None)
        if target and not body.is_in_code_block(span.start):
            anchor = Span(*parts.span("anchor")) if parts["anchor"] else None
            yield Reference(target, Span(*parts.span("name")), anchor)


def _candidate_paths(file: Artifact, folder: str, name: str, is_destination: bool) -> Iterator[str]:
    """Outside a link, a path may be relative to the project or the workspace, or be a bare file name."""
    if not (folder or name):
        yield file.path
    name = f"{name.removesuffix('.md')}.md"
    starts = [f"{_ROOT}/{posixpath.dirname(file.path)}"]
    if not is_destination:
        starts += ["", _ROOT] if folder else [f"{_ROOT}/{other}" for other in FOLDER_KINDS]
    for start in starts:
        path = posixpath.normpath(posixpath.join(start, folder, name)).removeprefix("/")
        if path.startswith(f"{_ROOT}/"):
            yield path.removeprefix(f"{_ROOT}/")


def _encoded_like(written: str, new: str) -> str:
    return quote(new) if "%" in written else new
