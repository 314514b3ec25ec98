"""Parses YAML into a tree of untyped scalars with their locations.

`yaml.load` would guess types (`no`, `010`, dates), hide repeated keys and expand aliases without a limit.
"""

import json
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import yaml

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.syntax.yaml_errors import TOO_DEEP, YamlError, explain_error
from forgeplan_lsp.engine.vocabulary import normalize_word

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_KEYWORDS = frozenset({"null", "true", "false", "yes", "no", "on", "off", "y", "n"})
_PLAIN = regex(r"[^\W\d_](?:[\w -]*\w)?")
_SET_OFF_COMMENT = regex(r"(?:  |\t)#(?: |$)")
# Characters that YAML forbids or reads as a line break, and that JSON does not escape.
_NEEDS_ESCAPE = regex(r"[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


@dataclass(slots=True)
class Node:
    value: "str | list[Node] | dict[str, Node] | None"
    span: Span
    key: Span | None = None  # the span of its key, if it is a value in a mapping
    flow: bool = False
    repeats: tuple[tuple[str, Span], ...] = ()  # repeated keys; the first occurrence is used
    quoted: bool = False  # also true for a block scalar; every YAML parser reads these as strings
    merge: Span | None = None  # the span of its `<<` key

    @property
    def scalar(self) -> str:
        return self.value.strip() if isinstance(self.value, str) else ""

    @property
    def is_filled(self) -> bool:
        return bool(self.scalar) or isinstance(self.value, list | dict)

    @property
    def entries(self) -> "dict[str, Node]":
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> "list[Node]":
        return self.value if isinstance(self.value, list) else []

    @property
    def place(self) -> Span:
        """The span to underline: the value if it is a scalar, or else its key."""
        return self.span if isinstance(self.value, str) or self.key is None else self.key

    def get(self, key: str) -> "Node":
        """The entry for a key, or an empty node at this node's location."""
        return self.entries.get(key) or Node(None, self.place)

    def plain(self) -> Any:
        """Convert to built-in containers and strings. Keys with a null value are omitted."""
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items() if node.value is not None}
        return [node.plain() for node in self.value] if isinstance(self.value, list) else self.value


@lru_cache(maxsize=4)  # planning, checking and trying an edit all read the same few texts
def parse_yaml(source: str, offset: int = 0, *, exact_keys_under: str | None = None) -> Node:
    """Parse one document that starts at `offset` in its file. Keys are normalized with `word`.

    The result is shared, so it must not be changed.
    """
    reader = _Reader(yaml.CBaseLoader(source), offset, exact_keys_under)
    try:
        return reader.document()
    except yaml.MarkedYAMLError as error:
        located = explain_error(error, source)
        raise YamlError(str(located), offset + located.offset) from None
    except yaml.reader.ReaderError as error:
        index = len(source.encode()[: error.position].decode(errors="ignore"))
        raise YamlError("YAML does not allow the control character here.", offset + index) from None


def quote_double(text: str) -> str:
    """Quote text as a one-line YAML scalar that parses back to exactly the same text."""
    written = json.dumps(text, ensure_ascii=False)
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", written)


def quote_single(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def without_comment(typed: str) -> str:
    """The rest of a line, less a comment that is set off by two spaces. Any other # may be text."""
    comment = _SET_OFF_COMMENT.search(typed)
    is_in_quotes = comment and typed[0] in "\"'" and typed.count(typed[0], 0, comment.start()) == 1
    if comment is None or (is_in_quotes and typed[0] in typed[comment.end() :]):
        return typed.rstrip()
    return typed[: comment.start()].rstrip()


def format_yaml_scalar(text: str) -> str:
    """Format text as a YAML scalar, with quotes only if a parser could misread it."""
    return text if _PLAIN.fullmatch(text) and text.lower() not in _KEYWORDS else quote_double(text)


@dataclass(eq=False, repr=False)
class _Reader:
    parser: Any
    offset: int
    exact_keys_under: str | None
    anchors: dict[str, tuple[Node, int, int]] = field(default_factory=dict)  # with its size and its height
    expanded: int = 0

    def document(self) -> Node:
        root = Node(None, Span(self.offset, self.offset))
        while (event := self.parser.get_event()) is not None:
            if isinstance(event, yaml.NodeEvent):
                node = self.node(event, 0, False)
                if root.value is None:
                    root = node
                elif node.value is not None:
                    raise YamlError("A second YAML document starts here; only one is read.", node.span.start)
        return root

    def node(self, event: Any, depth: int, exact_keys: bool) -> Node:
        span = Span(self.offset + event.start_mark.index, self.offset + event.end_mark.index)
        expanded_before = self.expanded
        if type(event) is yaml.ScalarEvent:
            quoted = bool(event.style)
            node = Node(event.value if quoted or event.value not in _NULLS else None, span, quoted=quoted)
        elif type(event) is yaml.AliasEvent:
            return self.alias(str(event.anchor), span, depth)
        else:
            node = self.collection(event, span, depth + 1, exact_keys)
        if event.anchor:
            size = node.span.end - node.span.start + self.expanded - expanded_before
            self.anchors[event.anchor] = node, size, _height(node)
        return node

    def alias(self, anchor: str, span: Span, depth: int) -> Node:
        if anchor not in self.anchors:
            raise YamlError("This alias is undefined or recursive. If * is text, use quotes.", span.start)
        node, size, height = self.anchors[anchor]
        if depth + height > limits.YAML_DEPTH:
            raise YamlError(TOO_DEEP, span.start)
        self.expanded += size
        if self.expanded > limits.ALIAS_CHARS:
            raise YamlError(f"Aliases exceed the limit of {limits.ALIAS_CHARS:,} characters.", span.start)
        return replace(node, span=span)

    def collection(self, event: Any, span: Span, depth: int, exact_keys: bool) -> Node:
        if depth > limits.YAML_DEPTH:
            raise YamlError(TOO_DEEP, span.start)
        node = Node(None, span, flow=bool(event.flow_style))
        if type(event) is yaml.SequenceStartEvent:
            node.value = []
            while type(event := self.parser.get_event()) is not yaml.SequenceEndEvent:
                node.value.append(self.node(event, depth, exact_keys))
        else:
            event = self.mapping(node, depth, exact_keys)
        node.span = Span(span.start, self.offset + event.end_mark.index)
        return node

    def mapping(self, node: Node, depth: int, exact_keys: bool) -> Any:
        entries: dict[str, Node] = {}
        repeats = []
        while type(event := self.parser.get_event()) is not yaml.MappingEndEvent:
            key = self.node(event, depth, exact_keys)
            if isinstance(key.value, str) and key.value.startswith("\xa0"):
                raise YamlError(
                    "This line is indented with no-break spaces: use normal spaces.", key.span.start
                )
            name = key.scalar if exact_keys else normalize_word(key.scalar)
            value = self.node(self.parser.get_event(), depth, name == self.exact_keys_under)
            value.key = key.span
            if name in entries:
                repeats.append((name, key.span))
            else:
                entries[name] = value
        if merged := entries.pop("<<", None):
            node.merge = merged.key
            for source in merged.items or [merged]:
                for name, value in source.entries.items():
                    entries.setdefault(name, value)
        node.value, node.repeats = entries, tuple(repeats)
        return event


def _height(node: Node) -> int:
    if not isinstance(node.value, list | dict):
        return 0
    return 1 + max(map(_height, node.items or node.entries.values()), default=0)
