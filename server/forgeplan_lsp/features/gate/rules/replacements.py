"""Whether a new check may replace a failing one. A weaker form of the same check may not."""

from collections.abc import Collection
from fnmatch import fnmatchcase

from forgeplan_lsp.engine.verification.declared import Check, only_say_files_exist


def can_replace(added: Check, removed: Collection[Check]) -> bool:
    """Whether the added check may take the place of one of the removed checks."""
    if any(_is_part_of(added, check) for check in removed):
        return False
    return not only_say_files_exist([added]) or any(only_say_files_exist([check]) for check in removed)


def _is_part_of(added: Check, removed: Check) -> bool:
    """Whether the removed check already claimed all that the added one does."""
    if added == removed or (added.file == removed.file and added == Check(file=added.file)):
        return True
    if added.test and removed.test:
        return _selects_fewer_tests(added.test, removed.test)
    if added.key and removed.key:
        return removed.key.implies(added.key) and _selects_fewer_files(added, removed)
    if added.forbids:
        return _forbids_less(added, removed) and _selects_fewer_files(added, removed)
    if not _requires_less(added, removed):
        return False
    if removed.every:
        return _selects_fewer_files(added, removed)
    return added.file == removed.file and not added.every


def _forbids_less(added: Check, removed: Check) -> bool:
    if added.lacks:
        return bool(removed.lacks) and removed.lacks in added.lacks
    return _has_fewer_choices(added.lacks_pattern, removed.lacks_pattern)


def _requires_less(added: Check, removed: Check) -> bool:
    if added.contains:
        return added.contains in removed.contains
    is_unanchored = added.contains_pattern in _drop_anchors(removed.contains_pattern)
    return bool(added.contains_pattern) and (
        is_unanchored or _has_fewer_choices(removed.contains_pattern, added.contains_pattern)
    )


def _drop_anchors(pattern: str) -> set[str]:
    starts = {pattern, pattern.removeprefix("^"), pattern.removeprefix(r"^\s*")}
    return starts | {start.removesuffix("$") for start in starts}


def _has_fewer_choices(pattern: str, other: str) -> bool:
    """Whether the pattern is the other one, less some alternatives between `|`."""
    return bool(pattern) and set(pattern.split("|")) <= set(other.split("|"))


def _selects_fewer_tests(added: str, removed: str) -> bool:
    """A pattern may name a suite, or leave it out. `*` is its only wildcard."""
    glob = removed.replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(f"::{added}::", f"*::{glob}::*")


def _selects_fewer_files(added: Check, removed: Check) -> bool:
    return added.file == removed.file or removed.pattern.matches(added.file)
