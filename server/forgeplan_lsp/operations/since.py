"""What a change did: the diagnostics that it brought, and the verdicts that it moved."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from forgeplan_lsp.editor.diagnostics import graded
from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.explain import limit_sentence
from forgeplan_lsp.engine.files import Problem
from forgeplan_lsp.engine.text import exact, listing
from forgeplan_lsp.engine.verdict import Verdict, shown_verdict
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations import lint
from forgeplan_lsp.operations.lint import Entry
from forgeplan_lsp.operations.parameters import Json

MOVED = "verdict-moved"
_STEPS_SEARCHED = 50


def new_entries(before: Workspace, after: Workspace, current: list[Entry]) -> list[Entry]:
    known = Counter(_identity(before, entry) for entry in lint.entries(before))
    fresh = []
    for entry in current:
        identity = _identity(after, entry)
        known[identity] -= 1
        if known[identity] < 0:
            fresh.append(entry)
    return [*fresh, *_moves(before, after)]


def _identity(workspace: Workspace, entry: Entry) -> tuple[str, ...]:
    """What stays the same when lines shift or a file is renamed."""
    file, problem = entry.file, entry.problem
    if isinstance(file, Artifact):
        # A verdict's wording moves with its score, and `_moves` reports that.
        reworded = problem.code == "duplicate-id" or any(
            rule.name == problem.code for rule in workspace.config.rules
        )
        return file.names[0], problem.code, "" if reworded else problem.message
    return (
        file.text.value[problem.span.start : problem.span.start + 200].partition("\n")[0],
        problem.code,
        problem.message,
    )


def _counterpart(workspace: Workspace, artifact: Artifact) -> Artifact | None:
    holders = workspace.graph.resolve(artifact.id)
    return next((it for it in holders if it.path == artifact.path), holders[0] if holders else None)


def _moves(before: Workspace, after: Workspace) -> Iterator[Entry]:
    if before.config_error or after.config_error:
        return
    for artifact in after.artifacts():
        earlier = _counterpart(before, artifact)
        if earlier is None:
            continue
        old, new = shown_verdict(before, earlier), shown_verdict(after, artifact)
        if _standing(old) == _standing(new):
            continue
        causes = _causes(before, after, earlier, artifact)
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


def _causes(before: Workspace, after: Workspace, earlier: Artifact, artifact: Artifact) -> list[str]:
    """The files that differ, among those on the limiting path then and now."""
    causes: dict[str, None] = {}
    for here, there, subject, absence in (
        (after, before, artifact, "added"),
        (before, after, earlier, "deleted"),
    ):
        trust = here.scorer.trust(subject.path)
        steps = (step.path for step in islice(trust.steps(), _STEPS_SEARCHED))
        paths = [trust.limit.evidence, trust.limit.holder, *steps, subject.path]
        paths += _evidence_of(here, there, _counterpart(there, subject))
        for involved in (here.graph[path] for path in paths if path):
            other = _counterpart(there, involved)
            if other is None or other.text.value != involved.text.value:
                causes[f"{involved.id} {'edited' if other else absence}"] = None
    if before.config.fpf != after.config.fpf:
        causes[f"{CONFIG_PATH} edited"] = None
    return list(causes)


def _evidence_of(here: Workspace, there: Workspace, subject: Artifact | None) -> list[str]:
    """Where the limit on the other side is a lack of evidence: the weakest pack that it has on this side."""
    limit = subject and there.scorer.trust(subject.path).limit
    holder = _counterpart(here, there.graph[limit.holder]) if limit and limit.cause == "no-evidence" else None
    return list(here.scorer.own(holder.path).evidence[:1]) if holder else []
