"""The way to EXPLOIT. Every figure comes from judging the workspace with the change made."""

from typing import NamedTuple

from forgeplan_lsp.engine import changes, limits
from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.changes import Change
from forgeplan_lsp.engine.explain import limit_sentence
from forgeplan_lsp.engine.jobs import Job
from forgeplan_lsp.engine.text import exact
from forgeplan_lsp.engine.verdict import Verdict, judge
from forgeplan_lsp.engine.workspace import Workspace

_RANKS = {"EXPLORE": 0, None: 1, "INVESTIGATE": 1, "EXPLOIT": 2}
_CHANGES_SHOWN = 5
_CHANGES_TRIED = 200


class Step(NamedTuple):
    change: Change
    r_eff: float
    bucket: str | None


class Plan(NamedTuple):
    steps: list[Step]
    obstacle: str | None  # None: the steps end at EXPLOIT


class Lift(NamedTuple):
    artifact: Artifact
    before: str | None
    after: str


class Leverage(NamedTuple):
    change: Change
    lifted: list[Lift]


def plan(workspace: Workspace, start: Verdict) -> Plan:
    if start.bucket == "EXPLOIT":
        return Plan([], None)
    beyond_mending: set[str] = set()
    while True:
        with workspace.trial():
            steps, last = _climb(workspace, start.artifact.path, beyond_mending)
            is_cut_short = last.bucket != "EXPLOIT" and len(steps) == limits.PLAN_STEPS
            if is_cut_short:
                # What more steps could do, at the very most.
                last = judge(workspace, last.artifact, r_eff=workspace.best_pack_score)
            obstacle = None if last.bucket == "EXPLOIT" else _obstacle(workspace, last)
        # Mending a pack that is then superseded anyway is wasted work: go again without it.
        superseded = {step.change.target.path for step in steps if step.change.kind == "supersede-evidence"}
        mended = {
            step.change.target.path for step in steps if step.change.kind in ("refresh", "complete-evidence")
        }
        if not superseded & mended - beyond_mending:
            if is_cut_short and obstacle is None:
                return Plan(
                    steps, f"EXPLOIT is more than {limits.PLAN_STEPS} steps away; these are the first."
                )
            return Plan(_up_to_last_gain(start, steps), obstacle)
        beyond_mending |= superseded & mended


def survey(live: Workspace) -> Job[list[Leverage]]:
    """The few single changes that lift the most artifacts into a higher bucket."""
    workspace = yield from live.copy()
    hopefuls: dict[tuple[str, str], tuple[Change, list[tuple[Artifact, str | None]]]] = {}
    for artifact in workspace.artifacts():
        yield
        if artifact.retired or not artifact.owes_evidence:
            continue
        verdict = judge(workspace, artifact)
        if verdict.bucket != "EXPLOIT":
            cures = [changes.cure_for_limit(workspace, verdict), *changes.renewals(workspace, verdict)]
            for key, change in {(cure.kind, cure.target.path): cure for cure in cures if cure}.items():
                hopefuls.setdefault(key, (change, []))[1].append((artifact, verdict.bucket))

    # A change lifts at most those that it is a cure for, so the largest groups are tried first.
    best: list[Leverage] = []
    by_promise = sorted(
        hopefuls.values(), key=lambda group: (-len(group[1]), group[0].target.status == "draft")
    )
    # A pack's own bucket is nothing that anyone builds on.
    by_promise = [it for it in by_promise if any(not artifact.is_evidence for artifact, _ in it[1])]
    for change, group in by_promise[:_CHANGES_TRIED]:
        if len(best) == _CHANGES_SHOWN and len(best[-1].lifted) >= len(group):
            break
        lifted = []
        with workspace.trial():
            changes.apply(workspace, change)
            for artifact, before in group:
                yield
                changed = workspace.graph[artifact.path]
                after = None if changed.retired else judge(workspace, changed).bucket
                if after and _RANKS[after] > _RANKS[before]:
                    lifted.append(Lift(artifact, before, after))
        if any(not lift.artifact.is_evidence for lift in lifted):
            best = sorted([*best, Leverage(change, lifted)], key=lambda it: -len(it.lifted))[:_CHANGES_SHOWN]
    return best


def _climb(workspace: Workspace, path: str, beyond_mending: set[str]) -> tuple[list[Step], Verdict]:
    steps: list[Step] = []
    verdict = judge(workspace, workspace.graph[path])
    while verdict.bucket != "EXPLOIT" and len(steps) < limits.PLAN_STEPS:
        change = _best_change(workspace, verdict)
        if change is None:
            break
        if change.target.path in beyond_mending:
            change = changes.superseding(workspace, change.target)
        changes.apply(workspace, change)
        verdict = judge(workspace, workspace.graph[path])
        steps.append(Step(change, verdict.trust.r_eff, verdict.bucket))
    return steps, verdict


def _best_change(workspace: Workspace, verdict: Verdict) -> Change | None:
    artifact, used = verdict.artifact, changes.fields_in_use(workspace)
    renewals = changes.renewals(workspace, verdict)
    for change in renewals + (changes.phase_moves(workspace, artifact) if "phase" in used else []):
        with workspace.trial():
            changes.apply(workspace, change)
            if judge(workspace, workspace.graph[artifact.path]).bucket == "EXPLOIT":
                return change
    cure = changes.cure_for_limit(workspace, verdict)
    if cure or renewals:
        return cure or renewals[0]
    counts_packs = used & {"evidence_count", "link_count"} and not artifact.is_evidence
    return changes.adding_evidence(artifact) if counts_packs and verdict.facts["evidence_count"] < 5 else None


def _up_to_last_gain(start: Verdict, steps: list[Step]) -> list[Step]:
    rank, r_eff, keep = _RANKS[start.bucket], start.trust.r_eff, 0
    for count, step in enumerate(steps, 1):
        if _RANKS[step.bucket] > rank or step.r_eff > r_eff:
            rank, r_eff, keep = max(rank, _RANKS[step.bucket]), max(r_eff, step.r_eff), count
    return steps[:keep]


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
        if verdict.facts["r_eff"] < best:
            why += f" {limit_sentence(workspace, verdict.artifact)}"
        elif best < 1:
            why += f" Under fpf.cl_penalties, no evidence scores more than {exact(best)}."
    return f"No evidence would take it to EXPLOIT: {why}"
