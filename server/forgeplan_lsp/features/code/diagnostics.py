"""Paths under Affected Files that match no file or exceed a limit."""

from collections.abc import Iterator

from forgeplan_lsp.engine.code.affected import find_past_limits, read_affected_files
from forgeplan_lsp.engine.diagnostic_family import Context, Family
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import Code, Problem

_CODE = Code("affected-path-missing", "hint", "A path under Affected Files does not match any file")
_LIMIT = Code("affected-files-limit", "error", "Part of Affected Files exceeds a limit and is ignored")


def _detect(context: Context, artifact: Artifact) -> Iterator[Problem]:
    unmatched = context.workspace.unmatched_paths
    if not unmatched or artifact.status != "active":
        return
    for span, readings in read_affected_files(artifact):
        if not readings[0].is_past_limits and unmatched.issuperset(readings):
            message = (
                f"No file or folder matches {quote(artifact.text[span])}. "
                "Use a path relative to the repository root."
            )
            yield Problem(_CODE.name, message, span)


def _past_limits(_context: Context, artifact: Artifact) -> Iterator[Problem]:
    if not artifact.retired:
        yield from (Problem(_LIMIT.name, message, span) for span, message in find_past_limits(artifact))


LIMITS = Family((_LIMIT,), Artifact, _past_limits)
FAMILY = Family((_CODE,), Artifact, _detect, is_file_problem=False)
