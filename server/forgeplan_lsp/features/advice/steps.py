"""Steps that can raise an artifact's score. Each has advice and the Change used to predict its effect."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.requirements.coverage import compute_coverage
from forgeplan_lsp.engine.rules.conditions import OPEN_REQUIREMENTS
from forgeplan_lsp.engine.rules.facts import ArtifactFacts, find_expired_evidence
from forgeplan_lsp.engine.rules.verdict import Verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact, Link
from forgeplan_lsp.engine.syntax.change import Change, plan_create, plan_edit
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.frontmatter_edits import (
    NewLink,
    format_link_lines,
    plan_remove_links,
    plan_set_field,
)
from forgeplan_lsp.engine.verification.declared import only_say_files_exist
from forgeplan_lsp.engine.verification.failures import open_failure
from forgeplan_lsp.engine.vocabulary import PHASES
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.answers import (
    explain_shortcoming,
    find_cited_weak_packs,
    find_packs_on_same_subject,
    find_unfinished_follow_up,
)
from forgeplan_lsp.features.advice.explanations import describe_pack, find_displacing_link
from forgeplan_lsp.features.advice.link_penalties import PenaltyLink, find_blocking_links, find_link_to_change
from forgeplan_lsp.features.authoring import lifecycle
from forgeplan_lsp.features.authoring.citing_packs import CitingPack
from forgeplan_lsp.features.authoring.links import plan_relink
from forgeplan_lsp.features.authoring.pack_content import has_content
from forgeplan_lsp.features.authoring.pack_fields import plan_add_fields
from forgeplan_lsp.features.phase.advance import plan_advance
from forgeplan_lsp.features.verify.packs import is_supporting
from forgeplan_lsp.features.verify.recording import plan_assumed_pass

_BEST_RESULT = "verdict: supports\ncongruence_level: 3\nevidence_type: test\n"
_ASSUMING = "The predicted scores assume a supporting test in the same context (CL3)."
_HYPOTHETICAL_PATH = "evidence/imagined\0"  # no file on disk can have such a name
RENEWAL_REASON = "Checked again and still valid."
_RENEWAL = timedelta(days=180)

StepKind = Literal[
    "add-evidence",
    "supersede-evidence",
    "complete-evidence",
    "refresh",
    "verify",
    "review",
    "unlink",
    "change-link",
    "advance-phase",
]


class StepFacts(TypedDict, total=False):
    """The data that a program needs to perform a step."""

    informs: list[str]
    requirements: list[str]
    assumes: dict[str, str]
    valid_until: str
    unlink: str
    link: str
    relation: str
    to: str
    candidates: list[str]
    shortcomings: dict[str, str]
    cited_by: list[CitingPack]
    by: str


@dataclass(frozen=True)
class Step:
    kind: StepKind
    target: Artifact
    title: str
    detail: str
    change: Callable[[], Change]  # lazy, because most steps are never tried; may raise Refusal
    facts: StepFacts = field(default_factory=StepFacts)
    retires: Artifact | None = None  # the pack that the predicted change supersedes
    short_title: str = ""  # without the reason, for a place that already gives it

    @property
    def assumes_support(self) -> bool:
        """Whether the prediction assumes the result of a test that is not recorded yet."""
        if self.kind == "supersede-evidence":
            return "by" not in self.facts
        return self.kind == "add-evidence" or "verdict" in self.facts.get("assumes", {})


StepForPack = Callable[[Workspace, Artifact], Step]


def choose_step_for_limit(workspace: Workspace, verdict: Verdict, for_pack: StepForPack) -> Step | None:
    """Return the step that would raise R_eff, or None if there is none."""
    limit = verdict.trust.limit
    if limit.cause == "no-evidence":
        joined = find_displacing_link(workspace, verdict.trust)
        return (
            _make_unlink_step(*joined)
            if joined
            else make_evidence_step(workspace, workspace.graph[limit.holder])
        )
    if limit.evidence is None or limit.score >= workspace.best_pack_score:
        links = find_blocking_links(workspace, verdict.artifact, verdict.trust)
        return _make_change_link_step(workspace, find_link_to_change(workspace, links)) if links else None
    step = for_pack(workspace, workspace.graph[limit.evidence])
    return None if _retires(step, verdict.artifact) else step


def choose_step_for_pack(workspace: Workspace, pack: Artifact) -> Step:
    """Return the step for a weak or expired pack. It depends only on the pack, so every view agrees."""
    if _is_worth_verifying(workspace, pack):
        return _make_verify_step(workspace, pack)
    if not _describe_negative_result(workspace, pack):
        if not read_evidence_fields(pack).complete:
            return choose_follow_up_step(workspace, pack) or _make_complete_step(workspace, pack)
        has_failed = pack.checks and open_failure(pack, workspace.now)
        if pack.expired(workspace.now) and not has_failed and _is_strong_as_support(workspace, pack):
            return _make_renew_step(workspace, pack)
    return _make_supersede_step(workspace, pack)


def choose_follow_up_step(workspace: Workspace, pack: Artifact) -> Step | None:
    """Return the step that is left before this pack replaces a weak pack that it cites."""
    steps = (choose_step_for_pack(workspace, old) for old in find_cited_weak_packs(workspace, pack))
    return next((step for step in steps if step.target is pack or step.facts.get("by") == pack.handle), None)


def completion_title(pack: Artifact) -> str:
    has_result = read_evidence_fields(pack).complete
    return f"Describe the test in {pack.id}" if has_result else f"Fill in the result of {pack.id}"


def list_renewal_steps(workspace: Workspace, verdict: Verdict, for_pack: StepForPack) -> list[Step]:
    """Return the steps that make an artifact no longer stale. Rules can test staleness as well as R_eff."""
    artifact = verdict.artifact
    steps = [for_pack(workspace, pack) for pack in find_expired_evidence(workspace, artifact)[:1]]
    if artifact.expired(workspace.now):
        own = for_pack(workspace, artifact) if artifact.is_evidence else _make_renew_step(workspace, artifact)
        steps += [] if _retires(own, artifact) else [own]
    if artifact.status == "stale":
        steps.append(_make_recheck_step(artifact))
    return steps


def list_phase_steps(workspace: Workspace, artifact: Artifact) -> list[Step]:
    if workspace.why_no_advance(artifact):
        return []
    phase = workspace.state(artifact).phase
    ahead = PHASES[PHASES.index(phase) + 1 :] if phase in PHASES else PHASES
    return [_make_advance_step(workspace, artifact, to) for to in ahead]


def make_evidence_step(workspace: Workspace, artifact: Artifact) -> Step:
    title, informs = f"Add evidence for {artifact.id}", [artifact.handle]
    detail = f"Test its main claim and record the result in an evidence pack linked to it. {_ASSUMING}"
    return Step(
        "add-evidence",
        artifact,
        title,
        detail,
        lambda: _plan_best_pack(workspace, informs),
        {"informs": informs},
    )


def list_requirement_steps(workspace: Workspace, artifact: Artifact) -> list[Step]:
    """Return the step that leaves no requirement open, if a rule counts them."""
    ids = list_open_requirements(workspace, artifact)
    if not ids:
        return []
    title, informs = f"Add evidence for {listing(ids, 4)} of {artifact.id}", [artifact.handle]
    detail = (
        "Your rules count open requirements. "
        f"Test each one, and name it in an evidence pack linked to {artifact.id}. {_ASSUMING}"
    )

    def change() -> Change:
        return _plan_best_pack(workspace, informs, "\n\n".join(ids))

    return [Step("add-evidence", artifact, title, detail, change, {"informs": informs, "requirements": ids})]


def list_open_requirements(workspace: Workspace, artifact: Artifact) -> list[str]:
    """Return their ids, or nothing if no rule counts them."""
    if OPEN_REQUIREMENTS not in workspace.config.fields_in_use:
        return []
    return [each.requirement.id for each in compute_coverage(workspace, artifact) if each.state == "open"]


def choose_renewal_date(workspace: Workspace) -> date:
    return (workspace.now + _RENEWAL).date()


def _retires(step: Step, artifact: Artifact) -> bool:
    return step.retires is not None and step.retires.path == artifact.path


def _is_worth_verifying(workspace: Workspace, pack: Artifact) -> bool:
    """Whether recording a pass of the pack's checks would give its subjects strong evidence."""
    fields = read_evidence_fields(pack)
    if not (pack.checks and fields.complete) or any(check.error for check in pack.checks):
        return False
    is_renewable = open_failure(pack, workspace.now) is not None or not only_say_files_exist(pack.checks)
    is_lapsed_support = (
        pack.expired(workspace.now) and is_renewable and not _describe_negative_result(workspace, pack)
    )
    return (is_lapsed_support or fields.verdict == "refutes") and _is_strong_as_support(workspace, pack)


