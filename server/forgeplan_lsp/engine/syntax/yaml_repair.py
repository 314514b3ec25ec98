"""Finds a slip in YAML by trying small repairs on the lines near an error."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import yaml

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.change import plan_edit
from forgeplan_lsp.engine.syntax.records import File, Fix
from forgeplan_lsp.engine.syntax.text import Edit, Span, Text
from forgeplan_lsp.engine.syntax.yaml_errors import NO_COLON, YamlError
from forgeplan_lsp.engine.syntax.yaml_tree import Node, quote_double, without_comment
from forgeplan_lsp.engine.vocabulary import normalize_word

_LINES_ABOVE = 4
_BLANKS = " \t\xa0"
_ITEM_START = regex(r" *+(?:- ++)*+")
_LATER_ITEM = regex(r"\n *+- ")
_TOP_LEVEL_KEY = regex(r"(?m)^[\"']?(\w[^:\n\"']*+)[\"']?:")
_KEY_WITHOUT_COLON = regex(r"([ -]*+\w[\w-]*+)(?::(?=\S)| ++|$)(.*)")
_ENTRY = regex(r"([ -]*+\w[\w-]*+: ++)(\S.*)")
_AMBIGUOUS = "This line can mean more than one thing. Check its indentation, dash, colon and quotes."
_CLOSERS = {'"': '"', "'": "'", "[": "]", "{": "}"}


class Slip(NamedTuple):
    line: Span
    message: str
    fixes: tuple[Fix, ...]


class _Repair(NamedTuple):
    text: str  # the whole line
    title: str
    message: str


def find_slip(
    file: File, document: Span, errors: Iterable[int], read: Callable[[str], Node | None]
) -> Slip | None:
    """The line to repair, with a fix if all the repairs that work mean the same.

    `read` returns None for a text that is not valid or has an ignored key. It may raise YamlError.
    """
    text = Text(file.text[document])
    lines = [text.line_span(start) for start in text.line_starts]
    lines = [line for line in lines if text[line].strip()[:1] not in ("", "#")]
    working: list[tuple[Span, _Repair, object]] = []
    suspects = _find_suspects(text, lines, [offset - document.start for offset in errors])
    excerpt = _drop_distant_items(text, lines, suspects)
    if sum(line.end - line.start for line in excerpt) > limits.REPAIRED_CHARS:
        return None
    for line in suspects:
        above = "".join(f"{text[other]}\n" for other in excerpt if other < line)
        below = "".join(f"\n{text[other]}" for other in excerpt if other > line)
        columns = _list_columns(text[other] for other in suspects if other != line)
        for repair in (*_respell_line(text[line]), *_move_line(text[line], columns)):
            if root := _try_reading(f"{above}{repair.text}{below}\n", len(above), read):
                working.append((line, repair, root.plain()))
    if not working:
        return None
    # Of two lines that are out of step, either can move. Keep to the indentation that the file uses most.
    usage = Counter(_indent(text[line]) for line in lines)
    line, repair, meaning = min(working, key=lambda it: usage[_indent(text[it[0]])])
    if not _try_reading(text.value[: line.start] + repair.text + text.value[line.end :], line.start, read):
        return None
    place = Span(document.start + line.start, document.start + line.end)
    if all(other == meaning for _, _, other in working):
        return Slip(place, repair.message, (Fix(repair.title, plan_edit(file, Edit(place, repair.text))),))
    if all(other == line for other, _, _ in working):
        return Slip(place, _AMBIGUOUS, ())
    return None


def list_top_level_keys(source: str) -> set[str]:
    """The keys at column 0 of a text that may not be valid."""
    return set(map(normalize_word, _TOP_LEVEL_KEY.findall(source)))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(_BLANKS))


def _has_open_quote(line: str) -> bool:
    """YAML reads on to the next quote in the file, so the error can be far below such a line."""
    value = line.partition(": ")[2].lstrip()
    return value.startswith(("'", '"')) and value.count(value[0]) == 1


def _find_suspects(text: Text, lines: list[Span], errors: list[int]) -> list[Span]:
    """The lines around each error, and the first two of each block that is open there. Nearest first."""
    suspects: list[Span] = []
    for offset in errors:
        last = sum(line.start <= offset for line in lines) - 1
        suspects += reversed(lines[max(last - _LINES_ABOVE, 0) : last + 1])
        suspects += lines[last + 1 : last + 2]
        suspects += [line for line in lines[:last] if _has_open_quote(text[line])][-2:]
        inner = len(text.value)
        for index in reversed(range(last)):
            if (indent := _indent(text[lines[index]])) < inner:
                inner = indent
                suspects += lines[index : index + 2]
    return list(dict.fromkeys(suspects))[: limits.REPAIRED_LINES]


def _drop_distant_items(text: Text, lines: list[Span], suspects: list[Span]) -> list[Span]:
    """Repairs are tried on an excerpt, for speed. It keeps the first item of every list, and all anchors."""
    kept: list[Span] = []
    item_ends: set[tuple[int, int]] = set()  # the index of the line after an item, and the item's indent
    indents = [_indent(text[line]) for line in lines]
    index = 0
    while index < len(lines):
        indent, end = indents[index], index + 1
        if text[lines[index]].startswith("- ", indent):
            while end < len(lines) and indents[end] > indent:
                end += 1
            item_ends.add((end, indent))
            item = Span(lines[index].start, lines[end - 1].end)
            is_needed = "&" in text[item] or any(map(item.touches, suspects))
            if (index, indent) in item_ends and not is_needed:
                index = end
                continue
        kept.append(lines[index])
        index += 1
    return kept


def _list_columns(neighbours: Iterable[str]) -> list[int]:
    """Where a line can start: level with a neighbour or, failing that, one step from it."""
    level, stepped = {0}, set()
    for line in neighbours:
        content = len(line) - len(_ITEM_START.sub("", line, count=1))
        level |= {_indent(line), content}
        stepped |= {content + 2, max(_indent(line) - 2, 0)}
    return [*sorted(level), *sorted(stepped - level)]


def _move_line(line: str, columns: list[int]) -> Iterator[_Repair]:
    indent, content = _indent(line), line.lstrip(_BLANKS)
    found = f"This line is indented by {plural(indent, 'space')}."
    if line[:indent].strip(" "):
        found = "YAML does not allow tabs or no-break spaces in indentation."
    for column in columns:
        title = f"Indent by {plural(column, 'space')}"
        yield _Repair(" " * column + content, title, f"{found} Indent it by {column}.")
    if not content.startswith("-"):
        for column in range(max(indent - 2, 0), indent + 1):
            message = "This line starts a list item, so it needs `- ` in front."
            yield _Repair(f"{' ' * column}- {content}", "Add the dash", message)
    elif content.startswith("- "):
        message = "This line continues the item above. Remove its dash."
        yield _Repair(line.replace("-", " ", 1), "Remove the dash", message)
    else:
        yield _Repair(line.replace("-", "- ", 1), "Add the space", "Put a space after the dash.")


def _respell_line(line: str) -> Iterator[_Repair]:
    if entry := _ENTRY.match(line):
        key, value = entry[1], without_comment(entry[2])
        comment = line[len(key) + len(value) :]
        if (closer := _CLOSERS.get(value[:1])) and not value[1:].endswith(closer):
            message = f"The {value[0] if closer in ']}' else 'quote'} here is never closed."
            yield _Repair(key + value + closer + comment, f"Add the closing {closer}", message)
        if not closer or (closer in "]}" and closer in value[:-1] and not value.endswith(("]", "}", ","))):
            message = "YAML reads part of this value as syntax, so it needs quotes."
            # A quoted > is not an op either, and & starts an anchor.
            if not key.endswith("op: ") and not value.startswith("&"):
                yield _Repair(key + quote_double(value) + comment, "Put the value in quotes", message)
    elif (entry := _KEY_WITHOUT_COLON.match(line)) and "\xa0" not in line:
        message = NO_COLON if entry[2] else "Add a colon after the key."
        if line[entry.end(1) :].startswith(":"):
            message = "Put a space after the colon."
        yield _Repair(f"{entry[1]}: {entry[2]}".rstrip(), f"Write `{entry[1].strip()}: `", message)


def _try_reading(source: str, repaired: int, read: Callable[[str], Node | None]) -> Node | None:
    try:
        yaml.CBaseLoader(source).raw_parse()  # rejects most repairs, in C
        root = read(source)
    except (yaml.YAMLError, YamlError):
        return None
    return None if root is None or _swallows_line(root, source, repaired) else root


def _swallows_line(node: Node, source: str, repaired: int) -> bool:
    """Whether the text is valid only because an unquoted value runs on into the repair or a list item."""
    if isinstance(node.value, str) and not node.quoted:
        return node.span.start < repaired < node.span.end or bool(_LATER_ITEM.search(source, *node.span))
    return any(_swallows_line(child, source, repaired) for child in node.items or node.entries.values())
