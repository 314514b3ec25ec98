"""Frontmatter keys that are ignored because they are misspelled.

Files can have custom keys, so a key counts as misspelled only if its value is also valid for the known key.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.syntax.spelling import find_intended
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.syntax.yaml_tree import Node
from forgeplan_lsp.engine.verification.parsing import looks_like_checks
from forgeplan_lsp.engine.vocabulary import DEPTHS, KINDS, STANDARD_ID, STATUSES, find_nearest, kind_of

SCORING_KEYS = ("links", "valid_until", "status", "depth", "kind")


class MisspelledKey(NamedTuple):
    span: Span
    intended: str
    is_duplicate: bool  # the correctly spelled key is there too


def find_misspelled_keys(frontmatter: Node) -> Iterator[MisspelledKey]:
    entries = frontmatter.entries
    for key, node in entries.items():
        name = find_intended(key, _KNOWN_KEYS)
        if not (name and node.key and _VALUE_FITS[name](node)):
            continue
        is_lost_expiry = name == "valid_until" and not frontmatter.get(name).scalar
        if name not in entries or name in ("links", "checks") or is_lost_expiry:
            yield MisspelledKey(node.key, name, name in entries)


def _contains_links(node: Node) -> bool:
    items = node.items or [node]
    return any(
        {"target", "relation"} & item.entries.keys() or STANDARD_ID.match(item.scalar) for item in items
    )


_VALUE_FITS: dict[str, Callable[[Node], object]] = {
    "links": _contains_links,
    "valid_until": lambda node: re.search("[0-9]{2}", node.scalar),
    "status": lambda node: find_nearest(node.scalar, STATUSES, cutoff=0.8),
    "depth": lambda node: find_nearest(node.scalar, DEPTHS, cutoff=0.8),
    "kind": lambda node: kind_of(node.scalar) in KINDS,
    "checks": looks_like_checks,
    "slug": lambda node: node.scalar,
    "title": lambda node: node.scalar,
    "tags": lambda node: node.value,
}
_KNOWN_KEYS = tuple(_VALUE_FITS)
