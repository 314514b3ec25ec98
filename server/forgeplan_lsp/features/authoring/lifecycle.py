"""Plans changes of status and expiry date: those that Forgeplan allows, and rejecting a draft."""

from collections.abc import Iterator, Sequence
from datetime import date

from forgeplan_lsp.engine.content.sections import plan_append
from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import SUCCESSOR_NOTE, Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.frontmatter_edits import (
    NewLink,
    plan_add_links,
    plan_remove_links,
    plan_replace_links,
    plan_set_field,
)
from forgeplan_lsp.engine.syntax.user_text import escape_as_prose, validate_reason
from forgeplan_lsp.engine.verification.failures import open_failure
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.links import find_links_to, target_name
from forgeplan_lsp.features.authoring.new.drafts import find_subjects

_LINKERS_NAMED = 12


def plan_activate(artifact: Artifact) -> Proposal:
    _require_not_retired(artifact, "activated")
    if artifact.status == "active":
        raise Refusal(f"{artifact.id} is already active.", "No change is needed.")
    return Proposal(artifact.id, plan_set_field(artifact, "status", "active"), f"Activated {artifact.id}.")


def plan_supersede(workspace: Workspace, old: Artifact, *successors: Artifact) -> Proposal:
    _require_not_retired(old, "superseded")
    if old.status == "draft" and not old.is_evidence:  # a draft pack already affects scores
        error = f"{old.id} is a draft, and only an active or stale artifact can be superseded."
        raise Refusal(error, "Activate it first, or deprecate it to record that it was rejected.")
    if not successors:
        raise Refusal(f"No successor was given for {old.id}.", "Give one, or deprecate it instead.")
    for new in successors:
        _require_successor(old, new)
    if old.is_evidence:
        return _plan_supersede_pack(workspace, old, successors)
    links = []
    for new in successors:
        if not any(link.relation == "supersedes" for link in find_links_to(old, new)):
            links.append(NewLink(target_name(workspace, new), "supersedes"))
    change = plan_set_field(old, "status", "superseded") | plan_add_links(old, links)
    warnings = list(_warn_if_still_linked(workspace, old, successors))
    warnings += [
        f"{new.id} is a draft, so its score does not count for other artifacts until it is activated."
        for new in successors
        if new.status == "draft"
    ]
    return Proposal(old.id, change, _describe_supersession(old, successors), tuple(warnings))


def plan_deprecate(workspace: Workspace, artifact: Artifact, reason: str) -> Proposal:
    _require_not_retired(artifact, "deprecated")
    reason = escape_as_prose(validate_reason(reason))
    section = f"## Deprecation\n\nReason: {reason}\nDate: {workspace.now:%Y-%m-%d}\n"
    outcome = f"Deprecated {artifact.id}."
    if artifact.status == "draft" and not artifact.is_evidence:
        section += "Rejected as a draft.\n"
        outcome = f"Deprecated {artifact.id} as a rejected draft."
    change = plan_set_field(artifact, "status", "deprecated") | plan_append(artifact, section)
    return Proposal(artifact.id, change, outcome, tuple(_warn_if_still_linked(workspace, artifact)))


def plan_renew(workspace: Workspace, artifact: Artifact, until: date, reason: str) -> Proposal:
    _require_not_retired(artifact, "renewed")
    if artifact.checks and (failure := open_failure(artifact, workspace.now)):
        raise Refusal(
            f"{artifact.id} cannot be renewed, because its checks failed on {failure.day}.",
            f"Make them pass, then record the pass with `forgeplan-lsp verify {artifact.id} --record`.",
        )
    reason, today = validate_reason(reason), workspace.now.date()
    if until < today:
        raise Refusal(f"{until} is in the past.", f"Use {today} or a later date.")
    current = artifact.valid_until.date() if artifact.valid_until else None
    if current and until < current:
        error = f"{artifact.id} is valid until {current}, so {until} would shorten its validity."
        raise Refusal(error, "Use a later date. To shorten it, edit valid_until in the file.")
    change = plan_set_field(artifact, "valid_until", until.isoformat())
    if artifact.status == "stale":
        change |= plan_set_field(artifact, "status", "active")
    if not change:
        raise Refusal(f"{artifact.id} is already valid until {until}.", "No change is needed.")
    label = "Extended until" if current and until > current else "Expires on"
    change |= plan_append(
        artifact, f"## Renewal ({today})\n\nReason: {escape_as_prose(reason)}\n{label}: {until}\n"
    )
    warnings = () if current else (f"{artifact.id} had no expiry date. It becomes stale after {until}.",)
    return Proposal(artifact.id, change, f"Renewed {artifact.id} until {until}.", warnings)


def _describe_supersession(old: Artifact, successors: Sequence[Artifact]) -> str:
    return f"Superseded {old.id} by {listing(new.id for new in successors)}."


def _plan_supersede_pack(workspace: Workspace, old: Artifact, successors: Sequence[Artifact]) -> Proposal:
    """Also removes links between the old and new packs, which would give the new pack an R_eff of 0."""
    notes = (
        f"{SUCCESSOR_NOTE} {escape_as_prose(new.handle)} on {workspace.now:%Y-%m-%d}.\n" for new in successors
    )
    change = plan_set_field(old, "status", "superseded") | plan_append(
        old, f"## Supersession\n\n{''.join(notes)}"
    )
    change |= plan_remove_links(old, [link for new in successors for link in find_links_to(old, new)])
    warnings = []
    for new in successors:
        change |= plan_replace_links(new, find_links_to(new, old), _inherited_links(workspace, old, new))
        if not read_evidence_fields(new).complete:
            warnings.append(f"{new.id} is missing its verdict or congruence level.")
        if find_links_to(new, old) or find_links_to(old, new):
            warnings.append(
                f"This unlinks {new.id} and {old.id}: the link would give {new.id} an R_eff of 0."
            )
    return Proposal(old.id, change, _describe_supersession(old, successors), tuple(warnings))


def _inherited_links(workspace: Workspace, old: Artifact, new: Artifact) -> list[NewLink]:
    linked = workspace.graph.evidence_relations(new.path)
    subjects = (subject for subject in find_subjects(workspace, old) if subject.path not in linked)
    names = dict.fromkeys(target_name(workspace, subject, must_be_unique=False) for subject in subjects)
    return [NewLink(name, "informs") for name in names]


def _require_successor(old: Artifact, new: Artifact) -> None:
    if old.path == new.path:
        raise Refusal(f"{old.id} cannot supersede itself.", "Choose another successor.")
    if new.retired:
        raise Refusal(
            f"{new.id} is {new.status}, so it cannot be a successor.",
            "Choose an artifact that is not retired.",
        )
    if old.is_evidence != new.is_evidence:
        raise Refusal(
            "An evidence pack and another kind of artifact cannot supersede each other.",
            "Choose a successor of the same kind.",
        )


def _require_not_retired(artifact: Artifact, done: str) -> None:
    if artifact.retired:
        error = f"{artifact.id} is {artifact.status}, which is final: it cannot be {done}."
        raise Refusal(error, "Write a new artifact instead.")


def _warn_if_still_linked(
    workspace: Workspace, old: Artifact, successors: Sequence[Artifact] = ()
) -> Iterator[str]:
    sources = (workspace.graph[edge.other] for edge in workspace.graph.incoming(old.path))
    names = list(
        dict.fromkeys(source.id for source in sources if not source.retired and source not in successors)
    )
    if names:
        yield f"Still linked to {old.id}: {listing(names, _LINKERS_NAMED)}."
