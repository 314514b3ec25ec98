"""Forgeplan's provenance fields, with which a pack claims that a range of commits changed certain paths."""

import posixpath
import re
from collections.abc import Collection

from forgeplan_lsp.engine.formatting import listing, printable
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.verification.declared import Check, ClaimedChange
from forgeplan_lsp.features.verify.results import CheckResult

_FIELD = regex(rf"^[ \t]*+({'|'.join(ClaimedChange._fields)}):(.*)", re.MULTILINE)
_COMMENT = regex(r"(?<!\S)#.*")
_QUOTES = " \t`\"'"


def read_provenance_check(pack: Artifact) -> Check | None:
    """Returns the pack's claim as a check, or None if no field has a value. A field's first value counts."""
    if not pack.is_evidence or not any(name in pack.text.value for name in ClaimedChange._fields):
        return None
    values: dict[str, str] = {}
    spans = []
    for field in _FIELD.finditer(pack.markdown.visible, pack.body_start):
        if value := _COMMENT.sub("", field[2]).strip(_QUOTES):
            values.setdefault(field[1], value)
            spans.append(Span(field.start(1), field.end()))
    return Check(change=ClaimedChange(**values), span=spans[0], target_span=spans[0]) if values else None


def find_missing_fields(change: ClaimedChange) -> list[str]:
    values = change._asdict() | {"changed_paths": _paths(change)}
    return [name for name, value in values.items() if not value]


def compare_with_diff(check: Check, change: ClaimedChange, changed_files: Collection[str]) -> CheckResult:
    if not changed_files:
        return CheckResult(check, "fail", "No file changed between the two commits.")
    untouched = [
        path
        for path in _paths(change)
        if not any(f"{file}/".startswith(f"{path}/") for file in changed_files)
    ]
    if untouched:
        return CheckResult(check, "fail", f"The commits did not change {printable(listing(untouched))}.")
    return CheckResult(check, "pass", "The commits changed each path.")


def _paths(change: ClaimedChange) -> list[str]:
    written = change.changed_paths
    is_list = written.startswith("[") and written.endswith("]")
    paths = (path.strip(_QUOTES) for path in (written[1:-1] if is_list else written).split(","))
    return [posixpath.normpath(path.replace("\\", "/")) for path in paths if path]
