"""Reads the documents of a YAML file. Keys stay text, so a workflow's `on` is `on`."""

import re

import yaml

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.verification.scalars import Readings, is_number, read_plain
from forgeplan_lsp.features.verify.keys.values import UnparsableError, Value, add_entry

_PLAIN = "plain"
_KNOWN_TAGS = {_PLAIN, *(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map"))}


class _Loader(yaml.CBaseLoader):
    """Gives one tag to every scalar that has neither quotes nor a tag."""


_Loader.add_implicit_resolver(_PLAIN, re.compile(""), None)


def read_yaml(text: Text) -> list[Value]:
    """Leaves out empty documents."""
    try:
        nodes = list(yaml.compose_all(text.value, _Loader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" on line {text.line_of(mark.index) + 1}" if mark else ""
        raise UnparsableError(f"it is not valid YAML{place}") from None
    builder = _Builder(text)
    return [builder.build(node) for node in nodes if node.value != ""]


class _Builder:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._seen: set[yaml.Node] = set()
        self._copies = 0

    def build(self, node: yaml.Node) -> Value:
        self._copies += node in self._seen
        self._seen.add(node)
        if self._copies > limits.ALIAS_VALUES:
            raise UnparsableError(f"its aliases exceed the limit of {limits.ALIAS_VALUES:,} values")
        value = Value([], self._line(node), tag="" if node.tag in _KNOWN_TAGS else node.tag)
        if isinstance(node, yaml.MappingNode):
            value.content = self._entries(node)
        elif isinstance(node, yaml.SequenceNode):
            value.content = [self.build(item) for item in node.value]
        else:
            value.content = read_plain(node.value) if node.tag == _PLAIN else Readings(node.value, node.value)
            value.written = node.value if is_number(value.content.current) else ""
        return value

    def _entries(self, node: yaml.MappingNode) -> dict[str, Value]:
        entries: dict[str, Value] = {}
        merges = []
        for key, item in node.value:
            if key.tag == _PLAIN and key.value == "<<":
                merges.append(self._merged(item))
            elif isinstance(key, yaml.ScalarNode):
                add_entry(entries, key.value, self.build(item), self._line(key))
            else:  # as in a template's `{{ name }}`
                raise UnparsableError(f"the key on line {self._line(key)} is not text")
        if merges[1:]:
            raise UnparsableError(f"the mapping on line {self._line(node)} repeats `<<`")
        return merges[0] | entries if merges else entries

    def _merged(self, node: yaml.Node) -> dict[str, Value]:
        value = self.build(node)
        entries: dict[str, Value] = {}
        for source in reversed(value.content if isinstance(value.content, list) else [value]):
            if source.tag or not isinstance(source.content, dict):
                raise UnparsableError(f"`<<` merges something other than a mapping on line {source.line}")
            entries |= source.content
        return entries

    def _line(self, node: yaml.Node) -> int:
        return self._text.line_of(node.start_mark.index) + 1
