"""The commands `supersede`, `deprecate` and `renew`."""

import re
from datetime import date

from forgeplan_lsp.engine.formatting import listing, quote
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.features.authoring import lifecycle
from forgeplan_lsp.features.authoring.citing_packs import format_citing_packs, list_citing_packs
from forgeplan_lsp.operations.edit_flow import as_of_today
from forgeplan_lsp.operations.editing import EditParameters, declare_editing_operation
from forgeplan_lsp.operations.operation import Operation
from forgeplan_lsp.operations.parameters import ArtifactParameters, find, parameter
from forgeplan_lsp.store.disk.snapshot import Snapshot

_FINAL = "This is final: a retired artifact cannot be activated again."
_PACKS_IN_DIALOG, _QUOTES_IN_DIALOG = 5, 2


class SupersedeParameters(EditParameters, ArtifactParameters):
    by: str | list[str] = parameter("The id, slug or path of each successor.", metavar="NEW")


class DeprecateParameters(EditParameters, ArtifactParameters):
    reason: str = parameter("The reason. It is added to the artifact's body.", metavar="TEXT")


class RenewParameters(DeprecateParameters):
    until: str = parameter("The new valid_until, as YYYY-MM-DD.", metavar="DATE")


def _supersede(snapshot: Snapshot, params: SupersedeParameters) -> Proposal:
    workspace = as_of_today(snapshot.workspace)
    old, names = find(workspace, params.id), [params.by] if isinstance(params.by, str) else params.by
    successors = dict.fromkeys(find(workspace, name) for name in names)
    title = f"Supersede {old.id} by {listing(new.id for new in successors)}"
    proposal = lifecycle.plan_supersede(workspace, old, *successors)
    citing = list_citing_packs(workspace, old, [new.handle for new in successors]) if old.is_evidence else []
    quoted = "\n".join(format_citing_packs(old.id, citing, _PACKS_IN_DIALOG, _QUOTES_IN_DIALOG))
    return proposal._replace(title=title, caution=f"{quoted}\n\n{_FINAL}".lstrip())


def _deprecate(snapshot: Snapshot, params: DeprecateParameters) -> Proposal:
    workspace = as_of_today(snapshot.workspace)
    return lifecycle.plan_deprecate(workspace, find(workspace, params.id), params.reason)._replace(
        caution=_FINAL
    )


def _read_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
            raise Refusal(f"The day {text} does not exist.", "Check the month and the day.") from None
        raise Refusal(f"{quote(text)} is not a date.", "Use YYYY-MM-DD.") from None


def _renew(snapshot: Snapshot, params: RenewParameters) -> Proposal:
    until = _read_date(params.until.strip())
    workspace = as_of_today(snapshot.workspace)
    proposal = lifecycle.plan_renew(workspace, find(workspace, params.id), until, params.reason)
    return proposal._replace(title=f"Renew {proposal.id} until {until}")


OPERATIONS: tuple[Operation, ...] = (
    declare_editing_operation(
        name="supersede",
        summary="replace an artifact with a successor",
        guidance="Retire an artifact. by: its successors, which must resolve what a weak pack found.",
        parameters=SupersedeParameters,
        plan=_supersede,
    ),
    declare_editing_operation(
        name="deprecate",
        summary="retire an artifact that has no successor, or reject a draft",
        guidance="Retire an artifact that has no successor, or reject a draft. This is final.",
        parameters=DeprecateParameters,
        plan=_deprecate,
    ),
    declare_editing_operation(
        name="renew",
        summary="set a later expiry date for an artifact",
        guidance="Extend an artifact that you have checked is still valid. until: YYYY-MM-DD.",
        parameters=RenewParameters,
        plan=_renew,
    ),
)
