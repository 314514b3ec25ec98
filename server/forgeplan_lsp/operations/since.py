"""What a change did: the diagnostics that it brought, and the verdicts that it moved."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from forgeplan_lsp.advice.explanations import limit_sentence
from forgeplan_lsp.diagnostics.registry import graded
from forgeplan_lsp.diagnostics.verdicts import MOVED
from forgeplan_lsp.engine.rules.verdict import Verdict, shown_verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.engine.syntax.text import exact, listing
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations import lint
from forgeplan_lsp.operations.counterparts import counterparts
from forgeplan_lsp.operations.lint import Entry
from forgeplan_lsp.operations.parameters import Json

_STEPS_SEARCHED = 50
_INCIDENTAL = re.compile(
    r"""
      (?P<quoted> (?<!\w) '.*?' (?!\w) )                    # the author's words, which stay
    | (?<![\w./-]) -? \d+ (?: [.:-] \d+ )* (?![\w-])        # a number or date that is no part of a name
    | (?<=[a-z]) s \b                                       # a plural ending
    | \b with (?=in \s) | (?<=in \s) a (?=\s day)           # "within a day" counts days too
    """,
    re.VERBOSE,
)


class _Side(NamedTuple):
    workspace: Workspace
    counterparts: dict[Artifact, Artifact]  # what each of its artifacts is on the other side


def new_entries(before: Workspace, after: Workspace, current: list[Entry]) -> list[Entry]:
    earlier_of = counterparts(before, after)
    later_of = {earlier: later for later, earlier in earlier_of.items()}
    known = Counter(_identity(before, entry.file, entry.problem) for entry in lint.entries(before))
    fresh = []
    for entry in current:
        file = earlier_of.get(entry.file, entry.file) if isinstance(entry.file, Artifact) else entry.file
        identity = _identity(after, file, entry.problem)
        known[identity] -= 1
        if known[identity] < 0:
            fresh.append(entry)
    return [*fresh, *_moves(_Side(before, later_of), _Side(after, earlier_of))]


def _identity(workspace: Workspace, file: File, problem: Problem) -> tuple[Artifact | str, str, str]:
    """What stays the same when lines shift, a count changes or a file is renamed."""
    if isinstance(file, Artifact):
        # A verdict's wording moves with its score, and `_moves` reports that.
        reworded = problem.code == "duplicate-id" or any(
            rule.name == problem.code for rule in workspace.config.rules
        )
        return file, problem.code, "" if reworded else _gist(problem.message)
    marked = file.text.value[problem.span.start : problem.span.start + 200].partition("\n")[0]
    return _gist(marked), problem.code, _gist(problem.message)


def _gist(text: str) -> str:
    return _INCIDENTAL.sub(r"\g<quoted>", text)


def _moves(then: _Side, now: _Side) -> Iterator[Entry]:
    before, after = then.workspace, now.workspace
    if before.config_error or after.config_error:
        return
    for artifact in after.artifacts():
        earlier = now.counterparts.get(artifact)
        if earlier is None:
            continue
        old, new = shown_verdict(before, earlier), shown_verdict(after, artifact)
        if _standing(old) == _standing(new):
            continue
        causes = _causes(then, now, earlier, artifact)
        message = f"{artifact.id}: {_words(old, earlier)} -> {_words(new, artifact)}."
        message += f" Changed: {listing(causes)}." if causes else ""
        message += f" {limit_sentence(after, artifact)}" if new else ""
        extra = {"id": artifact.id, "before": _standing(old), "after": _standing(new), "causes": causes}
        for problem in graded(after, artifact, [Problem(MOVED, message, artifact.id_span)]):
            yield Entry(artifact, problem, extra)


def _standing(verdict: Verdict | None) -> Json | None:
    return {"bucket": verdict.bucket, "r_eff": verdict.trust.r_eff} if verdict else None


def _words(verdict: Verdict | None, artifact: Artifact) -> str:
    return f"{verdict.bucket or 'no bucket'} {exact(verdict.trust.r_eff)}" if verdict else artifact.status


def _causes(then: _Side, now: _Side, earlier: Artifact, artifact: Artifact) -> list[str]:
    """The files that differ, among those on the limiting path then and now."""
    causes: dict[str, None] = {}
    for here, there, subject, absence in (
        (now, then, artifact, "added"),
        (then, now, earlier, "deleted"),
    ):
        trust = here.workspace.scorer.trust(subject.path)
        steps = (step.path for step in islice(trust.steps(), _STEPS_SEARCHED))
        paths = [trust.limit.evidence, trust.limit.holder, *steps, subject.path]
        paths += _evidence_of(here, there, here.counterparts[subject])
        for involved in (here.workspace.graph[path] for path in paths if path):
            other = here.counterparts.get(involved)
            if other is None or other.text.value != involved.text.value:
                causes[f"{involved.id} {'edited' if other else absence}"] = None
    if then.workspace.config.fpf != now.workspace.config.fpf:
        causes[f"{CONFIG_PATH} edited"] = None
    return list(causes)


def _evidence_of(here: _Side, there: _Side, subject: Artifact) -> list[str]:
    """Where the limit on the other side is a lack of evidence: the weakest pack that it has on this side."""
    limit = there.workspace.scorer.trust(subject.path).limit
    if limit.cause != "no-evidence":
        return []
    holder = there.counterparts.get(there.workspace.graph[limit.holder])
    return list(here.workspace.scorer.own(holder.path).evidence[:1]) if holder else []
