"""A report for a reviewer with one minute: the verdict, then what needs attention. The rest is folded."""

import re
from collections.abc import Iterator

from forgeplan_lsp.engine.formatting import clip, escape_markdown, exact, listing, printable
from forgeplan_lsp.engine.moves import rate
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.features.gate.entries import CauseGroup, Entry
from forgeplan_lsp.features.gate.findings import (
    describe_causes,
    describe_member,
    describe_outcome,
    format_headline,
)
from forgeplan_lsp.features.gate.status_changes import StatusChange
from forgeplan_lsp.features.lint.formats.text import format_totals
from forgeplan_lsp.features.lint.formats.topics import Topic, group_by_topic
from forgeplan_lsp.features.lint.result import LintResult
from forgeplan_lsp.operations.terminal import escape_ci_commands

_ITEMS_SHOWN = 20
_MEMBERS_SHOWN = 5
_PATH_WIDTH = 36
_TITLE_WIDTH = 60
_EXCERPT_WIDTH = 160
# A code host turns @name into a mention and #12 into a link, even if they are escaped.
_REFERENCE = regex(r"(?<=[@#])(?=\w)")


def write(result: LintResult) -> None:
    topics = group_by_topic(result.groups())
    judged = [topic for topic in topics if topic.groups]
    failing = [topic for topic in judged if result.fails_on(topic.groups[0].severity)]
    problems = result.most_severe_first(result.problems())
    errors = [entry for entry in problems if result.fails_on(entry.problem.severity)]
    others = [entry for entry in problems if not result.fails_on(entry.problem.severity)]
    warnings = [entry for entry in others if entry.problem.severity == "warning"]
    minor = [entry for entry in others if entry.problem.severity != "warning"]

    lines = _verdict(result)
    lines += _section("Must be fixed", [*(_topic(result, it) for it in failing), *_problems(errors)])
    lines += _section("To review", [_topic(result, topic) for topic in judged if topic not in failing])
    for group in ("decided", "proposed", "retired", "evidence"):
        changes = [change for change in result.status_changes if change.group == group]
        lines += _section(group.capitalize(), [_status(result, change) for change in changes])
    lines += _section("Score changes", _score_changes(topics))
    lines += _section("New warnings" if result.since else "Warnings", _problems(warnings))
    lines += _folded("Minor problems", _problems(minor))
    decisions = [_decision(result, artifact, files) for artifact, files in result.touched.items()]
    lines += _folded("Decisions that govern the changed code", decisions)
    for line in "\n".join(lines).split("\n"):
        print(escape_ci_commands(line))


def _verdict(result: LintResult) -> list[str]:
    subject = f"Changes since {result.since}" if result.since else "The workspace"
    summary = _text(f"{subject}: {format_totals(result)}")
    has_new_score = any(change.is_new for change in result.status_changes)
    has_moved_score = any(entry.finding and entry.finding.score_change for entry in result.entries)
    if result.since and not (has_new_score or has_moved_score or result.workspace.config_error):
        summary += " No scores changed."
    caveat = ["", f"**warning** {_text(result.caveat)}"] if result.caveat else []
    return [f"## Forgeplan: {'passes' if result.passes else 'fails'}", "", summary, *caveat]


def _section(title: str, items: list[str]) -> list[str]:
    return ["", f"### {title}", "", *_bullets(items, _ITEMS_SHOWN)] if items else []


def _folded(title: str, items: list[str]) -> list[str]:
    if not items:
        return []
    return ["", f"<details><summary>{title}</summary>", "", *_bullets(items, _ITEMS_SHOWN), "", "</details>"]


def _bullets(items: list[str], most: int) -> Iterator[str]:
    yield from (f"- {item}" for item in items[:most])
    if items[most:]:
        yield f"- and {len(items) - most} more"


def _nested(head: str, items: list[str]) -> str:
    return "\n".join([head, *(f"  {bullet}" for bullet in _bullets(items, _MEMBERS_SHOWN))])


