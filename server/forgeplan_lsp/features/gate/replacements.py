"""Tells a check that says something new from what is left of a check after its failing part is cut off."""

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
    if added.written.items() <= removed.written.items():
        return True
    if added.test and removed.test:
        return _selects_fewer_tests(added.test, removed.test)
    if added.contains and removed.contains:
        return added.file == removed.file and added.contains in removed.contains
    if added.lacks and removed.lacks:
        return removed.lacks in added.lacks and _selects_fewer_files(added, removed)
    return False


def _selects_fewer_tests(added: str, removed: str) -> bool:
    """A pattern may name a suite, or leave it out. `*` is its only wildcard."""
    glob = removed.replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(f"::{added}::", f"*::{glob}::*")


def _selects_fewer_files(added: Check, removed: Check) -> bool:
    return added.file == removed.file or removed.pattern.matches(added.file)
