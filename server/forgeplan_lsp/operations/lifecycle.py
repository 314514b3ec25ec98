"""The operations review, activate, supersede, deprecate and renew."""

from datetime import date
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from forgeplan_lsp.advice.readiness import blockers, doubts
from forgeplan_lsp.disk.snapshot import Snapshot
from forgeplan_lsp.edits import lifecycle
from forgeplan_lsp.edits.proposal import Proposal
from forgeplan_lsp.engine.formatting import listing, quote
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.operations.editing import EditParameters, editing_operation
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import Argument, ArtifactParameters, find
from forgeplan_lsp.operations.today import as_of_today

_FINAL = "This is final: a retired artifact cannot be activated again."


class ActivateParameters(EditParameters, ArtifactParameters):
    force: bool = Field(False, description="Activate it even if review finds blockers.")


class SupersedeParameters(EditParameters, ArtifactParameters):
    by: Annotated[str | list[str], Argument("NEW")] = Field(
        description="The successor's id, slug or path. There may be several."
    )


class DeprecateParameters(EditParameters, ArtifactParameters):
    reason: Annotated[str, Argument("TEXT")] = Field(description="Why. It is added to the artifact's body.")


class RenewParameters(DeprecateParameters):
    until: Annotated[str, Argument("DATE")] = Field(description="The new valid_until, as YYYY-MM-DD.")


class Review(TypedDict):
    id: str
    can_activate: bool
    blockers: list[str]
    warnings: list[str]
    _next_action: str


def _review(snapshot: Snapshot, wanted: ArtifactParameters) -> Review:
    workspace = snapshot.workspace
    artifact = find(workspace, wanted.id)
    found = [blocker.message for blocker in blockers(workspace, artifact)]
    advice = "Deal with the blockers, then review it again." if found else f"Activate {artifact.id}."
    if artifact.retired:
        found, advice = [f"It is {artifact.status}, which is final."], "Write a new artifact instead."
    elif artifact.status == "active":
        advice = f"{artifact.id} is active already."
    warnings = list(doubts(workspace, artifact))
    return {
        "id": artifact.id,
        "can_activate": not found,
        "blockers": found,
        "warnings": warnings,
        "_next_action": advice,
    }


def _activate(snapshot: Snapshot, wanted: ActivateParameters) -> Proposal:
    workspace = snapshot.workspace
    artifact = find(workspace, wanted.id)
    proposal, found = lifecycle.activating(artifact), blockers(workspace, artifact)
    if found and not wanted.force:
        error = f"{artifact.id} is not ready. {' '.join(blocker.message for blocker in found)}"
        raise Refusal(error, "Deal with that or, if you are sure, force it.")
    forced = [f"Forced past: {listing((blocker.name for blocker in found), 20)}."] if found else []
    proposal = proposal._replace(warnings=(*forced, *doubts(workspace, artifact)))
    if not found:
        return proposal
    caution = f"{artifact.id} does not pass review. {' '.join(blocker.message for blocker in found)}"
    return proposal._replace(title=f"Activate {artifact.id} anyway", caution=caution)


def _supersede(snapshot: Snapshot, wanted: SupersedeParameters) -> Proposal:
    workspace = as_of_today(snapshot.workspace)
    old, names = find(workspace, wanted.id), [wanted.by] if isinstance(wanted.by, str) else wanted.by
    successors = dict.fromkeys(find(workspace, name) for name in names)
    title = f"Supersede {old.id} by {listing(new.id for new in successors)}"
    return lifecycle.superseding(workspace, old, *successors)._replace(title=title, caution=_FINAL)


def _deprecate(snapshot: Snapshot, wanted: DeprecateParameters) -> Proposal:
    workspace = as_of_today(snapshot.workspace)
    return lifecycle.deprecating(workspace, find(workspace, wanted.id), wanted.reason)._replace(
        caution=_FINAL
    )


def _renew(snapshot: Snapshot, wanted: RenewParameters) -> Proposal:
    try:
        until = date.fromisoformat(wanted.until.strip())
    except ValueError:
        raise Refusal(f"{quote(wanted.until)} is not a date.", "Write it as YYYY-MM-DD.") from None
    workspace = as_of_today(snapshot.workspace)
    proposal = lifecycle.renewing(workspace, find(workspace, wanted.id), until, wanted.reason)
    return proposal._replace(title=f"Renew {proposal.id} until {until}")


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="review",
        summary="show what keeps an artifact from being activated",
        guidance="Find what blocks an artifact's activation, and what should be known first. Call it before "
        "activate.",
        parameters=ArtifactParameters,
        result=Review,
        run=_review,
    ),
    editing_operation(
        name="activate",
        summary="put a draft or stale artifact in force",
        guidance="Make a draft or stale artifact active, if review passes. What links to it then rests on "
        "it.",
        parameters=ActivateParameters,
        plan=_activate,
    ),
    editing_operation(
        name="supersede",
        summary="retire an artifact in favour of its successor",
        guidance="Retire an artifact in favour of a successor. For a weak pack, do so only once the newer "
        "pack "
        "really answers it; the newer one is linked in its place, and no verdict is edited.",
        parameters=SupersedeParameters,
        plan=_supersede,
    ),
    editing_operation(
        name="deprecate",
        summary="retire an artifact that has no successor",
        guidance="Retire an artifact that has no successor, and record why. This is final.",
        parameters=DeprecateParameters,
        plan=_deprecate,
    ),
    editing_operation(
        name="renew",
        summary="move an artifact's expiry on",
        guidance="Move valid_until on, and record why; a stale artifact becomes active. "
        "Call it only after you have seen that the artifact still holds.",
        parameters=RenewParameters,
        plan=_renew,
    ),
)