def _is_strong_as_support(workspace: Workspace, pack: Artifact) -> bool:
    """Whether an unexpired supporting pack of this level and type lets its subjects reach EXPLOIT."""
    thresholds = (
        sum(ArtifactFacts({"depth": subject.depth}, workspace.config.fpf).threshold("exploit_reff"))
        for subject in _list_current_subjects(workspace, pack) or [pack]
    )
    return workspace.score_as(pack, "supports") >= min(round(max(thresholds), 9), workspace.best_pack_score)


def _make_supersede_step(workspace: Workspace, pack: Artifact) -> Step:
    """A later pack is recommended only if the merge gate would accept it as the successor."""
    subjects = _list_current_subjects(workspace, pack)
    names = listing(dict.fromkeys(other.id for other in subjects))
    informs = list(dict.fromkeys(other.handle for other in subjects))
    later = find_packs_on_same_subject(workspace, pack)
    if accepted := next((other for other in later if not explain_shortcoming(workspace, other, pack)), None):
        return _make_supersede_by_step(workspace, pack, accepted, informs)
    if follow_up := find_unfinished_follow_up(workspace, pack):
        return _make_complete_step(workspace, follow_up, replaces=pack)
    title = short_title = f"Add follow-up evidence for {pack.id}"
    if negative_result := _describe_negative_result(workspace, pack):
        title += f", which {negative_result}"
        work = "Fix the problem that it found, then test again"
    else:
        title += f" ({describe_pack(workspace, pack)})"
        work = "It is too weak, so test the claim directly"
    detail = (
        f"{work}. Record the result in a new pack that informs {names} and mentions {pack.id}. "
        f"Then supersede {pack.id} with the new pack. Do not edit the old result. {_ASSUMING}"
    )

    def change() -> Change:
        return _plan_best_pack(workspace, informs) | plan_set_field(pack, "status", "superseded")

    return Step("supersede-evidence", pack, title, detail, change, {"informs": informs}, pack, short_title)


