"""A file check that fails. It is reported in the pack, in its decisions and in the source file."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from forgeplan_lsp.engine.diagnostic_family import Family
from forgeplan_lsp.engine.formatting import listing, plural
from forgeplan_lsp.engine.syntax.artifact import Artifact, find_title_span
from forgeplan_lsp.engine.syntax.records import Code, File, Problem, Related
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.verify.results import CheckResult, Verified

CHECK_FAILED = "check-failed"
_CODE = Code(CHECK_FAILED, "warning", "A file check of a supporting pack fails, and that is not recorded")
_DECISIONS_NAMED = 3

# The language server evaluates the checks in the background, and calls `find_failure_problems`.
FAMILY = Family((_CODE,), File, lambda _context, _file: (), is_file_problem=False)


class SourceLine(NamedTuple):
    """The place in a source file where a check fails."""

    path: str  # from the .forgeplan folder
    content: bytes
    line: int | None  # from 1. None if no line resembles the missing text

    @property
    def file(self) -> File:
        return File(self.path, self.content, ())

    @property
    def span(self) -> Span:
        text = self.file.text
        line = text.line_span(text.line_starts[min(self.line or 1, len(text.line_starts)) - 1])
        return Span(line.end - len(text[line].lstrip()), line.end)


def find_failure_problems(
    workspace: Workspace, verified: Verified, places: Mapping[Check, SourceLine]
) -> Iterator[tuple[File, Problem]]:
    """Yields one problem for each file that the pack's failure involves. The pack comes first."""
    pack, failed = verified.pack, verified.failed
    decisions = _decisions_of(workspace, pack)
    reliance = _reliance(decisions)
    in_pack = [Related(pack, result.check.span, f"The check of {pack.id}") for result in failed]
    in_decisions = [
        Related(decision, find_title_span(decision), f"{decision.id} relies on {pack.id}")
        for decision in decisions[:_DECISIONS_NAMED]
    ]
    by_source: dict[str, list[CheckResult]] = {}
    in_sources = []
    for result in failed:
        if place := places.get(result.check):
            by_source.setdefault(place.path, []).append(result)
            in_sources.append(Related(place.file, place.span, "The check fails here"))

    cause = _cause(failed, places.get(failed[0].check))
    message = f"This check fails: {cause}{reliance}"
    yield pack, _problem(message, failed[0].check.span, *in_sources, *in_decisions)
    for decision in decisions:
        message = f"Its evidence {pack.id} fails the check on line {_line(pack, failed[0])}: {cause}"
        yield decision, _problem(message, find_title_span(decision), *in_pack, *in_sources)
    for results in by_source.values():
        place, line = places[results[0].check], _line(pack, results[0])
        message = f"The check on line {line} of {pack.id} fails: {_cause(results, None)}{reliance}"
        yield place.file, _problem(message, place.span, *in_pack, *in_decisions)


def find_failing_pack(file: File, problem: Problem) -> Artifact:
    """The pack that a problem from `find_failure_problems` is about."""
    files = (file, *(related.file for related in problem.related))
    return next(other for other in files if isinstance(other, Artifact) and other.is_evidence)


def _decisions_of(workspace: Workspace, pack: Artifact) -> list[Artifact]:
    linked = (workspace.graph[path] for path in sorted(workspace.graph.evidence_relations(pack.path)))
    return [artifact for artifact in linked if artifact.is_decision and not artifact.retired]


def _reliance(decisions: list[Artifact]) -> str:
    names = listing((decision.id for decision in decisions), _DECISIONS_NAMED)
    return f" {names} {'rely' if decisions[1:] else 'relies'} on this evidence." if decisions else ""


def _cause(failed: list[CheckResult], place: SourceLine | None) -> str:
    sentences = [failed[0].detail]
    if place and place.line and not failed[0].line:
        sentences.append(f"The most similar text is on line {place.line}.")
    if others := len(failed) - 1:
        sentences.append(f"{plural(others, 'more check')} {'fail' if others > 1 else 'fails'}.")
    return " ".join(sentences)


def _line(pack: Artifact, result: CheckResult) -> int:
    return pack.text.line_of(result.check.span.start) + 1


def _problem(message: str, span: Span, *related: Related) -> Problem:
    return Problem(CHECK_FAILED, message, span, related=related)
