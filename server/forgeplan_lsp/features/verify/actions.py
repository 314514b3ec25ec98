"""The actions that verify a pack's checks and record the result."""

from collections.abc import Iterator

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.moves import Preview
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.verify.diagnostics import CHECK_FAILED, find_failing_pack
from forgeplan_lsp.features.verify.recording import plan_recording
from forgeplan_lsp.features.verify.results import CheckResult, Verified
from forgeplan_lsp.operations.markup import Action, Call


def verify_call(pack: Artifact) -> Call:
    return Call("forgeplan.verify", {"ids": [pack.path], "record": True})


def offer_recording_actions(
    workspace: Workspace, file: File, span: Span, problems: list[Problem]
) -> Iterator[Action]:
    """The fix for each failed check that is reported on the lines of `span`."""
    lines = Span(file.text.line_span(span.start).start, file.text.line_span(span.end).end)
    preview = Preview(workspace, limits.SCORED_PER_LABEL)
    for problem in problems:
        if problem.code == CHECK_FAILED and problem.span.touches(lines):
            pack = find_failing_pack(file, problem)
            # The effect on the scores is the same whichever check fails.
            failure = Verified(pack, (CheckResult(pack.checks[0], "fail", ""),))
            change = plan_recording(workspace, [failure], commit=None).change
            title = preview.labelled(f"Record the failure of {pack.id}", change)
            yield Action(title, call=Call("forgeplan.recordFailure", {"id": pack.path}), problem=problem)