def _make_supersede_by_step(
    workspace: Workspace, pack: Artifact, successor: Artifact, informs: list[str]
) -> Step:
    title = f"Supersede {pack.id} by {successor.id}"
    detail = (
        f"{successor.id} is a newer, stronger pack that cites {pack.id}. "
        f"Check that all the findings of {pack.id} are closed, then supersede it. "
        "Otherwise add follow-up evidence."
    )

    def change() -> Change:
        return lifecycle.plan_supersede(workspace, pack, successor).change

    return Step(
        "supersede-evidence", pack, title, detail, change, {"informs": informs, "by": successor.handle}, pack
    )


def _describe_negative_result(workspace: Workspace, pack: Artifact) -> str | None:
    """Describe the pack's negative result, such as `refutes PRD-001`. Return None if it is not negative."""
    verb, subjects = read_evidence_fields(pack).verdict, _list_current_subjects(workspace, pack)
    if verb not in ("weakens", "refutes"):
        relations = workspace.graph.evidence_relations(pack.path)
        verb, subjects = (
            "contradicts",
            [subject for subject in subjects if relations[subject.path] == "contradicts"],
        )
        if not subjects:
            return None
    return f"{verb} {listing(dict.fromkeys(subject.id for subject in subjects), 2)}"


def _list_current_subjects(workspace: Workspace, pack: Artifact) -> list[Artifact]:
    linked = (workspace.graph[path] for path in sorted(workspace.graph.evidence_relations(pack.path)))
    return [other for other in linked if not other.retired and not other.path.startswith(_HYPOTHETICAL_PATH)]


def _plan_best_pack(workspace: Workspace, informs: list[str], body: str = "") -> Change:
    links = format_link_lines([NewLink(target, "informs") for target in informs])
    text = f"---\nid: the new pack\nstatus: draft\nlinks:\n{links}---\n{_BEST_RESULT}\n{body}"
    return plan_create(f"{_HYPOTHETICAL_PATH}{len(workspace.files)}.md", text)


