"""Decides whether a repair of config.yaml works: the result is valid, and no key in it is ignored."""

from collections.abc import Iterable, Iterator

from forgeplan_lsp.engine.rules.config_errors import validate_config
from forgeplan_lsp.engine.rules.config_schema import list_keys_under
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.syntax.yaml_repair import Slip, find_slip, list_top_level_keys
from forgeplan_lsp.engine.syntax.yaml_tree import Node, parse_yaml

_FORGEPLAN_KEYS = {"version", "project_name", "default_depth", "id_digits", "created_at", "llm", "embedding"}
_FORGEPLAN_KEYS |= {"storage", "memory", "estimate", "integrity", "playbook"}
_ADI_KEYS = {"max_hypotheses", "kb_sections_limit", "temperature_cap", "auto_save"}
_SECTION_NAMES = {*list_keys_under([]), *list_keys_under(["fpf"])}
_MAX_ERRORS = 3  # one slip causes few, and they are close together


def parse_config_yaml(source: str) -> Node:
    return parse_yaml(source, exact_keys_under="diagnostics")


def find_config_slip(file: File, errors: Iterable[int]) -> Slip | None:
    source = file.text.value
    top_level = {*list_keys_under([]), *_FORGEPLAN_KEYS} | (list_top_level_keys(source) - _list_settings())

    def read(repaired: str) -> Node | None:
        root = parse_config_yaml(repaired)
        for key, node in root.entries.items():
            is_anchor = repaired.startswith("&", node.span.start)  # its value is used through an alias
            if not is_anchor and (key not in top_level or _has_ignored_key(node, [key])):
                return None
        _, problems = validate_config(root, File(file.path, repaired.encode(), ()), Text(repaired))
        return None if problems else root

    return find_slip(file, Span(0, len(source)), list(errors)[:_MAX_ERRORS], read)


def find_stray_settings(root: Node) -> Iterator[int]:
    """The offsets of our own settings at the top level."""
    settings = _list_settings()
    return (node.key.start for key, node in root.entries.items() if key in settings and node.key)


def _list_settings() -> set[str]:
    paths = [["phase"], ["fpf"], ["fpf", "rules", "when"], ["fpf", "rules", "condition"]]
    paths += (["fpf", section] for section in list_keys_under(["fpf"]))
    return {key for path in paths for key in list_keys_under(path)}


def _has_ignored_key(node: Node, path: list[str]) -> bool:
    """Validation misses a key with no value, a key under `adi`, and our sections inside Forgeplan's."""
    known = _ADI_KEYS if path == ["fpf", "adi"] else list_keys_under(path)
    for key, child in node.entries.items():
        is_ignored = key not in known if known else key in _SECTION_NAMES
        if is_ignored or _has_ignored_key(child, [*path, key]):
            return True
    return any(_has_ignored_key(item, path) for item in node.items)
