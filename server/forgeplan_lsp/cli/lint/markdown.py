"""A short report for a pull request or a job summary."""

import re
from collections.abc import Iterable, Iterator

from forgeplan_lsp.advice.moves import rating_of
from forgeplan_lsp.cli.lint.report import CauseGroup, Report
from forgeplan_lsp.cli.lint.text import totals
from forgeplan_lsp.cli.output import without_commands
from forgeplan_lsp.diagnostics.gate_codes import MOVED
from forgeplan_lsp.engine.formatting import as_markdown, clip, exact, listing, printable
from forgeplan_lsp.engine.severities import severity_rank
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.gate.entries import Entry
from forgeplan_lsp.gate.findings import describe_member, headline

_GROUPS_SHOWN = 20
_MEMBERS_SHOWN = 10
_PROBLEMS_SHOWN = 25
# A code host turns @name into a mention and #12 into a link, even if they are escaped.
_REFERENCE = re.compile(r"(?<=[@#])(?=\w)")


def write(report: Report) -> None:
    groups = report.groups()
    score_changes = [group for group in groups if group.findings[0].code == MOVED]
    objections = [group for group in groups if group.findings[0].code != MOVED]
    problems = sorted(report.problems(), key=lambda entry: -severity_rank(entry.problem.severity))
    subject = f"Changes since {report.result.since}" if report.result.since else "The workspace"
    lines = [f"## Forgeplan: {'passes' if report.result.passes else 'fails'}", ""]
    lines.append(_text(f"{subject}: {totals(report)}"))
    if report.result.since and not groups:
        lines[-1] += " No scores changed."
    if report.caveat:
        lines += ["", f"**warning** {_text(report.caveat)}"]
    lines += _section("Findings", [_group(report, group) for group in objections], _GROUPS_SHOWN)
    lines += _section("Score changes", [_group(report, group) for group in score_changes], _GROUPS_SHOWN)
    title = "New problems" if report.result.since else "Problems"
    lines += _section(title, [_problem(report, entry) for entry in problems], _PROBLEMS_SHOWN)
    decisions = [_decision(report, artifact, files) for artifact, files in report.result.touched.items()]
    lines += _section("Decisions that govern the changed code", decisions, _GROUPS_SHOWN)
    for line in "\n".join(lines).split("\n"):
        print(without_commands(line))


def _section(title: str, items: list[str], most: int) -> list[str]:
    return ["", f"### {title}", "", *_bullets(items, most)] if items else []


def _bullets(items: list[str], most: int) -> Iterator[str]:
    yield from (f"- {item}" for item in items[:most])
    if items[most:]:
        yield f"- and {len(items) - most} more"


def _group(report: Report, group: CauseGroup) -> str:
    first = group.findings[0]
    place = report.place_of_cause(first)
    label = "" if first.code == MOVED else f"**{group.severity}** {_text(first.code)}: "
    lines = [f"{label}{_text(headline(group.findings))} ({_text(place.file)}:{place.line})"]
    if first.advice:
        lines += ["", f"  {_text(first.advice)}"]
    members: Iterable[str] = map(describe_member, group.findings) if first.causes else ()
    return "\n".join(
        [*lines, *(f"  {bullet}" for bullet in _bullets(list(map(_text, members)), _MEMBERS_SHOWN))]
    )


def _problem(report: Report, entry: Entry) -> str:
    problem, place = entry.problem, report.place(entry.file, entry.problem.span)
    return f"**{problem.severity}** " + _text(
        f"{problem.code}: {problem.message} ({place.file}:{place.line})"
    )


def _decision(report: Report, artifact: Artifact, files: list[str]) -> str:
    bucket, r_eff = rating_of(report.workspace, artifact)
    about = f"{clip(artifact.title)} ({bucket or 'no verdict'} {exact(r_eff)}): {listing(files, 3)}"
    return f"**{_text(artifact.id)}** {_text(about)}"


def _text(text: str) -> str:
    """Escapes Markdown, except for code between single backticks."""
    parts = re.split(r"(?<!`)(`[^`]++`)(?!`)", printable(text))
    parts[::2] = [_REFERENCE.sub("\u2060", as_markdown(prose)) for prose in parts[::2]]
    return "".join(parts)
