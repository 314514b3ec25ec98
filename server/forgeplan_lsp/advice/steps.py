"""What an author can do to lift an artifact, each as advice and as the Change that its figures assume."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

from typing_extensions import TypedDict

from forgeplan_lsp.advice.explanations import describe_pack, displacing_link
from forgeplan_lsp.edits.evidence import adding_fields
from forgeplan_lsp.edits.frontmatter import NewLink, link_lines, removing_links, setting
from forgeplan_lsp.edits.phases import advancing
from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.rules.facts import expired_evidence
from forgeplan_lsp.engine.rules.verdict import Verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact, Link
from forgeplan_lsp.engine.syntax.change import Change, creating, editing
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.vocabulary import PHASES
from forgeplan_lsp.engine.workspace import Workspace

_BEST_RESULT = "verdict: supports\ncongruence_level: 3\nevidence_type: test\n"
_ASSUMING = "The figures assume a supporting test in the same context (CL3)."
_IMAGINED = "evidence/imagined\0"  # no file on disk can have such a name
_RENEWAL = timedelta(days=180)

StepKind = Literal[
    "add-evidence", "supersede-evidence", "complete-evidence", "refresh", "review", "unlink", "advance-phase"
]


class StepFacts(TypedDict, total=False):
    """What a program needs in order to carry a step out."""

    informs: list[str]
    assumes: dict[str, str]
    valid_until: str
    unlink: str
    to: str
    candidates: list[str]


@dataclass(frozen=True)
class Step:
    kind: StepKind
    target: Artifact
    title: str
    detail: str
    change: Callable[[], Change]  # planned on request, since most steps are never tried; may raise Refusal
    facts: StepFacts = field(default_factory=StepFacts)


Supersede = Callable[[Workspace, Artifact], Step]


def cure_for_limit(workspace: Workspace, verdict: Verdict, supersede: Supersede) -> Step | None:
    """What would raise R_eff, if anything can."""
    limit = verdict.trust.limit
    if limit.cause == "no-evidence":
        joined = displacing_link(workspace, verdict.trust)
        return _unlinking(*joined) if joined else adding_evidence(workspace, workspace.graph[limit.holder])
    if limit.evidence is None or limit.score >= workspace.best_pack_score:
        return None
    pack = workspace.graph[limit.evidence]
    if not _objection(workspace, pack):
        if not evidence_fields(pack).complete:
            return _completing(pack)
        if pack.expired(workspace.now):
            return _refreshing(workspace, pack)
    return None if pack.path == verdict.artifact.path else supersede(workspace, pack)


def renewals(workspace: Workspace, verdict: Verdict, supersede: Supersede) -> list[Step]:
    """Cures for staleness, which rules may hold against an artifact whatever its R_eff."""
    artifact, steps = verdict.artifact, []
    for pack in expired_evidence(workspace, artifact)[:1]:
        steps.append(
            supersede(workspace, pack) if _objection(workspace, pack) else _refreshing(workspace, pack)
        )
    if artifact.expired(workspace.now):
        steps.append(_refreshing(workspace, artifact))
    if artifact.status == "stale":
        steps.append(_reviewing(artifact))
    return steps


def phase_moves(workspace: Workspace, artifact: Artifact) -> list[Step]:
    if workspace.why_no_advance(artifact):
        return []
    phase = workspace.state(artifact).phase
    ahead = PHASES[PHASES.index(phase) + 1 :] if phase in PHASES else PHASES
    return [_advancing(workspace, artifact, to) for to in ahead]


def adding_evidence(workspace: Workspace, artifact: Artifact) -> Step:
    title, informs = f"Add evidence for {artifact.id}", [artifact.handle]
    detail = f"Test its main claim, and record the result in a pack that informs it. {_ASSUMING}"
    return Step(
        "add-evidence", artifact, title, detail, lambda: _best_pack(workspace, informs), {"informs": informs}
    )


def superseding(workspace: Workspace, pack: Artifact) -> Step:
    live = _live_subjects(workspace, pack)
    names = list(dict.fromkeys(other.id for other in live))
    informs = list(dict.fromkeys(other.handle for other in live))
    if objection := _objection(workspace, pack):
        title = f"Answer {pack.id}, which {objection}"
        work = "Deal with what it found"
    else:
        title = f"Replace {pack.id} ({describe_pack(workspace, pack)}) with stronger evidence"
        work = "Test the claim directly"
    detail = (
        f"{work}. Once a newer pack that informs {listing(names)} holds the result, "
        f"set the status of {pack.id} to superseded. Leave its verdict as it is. {_ASSUMING}"
    )

    def change() -> Change:
        return _best_pack(workspace, informs) | setting(pack, "status", "superseded")

    return Step("supersede-evidence", pack, title, detail, change, {"informs": informs})


def renewal_date(workspace: Workspace) -> date:
    return (workspace.now + _RENEWAL).date()


def _objection(workspace: Workspace, pack: Artifact) -> str | None:
    """What it says against its subjects, if anything, such as `refutes PRD-001`."""
    verb, subjects = evidence_fields(pack).verdict, _live_subjects(workspace, pack)
    if verb not in ("weakens", "refutes"):
        relations = workspace.graph.bearing(pack.path)
        verb, subjects = "contradicts", [it for it in subjects if relations[it.path] == "contradicts"]
        if not subjects:
            return None
    return f"{verb} {listing(dict.fromkeys(it.id for it in subjects), 2)}"


def _live_subjects(workspace: Workspace, pack: Artifact) -> list[Artifact]:
    linked = (workspace.graph[path] for path in sorted(workspace.graph.bearing(pack.path)))
    return [other for other in linked if not other.retired and not other.path.startswith(_IMAGINED)]


def _best_pack(workspace: Workspace, informs: list[str]) -> Change:
    links = link_lines([NewLink(target, "informs") for target in informs])
    text = f"---\nid: the new pack\nstatus: draft\nlinks:\n{links}---\n{_BEST_RESULT}"
    return creating(f"{_IMAGINED}{len(workspace.files)}.md", text)


def _unlinking(source: Artifact, link: Link, target: Artifact) -> Step:
    title = f"Remove the {link.relation} link from {source.id} to {target.id}"
    detail = (
        "Forgeplan scores linked packs by one another, and not by their results. Name it in the body instead."
    )
    links = [each for each in source.links if each.key in target.names]
    return Step(
        "unlink", source, title, detail, lambda: removing_links(source, links), {"unlink": target.handle}
    )


def _completing(pack: Artifact) -> Step:
    fields = evidence_fields(pack)
    assumes = {} if fields.verdict else {"verdict": "supports"}
    if fields.stated_level is None:
        assumes["congruence_level"] = "3"
    lines = [f"{key}: {value}" for key, value in assumes.items()]
    title = f"Fill in {pack.id}'s {' and '.join(assumes)}"
    detail = (
        f"State what the result really was. The figures assume {' and '.join(f'`{it}`' for it in lines)}."
    )

    def change() -> Change:
        return editing(pack, adding_fields(pack, lines))

    return Step("complete-evidence", pack, title, detail, change, {"assumes": assumes})


def _refreshing(workspace: Workspace, artifact: Artifact) -> Step:
    until = renewal_date(workspace).isoformat()
    work = "Repeat it" if artifact.is_evidence else "Review it"
    title = f"Refresh {artifact.id}, which has expired"
    detail = f"{work}, and if it still holds, move its valid_until on, say to {until}."
    return Step(
        "refresh",
        artifact,
        title,
        detail,
        lambda: setting(artifact, "valid_until", until),
        {"valid_until": until},
    )


def _reviewing(artifact: Artifact) -> Step:
    title, detail = (
        f"Review {artifact.id}, which is stale",
        "If it still holds, set its status back to active.",
    )
    return Step("review", artifact, title, detail, lambda: setting(artifact, "status", "active"))


def _advancing(workspace: Workspace, artifact: Artifact, to: str) -> Step:
    title, detail = (
        f"Advance {artifact.id} to {to}",
        "Do so once the work is there: your rules look at the phase.",
    )
    return Step(
        "advance-phase", artifact, title, detail, lambda: advancing(workspace, artifact, to), {"to": to}
    )
