"""Plans changes of status and expiry date. Only the transitions that Forgeplan allows are accepted."""

from collections.abc import Iterator, Sequence
from datetime import date

from forgeplan_lsp.edits.drafts import subjects_of
from forgeplan_lsp.edits.frontmatter import NewLink, adding_links, removing_links, replacing_links, setting
from forgeplan_lsp.edits.links import links_to, target_name
from forgeplan_lsp.edits.proposal import Proposal
from forgeplan_lsp.edits.user_text import as_prose, checked_reason
from forgeplan_lsp.engine.checks.sections import appending
from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import SUCCESSOR_NOTE, Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.workspace import Workspace

_LINKERS_NAMED = 12


def activating(artifact: Artifact) -> Proposal:
    _require_not_retired(artifact, "activated")
    if artifact.status == "active":
        raise Refusal(f"{artifact.id} is already active.", "No change is needed.")
    advice = f"{artifact.id} is now active. Its score counts for the artifacts that depend on it."
    return Proposal(artifact.id, setting(artifact, "status", "active"), advice)


def superseding(workspace: Workspace, old: Artifact, *successors: Artifact) -> Proposal:
    _require_retirable(old, "superseded")
    if not successors:
        raise Refusal(f"No successor was given for {old.id}.", "Give one, or deprecate it instead.")
    for new in successors:
        _require_successor(old, new)
    if old.is_evidence:
        return _superseding_pack(workspace, old, successors)
    links = [
        NewLink(target_name(workspace, new), "supersedes")
        for new in successors
        if not any(link.relation == "supersedes" for link in links_to(old, new))
    ]
    change = setting(old, "status", "superseded") | adding_links(old, links)
    warnings = list(_still_linked(workspace, old, successors))
    warnings += [
        f"{new.id} is a draft, so its score does not count for other artifacts until it is activated."
        for new in successors
        if new.status == "draft"
    ]
    advice = f"{old.id} is now superseded by {listing(new.id for new in successors)}."
    return Proposal(old.id, change, advice, tuple(warnings))


def deprecating(workspace: Workspace, artifact: Artifact, reason: str) -> Proposal:
    _require_retirable(artifact, "deprecated")
    reason = checked_reason(reason)
    section = f"## Deprecation\n\nReason: {as_prose(reason)}\nDate: {workspace.now:%Y-%m-%d}\n"
    change = setting(artifact, "status", "deprecated") | appending(artifact, section)
    warnings = tuple(_still_linked(workspace, artifact))
    return Proposal(artifact.id, change, f"{artifact.id} is now deprecated.", warnings)


def renewing(workspace: Workspace, artifact: Artifact, until: date, reason: str) -> Proposal:
    _require_not_retired(artifact, "renewed")
    reason, today = checked_reason(reason), workspace.now.date()
    if until < today:
        raise Refusal(f"{until} is in the past.", f"Use {today} or a later date.")
    change = setting(artifact, "valid_until", until.isoformat())
    if artifact.status == "stale":
        change |= setting(artifact, "status", "active")
    if not change:
        raise Refusal(f"{artifact.id} is already valid until {until}.", "No change is needed.")
    change |= appending(
        artifact, f"## Renewal ({today})\n\nReason: {as_prose(reason)}\nExtended until: {until}\n"
    )
    advice = f"{artifact.id} is now valid until {until}."
    return Proposal(artifact.id, change, advice)


def _superseding_pack(workspace: Workspace, old: Artifact, successors: Sequence[Artifact]) -> Proposal:
    """Also removes links between the old and new packs, which would give the new pack an R_eff of 0."""
    notes = (f"{SUCCESSOR_NOTE} {as_prose(new.handle)} on {workspace.now:%Y-%m-%d}.\n" for new in successors)
    change = setting(old, "status", "superseded") | appending(old, f"## Supersession\n\n{''.join(notes)}")
    change |= removing_links(old, [link for new in successors for link in links_to(old, new)])
    warnings = []
    for new in successors:
        change |= replacing_links(new, links_to(new, old), _inherited_links(workspace, old, new))
        if not evidence_fields(new).complete:
            warnings.append(f"{new.id} is missing its verdict or congruence level.")
        if links_to(new, old) or links_to(old, new):
            warnings.append(
                f"This unlinks {new.id} and {old.id}: the link would give {new.id} an R_eff of 0."
            )
    verb = "counts" if len(successors) == 1 else "count"
    advice = f"{listing(new.id for new in successors)} now {verb} in place of {old.id}."
    return Proposal(old.id, change, advice, tuple(warnings))


def _inherited_links(workspace: Workspace, old: Artifact, new: Artifact) -> list[NewLink]:
    linked = workspace.graph.evidence_relations(new.path)
    subjects = (subject for subject in subjects_of(workspace, old) if subject.path not in linked)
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


def _require_retirable(artifact: Artifact, done: str) -> None:
    """A draft pack can be retired too, because it already affects scores."""
    _require_not_retired(artifact, done)
    if artifact.status == "draft" and not artifact.is_evidence:
        error = f"{artifact.id} is a draft, and only an active or stale artifact can be {done}."
        raise Refusal(error, "Activate it first, or delete its file if you do not need it.")


def _still_linked(workspace: Workspace, old: Artifact, successors: Sequence[Artifact] = ()) -> Iterator[str]:
    sources = (workspace.graph[edge.other] for edge in workspace.graph.incoming(old.path))
    names = list(
        dict.fromkeys(source.id for source in sources if not source.retired and source not in successors)
    )
    if names:
        yield f"Still linked to {old.id}: {listing(names, _LINKERS_NAMED)}."
