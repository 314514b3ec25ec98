"""The commands `review` and `activate`."""

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import listing, quote
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.features.authoring import lifecycle
from forgeplan_lsp.features.review.readiness import Obstacle, find_blockers, list_activation_warnings
from forgeplan_lsp.features.verify.loading.provenance import verify_provenance
from forgeplan_lsp.operations.editing import EditParameters, declare_editing_operation
from forgeplan_lsp.operations.formatter import Formatter, print_warnings
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import ArtifactParameters, find, parameter
from forgeplan_lsp.operations.terminal import Styled, Terminal
from forgeplan_lsp.store.disk.snapshot import Snapshot


class ActivateParameters(EditParameters, ArtifactParameters):
    force: bool = parameter("Activate it even if review finds blockers.", default=False)


class Review(TypedDict):
    id: str
    can_activate: bool
    blockers: list[str]
    warnings: list[str]
    _next_action: str


def _find_obstacles(snapshot: Snapshot, artifact: Artifact) -> tuple[list[Obstacle], list[str]]:
    """Returns the blockers and the warnings, including those about a pack's provenance fields."""
    workspace = snapshot.workspace
    found = list(find_blockers(workspace, artifact))
    warnings = list(list_activation_warnings(workspace, artifact))
    mode = workspace.config.root.get("integrity").get("evidence_provenance_gate").scalar.lower() or "warn"
    claim = None if mode == "off" else verify_provenance(snapshot.sources.top, [artifact]).get(artifact)
    if claim is None or claim.result == "pass":
        return found, warnings
    if mode not in ("warn", "block"):
        error = f"integrity.evidence_provenance_gate is {quote(mode)} in config.yaml."
        raise Refusal(error, "Set it to warn, block or off.")
    if claim.result == "unknown":  # a shallow clone may lack a real commit, so this never blocks
        return found, [*warnings, f"Its provenance fields were not verified: {claim.detail}"]
    message = f"Its provenance fields do not hold. {claim.detail}"
    if mode == "block":
        return [*found, Obstacle("provenance", message)], warnings
    return found, [*warnings, message]


def _review(snapshot: Snapshot, params: ArtifactParameters) -> Review:
    workspace = snapshot.workspace
    artifact = find(workspace, params.id)
    blocking, warnings = _find_obstacles(snapshot, artifact)
    found = [blocker.message for blocker in blocking]
    advice = "Fix the blockers, then review it again." if found else f"Activate {artifact.id}."
    if artifact.retired:
        found, advice = [f"It is {artifact.status}, which is final."], "Write a new artifact instead."
    elif artifact.status == "active":
        advice = f"{artifact.id} is already active."
    return {
        "id": artifact.id,
        "can_activate": not found,
        "blockers": found,
        "warnings": warnings,
        "_next_action": advice,
    }


def _activate(snapshot: Snapshot, params: ActivateParameters) -> Proposal:
    workspace = snapshot.workspace
    artifact = find(workspace, params.id)
    proposal = lifecycle.plan_activate(artifact)
    found, warnings = _find_obstacles(snapshot, artifact)
    if found and not params.force:
        error = f"{artifact.id} is not ready. {' '.join(blocker.message for blocker in found)}"
        raise Refusal(error, "Fix that, or activate it with the force option.")
    forced = [f"Ignored blockers: {listing((blocker.name for blocker in found), 20)}."] if found else []
    proposal = proposal._replace(warnings=(*forced, *warnings))
    if not found:
        return proposal
    caution = f"{artifact.id} does not pass review. {' '.join(blocker.message for blocker in found)}"
    return proposal._replace(title=f"Activate {artifact.id} anyway", caution=caution)


def _print_review(out: Terminal, result: Review) -> None:
    out.line(
        Styled(result["id"], "bold"),
        " passes review." if result["can_activate"] else " does not pass review.",
    )
    for blocker in result["blockers"]:
        out.line(Styled("blocker", "bold red"), ": ", blocker)
    print_warnings(out, result["warnings"])
    out.line(result["_next_action"])


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="review",
        summary="check whether an artifact is ready to be activated",
        guidance="List what blocks activation.",
        parameters=ArtifactParameters,
        result=Review,
        run=_review,
        output=Formatter(_print_review),
        uses_git=True,
    ),
    declare_editing_operation(
        name="activate",
        summary="make a draft or stale artifact active",
        guidance="Make a draft or stale artifact active. force: ignore review's blockers.",
        parameters=ActivateParameters,
        plan=_activate,
    ),
)
