"""Edits an artifact's frontmatter without changing any other byte or comment."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact, Link
from forgeplan_lsp.engine.syntax.change import Change, Overlap, plan_edit
from forgeplan_lsp.engine.syntax.text import Edit, Span, Text, insert_text
from forgeplan_lsp.engine.syntax.yaml_tree import Node, format_yaml_scalar

_COMMA_AFTER = regex(r"\s*+,[ \t]*+")
_COMMENT = regex(r"(?<!\S)#.*")


class NewLink(NamedTuple):
    target: str
    relation: str


def plan_set_field(artifact: Artifact, key: str, value: str) -> Change:
    """Sets a frontmatter key. `value` must be valid YAML without quotes, such as a status or a date."""
    root, text = artifact.frontmatter(), artifact.text
    node = root.entries.get(key)
    if node is None:
        anchor = root.entries["status"] if root.get("status").scalar else root.entries["id"]
        edit = _entry_after(text, root, anchor, f"{key}: {value}")
    elif node.scalar == value:
        return Change()
    else:
        edit = plan_respell_key(text, node.span, value)
    return _verified(artifact, [edit], {key: value})


def plan_remove_field(artifact: Artifact, key: str) -> Change:
    """Removes a frontmatter key that has a scalar value. A comment on its line stays."""
    root, text = artifact.frontmatter(), artifact.text
    node = root.entries.get(key)
    if node is None:
        return Change()
    start, end = node.place.start, node.span.end
    line = Span(text.line_span(start).start, text.line_span(end).end)
    if root.flow:
        comma = _COMMA_AFTER.match(text.value, end)
        gone = Span(start, comma.end() if comma else end)
    elif comment := text.value[end : line.end].lstrip():
        gone = Span(start, line.end - len(comment))
    else:
        gone = Span(line.start, line.end + 1)
    return _verified(artifact, [Edit(gone, "")], {key: None})


def plan_respell_key(text: Text, scalar: Span, value: str) -> Edit:
    """Replaces a YAML scalar, and keeps its quote style."""
    written = text[scalar].rstrip()
    if not written:
        return insert_text(scalar.start, f" {value}")
    mark = written[0] if written[0] in "\"'" and re.fullmatch(r"[\w:.-]+", value) else ""
    return Edit(Span(scalar.start, scalar.start + len(written)), f"{mark}{value}{mark}")


def plan_add_links(artifact: Artifact, links: Sequence[NewLink]) -> Change:
    if not links:
        return Change()
    root = artifact.frontmatter()
    expected = [*_plain_items(root.get("links")), *(link._asdict() for link in links)]
    return _verified(artifact, _link_insertions(artifact, root, links), {"links": expected})


def plan_remove_links(artifact: Artifact, links: Collection[Link]) -> Change:
    if not links:
        return Change()
    node, places = artifact.frontmatter().get("links"), {link.span for link in links}
    gone = [index for index, item in enumerate(node.items) if item.get("target").span in places]
    kept = [item for index, item in enumerate(_plain_items(node)) if index not in gone]
    if node.flow:
        return _verified(artifact, list(_flow_removals(artifact.text, node, gone)), {"links": kept})
    return _verified(artifact, list(_block_removals(artifact.text, node, gone)), {"links": kept or None})


def plan_replace_links(artifact: Artifact, gone: Collection[Link], added: Sequence[NewLink]) -> Change:
    """Removes links, then adds links. The position of a new link depends on which links remain."""
    if not (gone and added):
        return plan_remove_links(artifact, gone) | plan_add_links(artifact, added)
    without = parse_file(artifact.path, plan_remove_links(artifact, gone).files[0].after)
    assert isinstance(without, Artifact)
    final = Text(plan_add_links(without, added).files[0].after.decode())
    return plan_edit(artifact, _difference(artifact.text.value, final.value))


def plan_change_relation(artifact: Artifact, links: Sequence[Link], relation: str) -> Change:
    """Gives the first link this relation, and removes the others. The order of links can affect scores."""
    node = artifact.frontmatter().get("links")
    index = next(index for index, item in enumerate(node.items) if item.get("target").span == links[0].span)
    expected = _plain_items(node)
    expected[index] = expected[index] | {"relation": relation}
    edit = plan_respell_key(artifact.text, node.items[index].get("relation").span, relation)
    return _verified(artifact, [edit], {"links": expected}) | plan_remove_links(artifact, links[1:])


def _difference(old: str, new: str) -> Edit:
    start = _shared_length(old, new)
    tail = _shared_length(old[start:][::-1], new[start:][::-1])
    return Edit(Span(start, len(old) - tail), new[start : len(new) - tail])


def _shared_length(one: str, other: str) -> int:
    differences = (index for index, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(one), len(other)))


def format_link_lines(links: Sequence[NewLink], column: int = 0) -> str:
    indent = " " * column
    return "".join(
        f"{indent}- target: {format_yaml_scalar(link.target)}\n{indent}  relation: {link.relation}\n"
        for link in links
    )


def _verified(artifact: Artifact, edits: list[Edit], expected: Mapping[str, Any]) -> Change:
    """Checks that the edits change only the expected keys. YAML anchors and merges can affect others."""
    intended = artifact.frontmatter().plain() | dict(expected)
    try:
        change = plan_edit(artifact, *edits)
        changed = parse_file(artifact.path, change.files[0].after) if change else artifact
    except Overlap:
        changed = artifact
    intended = {key: value for key, value in intended.items() if value is not None}
    if isinstance(changed, Artifact) and changed.frontmatter().plain() == intended:
        return change
    raise Refusal(
        f"`{next(iter(expected))}` in {artifact.path} cannot be edited without changing other values too.",
        "Write it as a plain value or list, or make this edit by hand.",
    )


def _plain_items(node: Node) -> list[Any]:
    return [item.plain() for item in node.items]


def _column(text: Text, offset: int) -> int:
    return offset - text.line_span(offset).start


def _entry_after(text: Text, root: Node, anchor: Node, entry: str) -> Edit:
    if root.flow:
        return insert_text(anchor.span.end, f", {entry}")
    indent = " " * _column(text, (anchor.key or root.span).start)
    return insert_text(_end_of_lines(text, anchor), f"{indent}{entry}\n")


def _link_insertions(artifact: Artifact, root: Node, links: Sequence[NewLink]) -> list[Edit]:
    text, node = artifact.text, root.entries.get("links")
    in_flow = ", ".join(
        f"{{target: {format_yaml_scalar(link.target)}, relation: {link.relation}}}" for link in links
    )
    if node is None and root.flow:
        return [_entry_after(text, root, root.entries["id"], f"links: [{in_flow}]")]
    if node is None:
        column = _column(text, artifact.id_span.start)
        entry = f"{' ' * column}links:\n{format_link_lines(links, column)}"
        return [insert_text(artifact.frontmatter_span.end, entry)]
    if node.flow and node.items:
        return [insert_text(node.items[-1].span.end, f", {in_flow}")]
    if node.flow:
        return [insert_text(node.span.start + 1, in_flow)]
    if node.items:
        column = _column(text, _dash_of(text, node, 0))
        return [insert_text(_end_of_lines(text, node), format_link_lines(links, column))]
    if root.flow or text[node.span]:
        return [plan_respell_key(text, node.span, f"[{in_flow}]")]
    column = _column(text, node.place.start)
    return [insert_text(text.line_span(node.place.start).end + 1, format_link_lines(links, column))]


def _end_of_lines(text: Text, node: Node) -> int:
    """Returns the start of the line after the node, ignoring trailing blank lines and comments."""
    line = text.line_span(node.span.end)
    ends_on_that_line = bool(text.value[line.start : node.span.end].strip())
    offset = line.end + 1 if ends_on_that_line else line.start
    while text[previous := text.line_span(offset - 1)].strip()[:1] in ("", "#"):
        offset = previous.start
    return offset


def _dash_of(text: Text, block_list: Node, index: int) -> int:
    line = text.line_span(block_list.items[index].span.start)
    while line.start > block_list.span.start and not text[line].lstrip().startswith("-"):
        line = text.line_span(line.start - 1)
    return line.end - len(text[line].lstrip())


def _block_removals(text: Text, node: Node, gone: list[int]) -> Iterator[Edit]:
    key_line = text.line_span(node.place.start)
    if len(gone) == len(node.items) and text[key_line].rstrip().endswith(":"):
        yield Edit(Span(key_line.start, key_line.end + 1), "")
    for index in gone:
        item, dash = node.items[index], _dash_of(text, node, index)
        lines = Span(text.line_span(dash).start, _end_of_lines(text, item))
        indent = " " * _column(text, dash)
        yield Edit(lines, "".join(f"{indent}{comment}\n" for comment in _comments(text, lines, item)))


def _flow_removals(text: Text, node: Node, gone: list[int]) -> Iterator[Edit]:
    last_kept = max((index for index in range(len(node.items)) if index not in gone), default=-1)
    for index in gone:
        item = node.items[index]
        start, end = item.span
        before = text.value[node.span.start : start].rstrip()
        if index < last_kept or last_kept < 0:
            comma = _COMMA_AFTER.match(text.value, end)
            end = comma.end() if comma else end
        elif before.endswith(",") and not _COMMENT.search(before.rpartition("\n")[2]):
            start = node.span.start + len(before) - 1
        indent = " " * _column(text, item.span.start)
        yield Edit(
            Span(start, end), "".join(f" {comment}\n{indent}" for comment in _comments(text, item.span, item))
        )


def _comments(text: Text, within: Span, item: Node) -> list[str]:
    values = [entry.span for entry in item.entries.values() if entry.scalar]
    marks = (found.start() for found in re.compile(r"(?<!\S)#").finditer(text.value, *within))
    by_line: dict[int, str] = {}
    for mark in marks:
        if not any(start <= mark < end for start, end in values):
            by_line.setdefault(text.line_of(mark), text.value[mark : text.line_span(mark).end])
    return list(by_line.values())
