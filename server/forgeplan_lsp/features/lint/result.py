"""The result of `lint`, with the groupings and locations that its formats share."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from typing_extensions import TypedDict

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.severities import Severity, severity_rank
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.diagnostics.registry import cap_problems
from forgeplan_lsp.features.gate.entries import CauseGroup, Entry, group_entries
from forgeplan_lsp.features.gate.findings import Finding
from forgeplan_lsp.features.gate.status_changes import StatusChange

Format = Literal["text", "json", "github", "sarif", "markdown"]


class SourceLocation(NamedTuple):
    """Lines and columns count from 1. The end is on the first line."""

    file: str
    line: int
    column: int
    end_column: int


@dataclass(frozen=True)
class LintResult:
    workspace: Workspace
    prefix: str  # what the output puts before each path in the workspace
    format: Format
    statistics: bool
    since: str | None
    is_gate: bool
    fail_on: Severity
    passes: bool
    entries: list[Entry]
    hidden: int  # the number of entries below the lowest severity to show
    touched: dict[Artifact, list[str]]  # for Markdown: the decisions whose code differs from the base
    status_changes: list[StatusChange]  # for Markdown
    unverified: str | None  # with --gate: a warning about test checks without a result
    fixed: list[str] | None = None  # with --fix: the paths that were rewritten
    not_fixed: list[Refusal] = field(default_factory=list)

    def fails_on(self, severity: str | None) -> bool:
        return severity in ("error", self.fail_on)

    @property
    def caveat(self) -> str | None:
        """A warning about what the result does not cover: an unreadable file, or tests without a report."""
        shows_scores = any(entry.finding and entry.finding.score_change for entry in self.entries)
        unreadable = self.workspace.unreadable_warning if shows_scores else None
        return " ".join(filter(None, (unreadable, self.unverified))) or None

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
        return group_entries(self.entries)

    def place(self, file: File, span: Span) -> SourceLocation:
        line = file.text.line_span(span.start)
        columns = (offset - line.start + 1 for offset in (span.start, min(span.end, line.end)))
        return SourceLocation(self.prefix + file.path, file.text.line_of(span.start) + 1, *columns)

    def place_of_cause(self, finding: Finding) -> SourceLocation:
        return self.place(*self.source_of_cause(finding))

    def source_of_cause(self, finding: Finding) -> tuple[File, Span]:
        """The first cause whose file still exists, or else the finding's own place."""
        places = ((difference.file, difference.span) for difference in finding.causes if difference.after)
        return next(places, (finding.file, finding.span))


class LintProblem(TypedDict):
    file: str
    line: int
    code: str
    severity: str
    message: str


def problem_json(entry: Entry, prefix: str) -> LintProblem:
    """Describes an entry for `lint --json` and for the MCP tool. `prefix` goes before its path."""
    file, problem, _ = entry
    return {
        "file": prefix + file.path,
        "line": file.text.line_of(problem.span.start) + 1,
        "code": problem.code,
        "severity": str(problem.severity),
        "message": problem.message,
    }
