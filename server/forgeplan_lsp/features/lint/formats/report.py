"""The data that all formats of lint share, and the JSON format."""

from typing import NamedTuple

from forgeplan_lsp.engine.severities import severity_rank
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.verification.results import Verified
from forgeplan_lsp.features.diagnostics.capping import cap_problems
from forgeplan_lsp.features.gate.command import cause_json, ratings_json
from forgeplan_lsp.features.gate.entries import Entry
from forgeplan_lsp.features.gate.findings import Finding, group_by_cause
from forgeplan_lsp.features.lint.commands.lint import LintResult
from forgeplan_lsp.operations.output import print_json
from forgeplan_lsp.operations.parameters import Json


class SourceLocation(NamedTuple):
    """Lines and columns count from 1. The end is on the first line."""

    file: str
    line: int
    column: int
    end_column: int


class CauseGroup(NamedTuple):
    """Findings with one cause."""

    severity: str
    findings: list[Finding]


class LintReport:
    """A result of lint, with the groupings and locations that its formats share."""

    def __init__(self, result: LintResult) -> None:
        self.result, self.workspace, self.entries = result, result.workspace, result.entries

    @property
    def caveat(self) -> str | None:
        """A warning about what the result does not cover: an unreadable file, or tests without a report."""
        shows_scores = any(entry.finding and entry.finding.score_change for entry in self.entries)
        unreadable = self.workspace.unreadable_warning if shows_scores else None
        return " ".join(filter(None, (unreadable, self.result.unverified))) or None

    def problems(self) -> list[Entry]:
        """Returns the entries that are not gate findings, up to the limit for each file."""
        by_file: dict[File, list[Entry]] = {}
        for entry in self.entries:
            if entry.finding is None:
                by_file.setdefault(entry.file, []).append(entry)
        return [
            Entry(file, problem)
            for file, own in by_file.items()
            for problem in cap_problems([entry.problem for entry in own])
        ]

    def most_severe_first(self, entries: list[Entry]) -> list[Entry]:
        """Sorts by severity. Within a severity, problems come before verdicts."""
        rules = {rule.name for rule in self.workspace.config.rules}
        return sorted(
            entries, key=lambda entry: (-severity_rank(entry.problem.severity), entry.problem.code in rules)
        )

    def findings(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.finding]

    def groups(self) -> list[CauseGroup]:
        severities = {entry.finding: str(entry.problem.severity) for entry in self.entries if entry.finding}
        return [CauseGroup(severities[findings[0]], findings) for findings in group_by_cause(severities)]

    def place(self, file: File, span: Span) -> SourceLocation:
        line = file.text.line_span(span.start)
        columns = (offset - line.start + 1 for offset in (span.start, min(span.end, line.end)))
        return SourceLocation(
            (self.result.folder / file.path).as_posix(), file.text.line_of(span.start) + 1, *columns
        )

    def place_of_cause(self, finding: Finding) -> SourceLocation:
        return self.place(*self.source_of_cause(finding))

    def source_of_cause(self, finding: Finding) -> tuple[File, Span]:
        """The first cause whose file still exists, or else the finding's own place."""
        places = ((difference.file, difference.span) for difference in finding.causes if difference.after)
        return next(places, (finding.file, finding.span))


def as_json(report: LintReport) -> None:
    print_json([_described(report, entry) for entry in report.problems() + report.findings()])


def _described(report: LintReport, entry: Entry) -> Json:
    file, problem, finding = entry
    place = report.place(file, problem.span)
    described: Json = {
        "file": place.file,
        "line": place.line,
        "code": problem.code,
        "severity": problem.severity,
        "message": problem.message,
    }
    if finding is None:
        return described
    if finding.score_change:
        before, after = ratings_json(finding)
        described |= {"id": finding.score_change.artifact.id, "before": before, "after": after}
    return described | {
        "causes": [str(difference) for difference in finding.causes],
        "edits": [cause_json(difference) for difference in finding.causes],
        "accepted": finding.waiver.reason if finding.waiver else None,
        "rests_on": [_pack_json(verified) for verified in finding.rests_on],
    }


def _pack_json(verified: Verified) -> Json:
    checks = [
        {"check": it.check.written, "result": it.result, "matched": it.matched, "skipped": it.skipped}
        for it in verified.checks
    ]
    return {"id": verified.pack.id, "path": verified.pack.path, "checks": checks}
