"""The operation next."""

from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.changes import Change
from forgeplan_lsp.engine.explain import lead, pack_standing
from forgeplan_lsp.engine.jobs import Job
from forgeplan_lsp.engine.lift import Plan, plan, survey
from forgeplan_lsp.engine.verdict import judge
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.parameters import Json, require_rules


def for_artifact(workspace: Workspace, artifact: Artifact) -> Json:
    require_rules(workspace)
    verdict = judge(workspace, artifact)
    retired = Plan([], f"{lead(workspace, artifact)} It has no verdict to lift.")
    steps, obstacle = retired if artifact.retired else plan(workspace, verdict)
    done = f"{artifact.id} is at EXPLOIT: build on it."
    if artifact.is_evidence:
        done = pack_standing(workspace, artifact)
    return {
        "artifact_id": artifact.id,
        "summary": lead(workspace, artifact),
        "r_eff": verdict.trust.r_eff,
        "bucket": None if artifact.retired else verdict.bucket,
        "reaches_exploit": obstacle is None,
        "steps": [_described(step.change) | {"r_eff": step.r_eff, "bucket": step.bucket} for step in steps],
        "obstacle": obstacle,
        "_next_action": _instruction(steps[0].change) if steps else obstacle or done,
    }


def for_workspace(workspace: Workspace) -> Job[Json]:
    require_rules(workspace)
    best = yield from survey(workspace)
    changes = [
        _described(change)
        | {
            "lifts": len(lifted),
            "lifted": [{"id": it.id, "from": before, "to": after} for it, before, after in lifted],
        }
        for change, lifted in best
    ]
    nothing = "No single change would lift an artifact into a higher bucket."
    return {"changes": changes, "_next_action": _instruction(best[0].change) if best else nothing}


def _described(change: Change) -> Json:
    target = {"target": change.target.id, "path": change.target.path}
    return {"kind": change.kind, **target, "title": change.title, "detail": change.detail, **change.facts}


def _instruction(change: Change) -> str:
    return f"{change.title}. {change.detail}"
