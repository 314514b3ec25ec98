"""The command lint, with its options --since, --gate and --fix.

What only an option needs is imported when that option is used.
"""

from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Literal, get_args

from forgeplan_lsp.engine.code.affected import read_affected_files
from forgeplan_lsp.engine.content.findings import run_content_checks
from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.pausable import Job, finish
from forgeplan_lsp.engine.refusal import Refusal, UsageError
from forgeplan_lsp.engine.severities import LEVEL_SYNONYMS, SEVERITIES, Severity, severity_rank
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.baseline import Baseline
from forgeplan_lsp.features.gate.check_run import NO_CHECKS
from forgeplan_lsp.features.gate.loading.parameters import JunitParameters
from forgeplan_lsp.features.gate.run import GateOptions, run_gate
from forgeplan_lsp.features.gate.status_changes import find_status_changes
from forgeplan_lsp.features.lint.commands.selection import Selection
from forgeplan_lsp.features.lint.result import Format, LintResult
from forgeplan_lsp.operations.formatter import Formatter
from forgeplan_lsp.operations.operation import Operation, Read, Write, Writer
from forgeplan_lsp.operations.parameters import parameter
from forgeplan_lsp.operations.terminal import Styled, Terminal, note
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.repository import repository_around


def _severity_name(written: str) -> str:
    return LEVEL_SYNONYMS.get(written.lower(), written.lower())


