"""Whether a new check may replace a failing one. A weaker form of the same check may not."""

from collections.abc import Collection
from fnmatch import fnmatchcase

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.verification.declared import Check, only_say_files_exist
from forgeplan_lsp.features.verify.results import CheckResult

_ESCAPED_SYMBOL = regex(r"\\(\W)")


def can_replace(added: Check, removed: Collection[Check]) -> bool:
    """Whether the added check may take the place of one of the removed checks."""
    if any(_is_part_of(added, check) for check in removed):
        return False
    return not only_say_files_exist([added]) or any(only_say_files_exist([check]) for check in removed)


def is_reversal(added: Check, failure: CheckResult) -> bool:
    """Whether the added check asks for the very thing that made the removed one fail."""
    removed = failure.check
    if not (added.file and failure.file and added.pattern.matches(failure.file)):
        return False
    if added.key and removed.key:
        return all(one == other for one, other in zip(added.key.path, removed.key.path, strict=False))
    text, old_text = _spell_sought(added), _spell_sought(removed)
    return (
        bool(text and old_text)
        and added.forbids != removed.forbids
        and (text in old_text or old_text in text)
    )


def _spell_sought(check: Check) -> str:
    """The text, or the pattern without its escapes, so that the two forms can be compared."""
    pattern = check.contains_pattern or check.lacks_pattern
    return check.contains or check.lacks or _ESCAPED_SYMBOL.sub(r"\1", pattern)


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
    if removed.forbids and _spell_sought(removed) in _spell_sought(added):
        return True
    return _has_fewer_choices(_spell_sought(added), _ESCAPED_SYMBOL.sub(r"\1", removed.lacks_pattern))


def _requires_less(added: Check, removed: Check) -> bool:
    text, old_text = _spell_sought(added), _spell_sought(removed)
    if removed.forbids or not text:
        return False
    return text in old_text or (bool(added.contains_pattern) and _has_fewer_choices(old_text, text))


def _has_fewer_choices(pattern: str, other: str) -> bool:
    """Whether the pattern is the other one, less some alternatives between `|`."""
    return bool(pattern) and set(pattern.split("|")) <= set(other.split("|"))


def _selects_fewer_tests(added: str, removed: str) -> bool:
    """A pattern may name a suite, or leave it out. `*` is its only wildcard."""
    glob = removed.replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(f"::{added}::", f"*::{glob}::*")


def _selects_fewer_files(added: Check, removed: Check) -> bool:
    return added.file == removed.file or removed.pattern.matches(added.file)
