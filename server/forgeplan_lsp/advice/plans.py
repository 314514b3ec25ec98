"""The way to EXPLOIT. Every figure comes from judging the workspace with the step taken."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from forgeplan_lsp.advice.explanations import limit_sentence
from forgeplan_lsp.advice.steps import (
    Step,
    adding_evidence,
    cure_for_limit,
    phase_moves,
    renewals,
    superseding,
)
from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import exact
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.rules.verdict import Verdict, judge, judging
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.vocabulary import Bucket
from forgeplan_lsp.engine.workspace import Workspace

RANKS = {"EXPLORE": 0, None: 1, "INVESTIGATE": 1, "EXPLOIT": 2}
_STEPS_RANKED = 5
_STEPS_TRIED = 200
_PACKS_WORTH_ADDING = 5


class Stage(NamedTuple):
    step: Step
    r_eff: float  # once it is taken
    bucket: Bucket | None


class Plan(NamedTuple):
    stages: list[Stage]
    obstacle: str | None  # None: they end at EXPLOIT


class Lift(NamedTuple):
    artifact: Artifact
    before: Bucket | None
    after: Bucket


class Leverage(NamedTuple):
    step: Step
    lifted: list[Lift]


@dataclass
class _Hopeful:
    step: Step
    cures: list[tuple[Artifact, Bucket | None]] = field(default_factory=list)  # each with today's bucket


def plan(workspace: Workspace, start: Verdict) -> Job[Plan]:
    if start.bucket == "EXPLOIT":
        return Plan([], None)
    beyond_mending: set[str] = set()
    while True:
        trial = workspace.fork()
        stages, last = yield from _climb(trial, start.artifact.path, beyond_mending)
        wasted = _mended_then_superseded(stages) - beyond_mending
        if not wasted:
            break
        beyond_mending |= wasted
    if last.bucket != "EXPLOIT" and len(stages) == limits.PLAN_STEPS:
        last = judge(trial, last.artifact, r_eff=trial.best_pack_score)  # what more steps could do, at most
        if last.bucket == "EXPLOIT":
            return Plan(stages, f"EXPLOIT is more than {limits.PLAN_STEPS} steps away; these are the first.")
    obstacle = None if last.bucket == "EXPLOIT" else _obstacle(trial, last)
    return Plan(_up_to_last_gain(start, stages), obstacle)


def first_step(workspace: Workspace, start: Verdict) -> Step | None:
    """Far cheaper than the whole plan."""
    return None if start.bucket == "EXPLOIT" else next(_steps_by_merit(workspace, start), None)


def survey(workspace: Workspace) -> Job[list[Leverage]]:
    """The few single steps that lift the most artifacts into a higher bucket."""
    hopefuls = yield from _hopefuls(workspace)
    # A step lifts at most those that it is a cure for, so the largest groups are tried first.
    hopefuls.sort(key=lambda it: (-len(it.cures), it.step.target.status == "draft"))
    best: list[Leverage] = []
    for hopeful in hopefuls[:_STEPS_TRIED]:
        if len(best) == _STEPS_RANKED and len(best[-1].lifted) >= len(hopeful.cures):
            break
        lifted = yield from _lifted(workspace, hopeful)
        if any(not lift.artifact.is_evidence for lift in lifted):
            best.append(Leverage(hopeful.step, lifted))
            best = sorted(best, key=lambda it: -len(it.lifted))[:_STEPS_RANKED]
    return best


def _hopefuls(workspace: Workspace) -> Job[list[_Hopeful]]:
    by_step: dict[tuple[str, str], _Hopeful] = {}
    supersede = cache(superseding)  # one pack may limit thousands, and its step names them all
    for artifact in workspace.artifacts():
        yield
        if artifact.retired or not artifact.owes_evidence:
            continue
        verdict = judge(workspace, artifact)
        if verdict.bucket == "EXPLOIT":
            continue
        cures = [cure_for_limit(workspace, verdict, supersede), *renewals(workspace, verdict, supersede)]
        distinct = {(cure.kind, cure.target.path): cure for cure in cures if cure}
        for key, step in distinct.items():
            by_step.setdefault(key, _Hopeful(step)).cures.append((artifact, verdict.bucket))
    # A pack's own bucket is nothing that anyone builds on.
    return [it for it in by_step.values() if any(not artifact.is_evidence for artifact, _ in it.cures)]


def _lifted(workspace: Workspace, hopeful: _Hopeful) -> Job[list[Lift]]:
    trial, lifted = workspace.after(_change_of(hopeful.step)), []
    for artifact, before in hopeful.cures:
        yield
        changed = trial.graph[artifact.path]
        after = None if changed.retired else judge(trial, changed).bucket
        if after and RANKS[after] > RANKS[before]:
            lifted.append(Lift(artifact, before, after))
    return lifted


def _change_of(step: Step) -> Change:
    """Empty where the file is laid out in a way that only its author can edit."""
    try:
        return step.change()
    except Refusal:
        return Change()


def _mended_then_superseded(stages: list[Stage]) -> set[str]:
    """To mend a pack that is then superseded anyway is wasted work."""

    def targets(*kinds: str) -> set[str]:
        return {stage.step.target.path for stage in stages if stage.step.kind in kinds}

    return targets("refresh", "complete-evidence") & targets("supersede-evidence")


def _climb(trial: Workspace, path: str, beyond_mending: set[str]) -> Job[tuple[list[Stage], Verdict]]:
    stages: list[Stage] = []
    verdict = judge(trial, trial.graph[path])
    while verdict.bucket != "EXPLOIT" and len(stages) < limits.PLAN_STEPS:
        step = next(_steps_by_merit(trial, verdict), None)
        if step is None:
            break
        if step.target.path in beyond_mending:
            step = superseding(trial, step.target)
        if not trial.make(_change_of(step)):
            break
        verdict = yield from judging(trial, trial.graph[path])
        stages.append(Stage(step, verdict.trust.r_eff, verdict.bucket))
    return stages, verdict


def _steps_by_merit(workspace: Workspace, verdict: Verdict) -> Iterator[Step]:
    artifact, used = verdict.artifact, workspace.config.fields_in_use
    renewing = renewals(workspace, verdict, superseding)
    moving = phase_moves(workspace, artifact) if "phase" in used else []
    for step in renewing + moving:
        trial = workspace.after(_change_of(step))
        if judge(trial, trial.graph[artifact.path]).bucket == "EXPLOIT":
            yield step
    if cure := cure_for_limit(workspace, verdict, superseding):
        yield cure
    yield from renewing
    counts_packs = bool(used & {"evidence_count", "link_count", "has_evidence"}) and not artifact.is_evidence
    if counts_packs and len(workspace.scorer.own(artifact.path).evidence) < _PACKS_WORTH_ADDING:
        yield adding_evidence(workspace, artifact)


def _up_to_last_gain(start: Verdict, stages: list[Stage]) -> list[Stage]:
    rank, r_eff, keep = RANKS[start.bucket], start.trust.r_eff, 0
    for count, stage in enumerate(stages, 1):
        if RANKS[stage.bucket] > rank or stage.r_eff > r_eff:
            rank, r_eff, keep = max(rank, RANKS[stage.bucket]), max(r_eff, stage.r_eff), count
    return stages[:keep]


def _obstacle(workspace: Workspace, verdict: Verdict) -> str:
    limit, best = verdict.trust.limit, workspace.best_pack_score
    if limit.cause == "result" and limit.holder == verdict.artifact.path and limit.score < best:
        return (
            "No evidence would take it to EXPLOIT: a pack scores what it found. "
            "Answer it with new work in a new pack, then mark this one superseded."
        )
    wanted = [outcome for outcome in verdict.matched + verdict.unmatched if outcome.rule.action == "EXPLOIT"]
    if not wanted:
        why = "no rule in force gives that bucket."
    elif wanted[0].trace.holds:
        winner = verdict.matched[0]
        why = f"{winner.rule.name} outranks {wanted[0].rule.name} while {verdict.reason(winner)}."
    else:
        why = f"at best, {wanted[0].rule.name} fails because {verdict.reason(wanted[0])}."
        if verdict.facts.values.get("r_eff", verdict.trust.r_eff) < best:
            why += f" {limit_sentence(workspace, verdict.artifact)}"
        elif best < 1:
            why += f" Under fpf.cl_penalties, no evidence scores more than {exact(best)}."
    return f"No evidence would take it to EXPLOIT: {why}"