class LintParameters(JunitParameters):
    paths: list[str] = parameter(
        "Only these files or folders. With --since, also the artifacts that they affect.",
        default=[],
        metavar="PATH",
        positional=True,
    )
    format: Format = parameter("Default: text.", default="text", choices=get_args(Format))
    as_json: bool = False
    select: list[str] = parameter(
        "Only these comma-separated codes. * is a wildcard, and `verdict` means every rule.",
        default=[],
        metavar="CODES",
    )
    ignore: list[str] = parameter("All codes except these.", default=[], metavar="CODES")
    min_severity: Severity | None = parameter(
        "Lowest severity to show. Default for text: information.",
        default=None,
        choices=SEVERITIES,
        read=_severity_name,
    )
    statistics: bool = parameter("Count the diagnostics of each code.", default=False)
    fail_on: Literal["error", "warning"] = parameter(
        "Lowest severity that gives exit status 1. Default: error.",
        default="error",
        choices=("error", "warning"),
    )
    since: str | None = parameter(
        "Show only what is new since the merge base, and the verdicts that changed.",
        default=None,
        metavar="GIT_REF",
    )
    gate: bool = parameter(
        "With --since: fail on unearned lifts, lost trust, failed checks and policy violations.",
        default=False,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gate and self.since is None:
            raise UsageError("--gate needs --since.", "Name the branch to merge into, as in `--since main`.")
        if (self.junit or self.partial) and self.since is None:
            raise UsageError(
                "--junit and --partial need --since.", "To check the whole workspace, use `verify`."
            )
        if self.statistics and self.format not in ("text", "json"):
            raise UsageError("--statistics is printed as text or JSON.", "Leave out --format.")

    @property
    def output_format(self) -> Format:
        return "json" if self.as_json else self.format


def _lint(snapshot: Snapshot, params: LintParameters) -> Job[LintResult]:
    _read_bodies_once(snapshot.workspace)
    snapshot = snapshot.with_unmatched_paths()
    return _result(snapshot, params, *_scope(snapshot, params))


def _read_bodies_once(workspace: Workspace) -> None:
    """Affected Files are needed first. Parsed bodies are not kept, so check the content at the same time."""
    for artifact in workspace.artifacts():
        if artifact.status == "active" and read_affected_files(artifact):
            run_content_checks(workspace, artifact)


async def _fix_and_lint(writer: Writer, params: LintParameters) -> LintResult:
    from forgeplan_lsp.features.lint.commands.fix import apply_safe_fixes

    # This refuses bad arguments before anything is written.
    baseline, selection = _scope(writer.project.snapshot().with_unmatched_paths(), params)
    fixed, refusals = await apply_safe_fixes(writer, selection.covers)
    result = finish(_result(writer.project.snapshot().with_unmatched_paths(), params, baseline, selection))
    return replace(result, fixed=fixed, not_fixed=refusals)


def _scope(snapshot: Snapshot, params: LintParameters) -> tuple[Baseline | None, Selection]:
    baseline = None
    if params.since is not None:
        from forgeplan_lsp.features.gate.loading.baseline import find_merge_base, read_baseline

        baseline = read_baseline(snapshot, find_merge_base(snapshot, params.since))
    base = baseline.base if baseline else None
    return baseline, Selection(snapshot, base, params.paths, params.select, params.ignore)


def _result(
    snapshot: Snapshot, params: LintParameters, baseline: Baseline | None, selection: Selection
) -> Job[LintResult]:
    options = GateOptions(enforce=params.gate, fail_on=params.fail_on, selects=selection.selects)
    checks = NO_CHECKS
    if baseline:
        from forgeplan_lsp.features.gate.loading.checks import run_gate_checks

        checks = run_gate_checks(snapshot, baseline, params)
    result = yield from run_gate(baseline, snapshot.workspace, checks, options)
    lowest, output = severity_rank(_lowest_severity(params)), params.output_format
    shown = [entry for entry in result.entries if severity_rank(entry.problem.severity) >= lowest]
    touched, statuses = {}, []
    if baseline and output == "markdown":
        from forgeplan_lsp.features.code.commands.decisions import find_touched_decisions

        touched = find_touched_decisions(snapshot, baseline.merge_base.base)
        statuses = list(find_status_changes(baseline.base, snapshot.workspace, checks))
    return LintResult(
        workspace=snapshot.workspace,
        prefix=_shown_prefix(snapshot.root, output),
        format=output,
        statistics=params.statistics,
        since=params.since,
        is_gate=params.gate,
        fail_on=params.fail_on,
        passes=bool(result.passes),
        entries=shown,
        hidden=len(result.entries) - len(shown),
        touched=touched,
        unverified=checks.caveat(snapshot.workspace) if params.gate else None,
        status_changes=[change for change in statuses if selection.covers(change.artifact.path)],
    )


def _lowest_severity(params: LintParameters) -> Severity:
    shows_hints = params.output_format in ("json", "sarif") or params.statistics or any(params.select)
    return params.min_severity or ("hint" if shows_hints else "information")


def _shown_prefix(root: Path, output: Format) -> str:
    return "".join(f"{folder}/" for folder in _shown_folder(root, output).parts)


def _shown_folder(root: Path, output: Format) -> Path:
    """A code host needs paths from the top of the repository."""
    if output in ("github", "sarif", "markdown"):
        place = root.parent.resolve() / root.name
        with suppress(Refusal, ValueError), repository_around(root) as repository:
            return place.relative_to(repository.top)
    return root.relative_to(Path.cwd() if root.is_relative_to(Path.cwd()) else root.parent)


def _print_text(out: Terminal, result: LintResult) -> None:
    _print(result)
    if result.fixed is not None and result.format == "text":
        out.line(f"Fixed {plural(len(result.fixed), 'file')}.")
    if result.is_gate and result.format == "text":
        verdict, style = ("passed", "bold green") if result.passes else ("failed", "bold red")
        out.line(Styled(f"The gate {verdict}.", style))


def _print(result: LintResult) -> None:
    for refusal in result.not_fixed:
        note(f"Not fixed: {refusal}")
    if result.statistics:
        _import_format("text").write_statistics(result, as_json=result.format == "json")
    else:
        _import_format(result.format).write(result)
    if result.caveat and result.format not in ("text", "markdown"):  # those two include it
        note(f"warning: {result.caveat}")


def _import_format(name: Format) -> ModuleType:
    return import_module(f"forgeplan_lsp.features.lint.formats.{name}")


_OUTPUT = Formatter(text=_print_text, json=_print, exit_status=lambda result: 0 if result.passes else 1)

OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="lint_report",
        words="lint",
        summary="report every diagnostic that the editor would show",
        parameters=LintParameters,
        result=LintResult,
        output=_OUTPUT,
        run=_lint,
        uses_git=True,
        offered_by=("cli",),
        notes_unreadable=False,
    ),
    Write(
        name="lint_fix",
        words="lint --fix",
        summary="apply the safe fixes first",
        parameters=LintParameters,
        result=LintResult,
        output=_OUTPUT,
        run=_fix_and_lint,
        offered_by=("cli",),
        notes_unreadable=False,
    ),
)
