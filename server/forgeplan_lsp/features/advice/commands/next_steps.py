"""The command next: the steps that would raise one artifact, or the most artifacts."""

from typing import Any

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import exact, listing, plural
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.verdict import judge
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import Bucket
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.answers import explain_shortcoming, find_successor_packs
from forgeplan_lsp.features.advice.explanations import describe_lead_facts, summarize_pack
from forgeplan_lsp.features.advice.plans import Leverage, StepPlan, plan, survey_workspace
from forgeplan_lsp.features.advice.steps import Step, StepFacts, StepKind, choose_follow_up_step
from forgeplan_lsp.features.authoring.citing_packs import format_citing_packs, list_citing_packs
from forgeplan_lsp.features.review.readiness import find_blockers
from forgeplan_lsp.operations.formatter import then_warnings
from forgeplan_lsp.operations.operation import Limit, Operation, Read
from forgeplan_lsp.operations.parameters import ID, Parameters, find, parameter, require_rules
from forgeplan_lsp.operations.terminal import Styled, Terminal, style_tag
from forgeplan_lsp.store.disk.snapshot import Snapshot


class NextParameters(Parameters):
    id: str | None = parameter(
        f"{ID} Omit it to cover the whole workspace.", default=None, metavar="ID", positional=True
    )


class NextStep(StepFacts):
    kind: StepKind
    target: str
    path: str
    title: str
    detail: str


class PlannedStep(NextStep):
    r_eff: float
    bucket: Bucket | None


class ArtifactPlan(TypedDict):
    artifact_id: str
    summary: str | None
    r_eff: float
    bucket: Bucket | None
    reaches_exploit: bool
    steps: list[PlannedStep]
    obstacle: str | None
    _next_action: str


Lifted = TypedDict("Lifted", {"id": str, "from": Bucket | None, "to": Bucket})


class RankedStep(NextStep):
    lifts: int
    lifted: list[Lifted]


class WorkspacePlan(TypedDict):
    changes: list[RankedStep]
    _next_action: str


def advise_artifact(workspace: Workspace, artifact: Artifact) -> Job[ArtifactPlan]:
    require_rules(workspace)
    verdict = judge(workspace, artifact)
    if artifact.retired:
        stages, obstacle, _ = StepPlan(
            [], f"{describe_lead_facts(workspace, artifact)} It has no verdict, so there are no steps."
        )
    else:
        stages, obstacle, _ = yield from plan(workspace, verdict)
    return {
        "artifact_id": artifact.id,
        "summary": describe_lead_facts(workspace, artifact),
        "r_eff": verdict.trust.r_eff,
        "bucket": None if artifact.retired else verdict.bucket,
        "reaches_exploit": obstacle is None,
        "steps": [
            {**_described(workspace, step), "r_eff": r_eff, "bucket": bucket}
            for step, r_eff, bucket in stages
        ],
        "obstacle": obstacle,
        "_next_action": _instruction(stages[0].step)
        if stages
        else obstacle or _advice_at_exploit(workspace, artifact),
    }


def advise_workspace(workspace: Workspace) -> Job[WorkspacePlan]:
    require_rules(workspace)
    best = yield from survey_workspace(workspace)
    advice = (
        _instruction(best[0].step) if best else "No single step would raise an artifact to a higher bucket."
    )
    return {"changes": [_ranked(workspace, leverage) for leverage in best], "_next_action": advice}


def _next(snapshot: Snapshot, params: NextParameters) -> Job[ArtifactPlan | WorkspacePlan]:
    if params.id is None:
        return (yield from advise_workspace(snapshot.workspace))
    return (yield from advise_artifact(snapshot.workspace, find(snapshot.workspace, params.id)))