def _topic(result: LintResult, topic: Topic) -> str:
    place = _place(*result.source_of_cause(topic.findings[0]))
    paragraphs = [_outcome(group) for group in topic.groups]
    if not topic.causes:
        return f"{paragraphs[0]} ({place})"
    head = f"{_text(describe_causes(topic.causes))} ({place})"
    headlines = {format_headline(group.findings) for group in topic.groups}
    members = dict.fromkeys(describe_member(finding) for group in topic.groups for finding in group.findings)
    details = [_text(member) for member in members if member not in headlines]
    judged = {finding.file for group in topic.groups for finding in group.findings if finding.score_change}
    moved = (finding.score_change.artifact for finding in topic.findings if finding.score_change)
    if others := [artifact.id for artifact in moved if artifact not in judged and not artifact.retired]:
        paragraphs.append(_text(f"It also changes the score of {listing(others)}."))
    return _nested("\\\n  ".join([head, *paragraphs]), details)


def _outcome(group: CauseGroup) -> str:
    first = group.findings[0]
    outcome = describe_outcome(group.findings)
    return f"**{group.severity}** " + _text(f"{first.code}: {outcome} {first.advice}".rstrip())


def _score_changes(topics: list[Topic]) -> list[str]:
    """Leaves out the change of a retired artifact's own score, which the section Retired reports."""
    items = []
    for topic in (topic for topic in topics if not topic.groups):
        current = (it for it in topic.findings if not (it.score_change and it.score_change.artifact.retired))
        members = [_text(describe_member(finding)) for finding in current]
        causes = _text(describe_causes(topic.causes))
        if members and not causes:
            items += members
        elif len(members) == 1:
            items.append(f"{causes}. {members[0]}")
        elif members:
            items.append(_nested(causes, members))
    return items


def _problems(entries: list[Entry]) -> list[str]:
    return [_problem(entry) for entry in entries]


def _problem(entry: Entry) -> str:
    problem = entry.problem
    message = problem.message
    for related in problem.related:
        message = message.replace(related.file.path, _short(related.file.path))
    return (
        f"**{problem.severity}** {_text(f'{problem.code}: {message}')} ({_place(entry.file, problem.span)})"
    )


def _status(result: LintResult, change: StatusChange) -> str:
    title = _text(clip(change.artifact.title, _TITLE_WIDTH))
    has_score = change.group in ("decided", "proposed") and not result.workspace.config_error
    score = f" ({_score(result, change.artifact)})" if has_score else ""
    head = f"**{_text(change.artifact.id)}** {_text(change.event)}{score}{f': {title}' if title else ''}"
    return f"{head}\\\n  {_pack_result(change)}" if change.result else head


def _pack_result(change: StatusChange) -> str:
    lead = "**A negative result stops counting.** " if change.group == "retired" else ""
    excerpt = f'"{clip(change.excerpt, _EXCERPT_WIDTH)}"' if change.excerpt else "It has no text of its own."
    checks = f"\\\n  {_text(f'Rests on: {change.checks}')}" if change.checks else ""
    return f"{lead}{_text(f'It {change.result}.')} {_text(excerpt)}{checks}"


def _decision(result: LintResult, artifact: Artifact, files: list[str]) -> str:
    title, shown = clip(artifact.title, _TITLE_WIDTH), listing(map(_short, files), 3)
    return f"**{_text(artifact.id)}** " + _text(f"{title} ({_score(result, artifact)}): {shown}")


def _score(result: LintResult, artifact: Artifact) -> str:
    bucket, r_eff = rate(result.workspace, artifact)
    return f"{bucket or 'no verdict'} {exact(r_eff)}"


def _place(file: File, span: Span) -> str:
    return _text(f"{_short(file.path.rpartition('/')[2])}:{file.text.line_of(span.start) + 1}")


def _short(path: str) -> str:
    """Drops the first folders of a long path, then the end of a long name."""
    while len(path) > _PATH_WIDTH and "/" in path:
        path = path.partition("/")[2]
    return clip(path, _PATH_WIDTH)


def _text(text: str) -> str:
    """Escapes Markdown, except for code between single backticks."""
    parts = re.split(r"(?<!`)(`[^`]++`)(?!`)", printable(text))
    parts[::2] = [_REFERENCE.sub("\u2060", escape_markdown(prose)) for prose in parts[::2]]
    return "".join(parts)
