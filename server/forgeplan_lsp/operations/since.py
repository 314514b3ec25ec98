"""What a change did: the diagnostics that it brought, and the verdicts that it moved."""

import re
from collections import Counter
from collections.abc import Mapping

from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations import lint
from forgeplan_lsp.operations.branch_review import review
from forgeplan_lsp.operations.lint import Entry
from forgeplan_lsp.store.baseline import Baseline
from forgeplan_lsp.store.project import Progress

_NAME = re.compile(r"[\w-]++")
_INCIDENTAL = re.compile(
    r"""
      (?P<quoted> (?<!\w) '.*?' (?!\w) )                    # the author's words, which stay
    | (?<![\w./-]) -? \d+ (?: [.:-] \d+ )* (?![\w-])        # a number or date that is no part of a name
    | (?<=[a-z]) s \b                                       # a plural ending
    | \b with (?=in \s) | (?<=in \s) a (?=\s day)           # "within a day" counts days too
    """,
    re.VERBOSE,
)


def new_entries(
    baseline: Baseline, today: Workspace, *, gated: bool, progress: Progress | None
) -> list[Entry]:
    comparison, findings = finish(review(baseline, today, gated=gated))
    before, after, earlier_of = baseline.base, comparison.after, comparison.sides.earlier_of
    renames = {old.id: new.id for new, old in earlier_of.items() if old.id != new.id}
    known = Counter((_holder(it.file, {}), identity(before, it, renames)) for it in lint.entries(before))
    fresh = []
    for entry in lint.entries(after, progress):
        key = _holder(entry.file, earlier_of), identity(after, entry)
        known[key] -= 1
        if known[key] < 0:
            fresh.append(entry)
    told = {(finding.file, finding.code) for finding, _ in findings}
    if gated:
        # A move says what its verdict would, and a pack's verdict is only the news that it brings.
        quiet = {it.file for it, _ in findings if it.shift} | {
            it for it in after.artifacts() if it.is_evidence
        }
        told |= {(file, rule.name) for file in quiet for rule in after.config.rules}
    fresh = [entry for entry in fresh if (entry.file, entry.problem.code) not in told]
    return [*fresh, *(Entry(finding.file, problem, finding) for finding, problem in findings)]


def identity(workspace: Workspace, entry: Entry, renames: Mapping[str, str] | None = None) -> tuple[str, str]:
    """Within its file: what stays the same when lines shift, a count changes or an artifact is renamed."""
    file, problem, config = entry.file, entry.problem, workspace.config
    if not isinstance(file, Artifact):
        marked = file.text.value[problem.span.start : problem.span.start + 200].partition("\n")[0]
        return problem.code, _gist(f"{marked} {problem.message}")
    # The wording of these moves with the score, or with the names of other files.
    named = (*(it.name for it in config.rules), *(it.name for it in config.policies))
    if problem.code in (*named, "duplicate-id", "file-name") or (entry.finding and entry.finding.shift):
        return problem.code, ""
    message = problem.message
    if renames:
        message = _NAME.sub(lambda name: renames.get(name[0], name[0]), message)
    return problem.code, _gist(message)


def _holder(file: File, earlier_of: Mapping[Artifact, Artifact]) -> Artifact | None:
    """None for any file that is no artifact, whose faults are known by their text wherever it moves."""
    return earlier_of.get(file, file) if isinstance(file, Artifact) else None


def _gist(text: str) -> str:
    return _INCIDENTAL.sub(r"\g<quoted>", text)