def _make_unlink_step(source: Artifact, link: Link, target: Artifact) -> Step:
    title = f"Remove the link from {source.id} to {target.id}"
    detail = (
        f"Because of this {link.relation} link, each pack is scored from the other, not from its result. "
        "Mention the other pack in the body instead."
    )
    links = [each for each in source.links if each.key in target.names]
    return Step(
        "unlink", source, title, detail, lambda: plan_remove_links(source, links), {"unlink": target.handle}
    )


def _make_change_link_step(workspace: Workspace, link: PenaltyLink) -> Step:
    source, relation, target, replacement = link
    title = f"Change the {relation} link from {source.id} to {target.id} into {replacement}"
    detail = f"Because of link penalties, evidence alone cannot reach EXPLOIT. {link.advice}"

    def change() -> Change:
        return plan_relink(workspace, source, target, replacement).change

    return Step("change-link", source, title, detail, change, {"link": target.path, "relation": replacement})


def _make_complete_step(workspace: Workspace, pack: Artifact, replaces: Artifact | None = None) -> Step:
    fields = read_evidence_fields(pack)
    assumes = {} if fields.verdict else {"verdict": "supports"}
    if fields.stated_level is None:
        assumes["congruence_level"] = "3"
    lines = [f"{key}: {value}" for key, value in assumes.items()]
    assumed = [f"`{line}`" for line in lines]
    sentences = [f"Record the actual {' and '.join(assumes)}."] if assumes else []
    if not has_content(workspace, pack):
        sentences.append("Write what was measured and what came out.")
    if replaces:
        sentences.append(f"Then supersede {replaces.id} by {pack.id}.")
        assumed.append(f"that {replaces.id} is superseded")
    detail = f"{' '.join(sentences)} The predicted scores assume {' and '.join(assumed)}."

    def change() -> Change:
        filled = plan_edit(pack, plan_add_fields(pack, lines)) if lines else Change()
        return filled | plan_set_field(replaces, "status", "superseded") if replaces else filled

    return Step(
        "complete-evidence", pack, completion_title(pack), detail, change, {"assumes": assumes}, replaces
    )


def _describe_lapse(workspace: Workspace, artifact: Artifact) -> str:
    failure = open_failure(artifact, workspace.now)
    return f"Its checks failed on {failure.day}" if failure else "It has expired"


def _make_renew_step(workspace: Workspace, artifact: Artifact) -> Step:
    until = choose_renewal_date(workspace).isoformat()
    work = "Repeat the test" if artifact.is_evidence else "Read it again"
    title = f"Renew {artifact.id}"
    state = _describe_lapse(workspace, artifact)
    detail = f"{state}. {work}. If it is still valid, set a later valid_until, such as {until}."
    return Step(
        "refresh",
        artifact,
        title,
        detail,
        lambda: (
            lifecycle.plan_renew(workspace, artifact, choose_renewal_date(workspace), RENEWAL_REASON).change
        ),
        {"valid_until": until},
    )


def _make_verify_step(workspace: Workspace, pack: Artifact) -> Step:
    state = _describe_lapse(workspace, pack) if is_supporting(pack) else "It records a failure"
    effect = "renews it" if is_supporting(pack) else "supersedes it by a supporting pack"
    tests = "run the tests, " if any(check.test for check in pack.checks) else ""
    detail = (
        f"{state}. Fix any check that still fails, {tests}"
        f"then run `forgeplan-lsp verify {pack.handle} --record`. A pass {effect}."
    )
    retires = None if is_supporting(pack) else pack
    return Step(
        "verify",
        pack,
        f"Verify {pack.id}",
        detail,
        lambda: plan_assumed_pass(workspace, pack),
        retires=retires,
    )


def _make_recheck_step(artifact: Artifact) -> Step:
    title, detail = (
        f"Activate {artifact.id}, which is stale",
        "Read it again first. If it is still valid, write in it what you checked, then activate it.",
    )
    return Step("review", artifact, title, detail, lambda: plan_set_field(artifact, "status", "active"))


def _make_advance_step(workspace: Workspace, artifact: Artifact, to: str) -> Step:
    title, detail = (
        f"Advance {artifact.id} to {to}",
        "Your rules depend on the phase. Advance it when the work has reached this phase.",
    )
    return Step(
        "advance-phase", artifact, title, detail, lambda: plan_advance(workspace, artifact, to), {"to": to}
    )