def _advice_at_exploit(workspace: Workspace, artifact: Artifact) -> str:
    if artifact.is_evidence:
        step = choose_follow_up_step(workspace, artifact)
        return _instruction(step) if step else summarize_pack(workspace, artifact)
    if found := find_blockers(workspace, artifact):
        names = listing((blocker.name for blocker in found), 10)
        return f"{artifact.id} is at EXPLOIT, but `review` would block it: {names}."
    if artifact.status == "draft":
        command = f"forgeplan-lsp activate {artifact.handle}"
        return (
            f"{artifact.id} is at EXPLOIT and passes review: activate it with `{command}`, and build on it."
        )
    return f"{artifact.id} is at EXPLOIT: build on it."


def _ranked(workspace: Workspace, leverage: Leverage) -> RankedStep:
    lifted: list[Lifted] = [
        {"id": artifact.id, "from": before, "to": after} for artifact, before, after in leverage.lifted
    ]
    return {**_described(workspace, leverage.step), "lifts": len(lifted), "lifted": lifted}


def _described(workspace: Workspace, step: Step) -> NextStep:
    described: NextStep = {
        "kind": step.kind,
        "target": step.target.id,
        "path": step.target.path,
        "title": step.title,
        "detail": step.detail,
        **step.facts,
    }
    if step.kind == "supersede-evidence":
        found = {
            pack.handle: explain_shortcoming(workspace, pack, step.target)
            for pack in find_successor_packs(workspace, step.target)
        }
        described["candidates"] = list(found)
        described["shortcomings"] = {name: text for name, text in found.items() if text}
        described["cited_by"] = list_citing_packs(workspace, step.target, list(found))
    return described


def _instruction(step: Step) -> str:
    return f"{step.title}. {step.detail}"


def print_plan(out: Terminal, result: Any) -> None:
    if "steps" in result:
        _print_artifact_plan(out, result)
    else:
        _print_workspace_plan(out, result)


def _print_artifact_plan(out: Terminal, result: ArtifactPlan) -> None:
    rating = f"  R_eff {exact(result['r_eff'])}"
    out.line(Styled(result["artifact_id"], "bold"), "  ", style_tag(result["bucket"] or "no verdict"), rating)
    if result["summary"] and result["steps"]:
        out.line(result["summary"])
    for number, step in enumerate(result["steps"], 1):
        out.heading(f"{number}. {step['title']}")
        _print_detail(out, step)
        out.line(f"   Then: R_eff {exact(step['r_eff'])}, ", style_tag(step["bucket"] or "no verdict"))
    if result["obstacle"] or not result["steps"]:
        out.line()
        out.line(result["obstacle"] or result["_next_action"])


def _print_workspace_plan(out: Terminal, result: WorkspacePlan) -> None:
    out.line(
        "The steps that would raise the most artifacts:" if result["changes"] else result["_next_action"]
    )
    for number, step in enumerate(result["changes"], 1):
        out.heading(f"{number}. {step['title']}")
        _print_detail(out, step)
        out.line(
            f"   Raises {plural(step['lifts'], 'artifact')}: ",
            listing(f"{row['id']} to {row['to']}" for row in step["lifted"]),
        )


def _print_detail(out: Terminal, step: NextStep) -> None:
    out.line("   ", step["detail"])
    for line in format_citing_packs(step["target"], step.get("cited_by", [])):
        out.line("   ", line)
    if candidates := step.get("candidates"):
        command = f"forgeplan-lsp supersede {step['target']} --by {candidates[0]} --dry-run"
        out.line(
            f"   Newer supporting packs: {listing(candidates)}. If one of them replaces it, run `{command}`"
        )
    for name, shortcoming in step.get("shortcomings", {}).items():
        out.line(f"   {name} {shortcoming}.")


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="next",
        summary="show the steps to EXPLOIT, or the steps that would raise the most artifacts",
        guidance="List the steps that take an artifact to EXPLOIT. Without id: the best steps overall.",
        parameters=NextParameters,
        result=ArtifactPlan | WorkspacePlan,
        output=then_warnings(print_plan),
        run=_next,
        agent_limits=tuple(
            Limit(f"{steps}.{path}", most)
            for steps in ("steps", "changes")
            for path, most in (("cited_by", 10), ("cited_by.quotes", 3))
        ),
    ),
)
