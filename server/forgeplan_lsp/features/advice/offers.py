"""The actions that the editor offers, each labelled with its effect on the scores."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import clip, listing
from forgeplan_lsp.engine.moves import Effect, Preview
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.answers import (
    explain_shortcoming,
    find_successor_packs,
    find_waiting_pack,
    is_weak,
)
from forgeplan_lsp.features.advice.steps import (
    RENEWAL_REASON,
    Step,
    StepFacts,
    StepKind,
    choose_renewal_date,
    completion_title,
)
from forgeplan_lsp.features.authoring import lifecycle
from forgeplan_lsp.features.authoring.links import find_links_to, plan_relink, plan_unlink, target_name
from forgeplan_lsp.features.authoring.new.drafts import plan_evidence_draft
from forgeplan_lsp.features.phase.action import offer_phase
from forgeplan_lsp.operations.markup import Action, Call

ADD_EVIDENCE = "forgeplan.addEvidence"
CHOOSE = "forgeplan.choose"
OPEN_RESULT = "forgeplan.openResult"
RENUMBER = "forgeplan.renumber"
TAKE_STEP = "forgeplan.takeStep"
SUCCESSORS_LABELLED = 8  # computing the effect of each one is slow
_SUCCESSORS_OFFERED = 100
_FIELDS_FROM_LINKS = frozenset({"link_count", "linked_kinds", "overall"})
_FACTS_TO_TAKE_A_STEP = ("by", "unlink", "link", "relation", "to", "requirements")


def make_step_call(step: Step) -> Call:
    """Returns the call that takes a step. Its keys match a step in the result of `next`."""
    facts = {key: value for key, value in step.facts.items() if key in _FACTS_TO_TAKE_A_STEP}
    return Call(TAKE_STEP, {"kind": step.kind, "path": step.target.path, **facts})


def make_evidence_call(artifact: Artifact, *requirements: str) -> Call:
    named = {"requirement": requirements[0] if len(requirements) == 1 else list(requirements)}
    return Call(ADD_EVIDENCE, {"id": artifact.handle, **(named if requirements else {})})


def _make_supersede_call(old: Artifact, new: Artifact) -> Call:
    return Call("forgeplan.supersede", {"id": old.path, "by": new.path})


@dataclass
class Offers:
    """Builds the actions for one request. It omits any action that its operation would refuse."""

    workspace: Workspace

    def __post_init__(self) -> None:
        self.preview = Preview(self.workspace, limits.SCORED_PER_LABEL)
        self._evidence: dict[tuple[Artifact, tuple[str, ...]], list[Action]] = {}
        self._retirements: dict[Artifact, Effect] = {}

    def for_step(self, kind: StepKind, target: Artifact, facts: StepFacts) -> Iterator[Action]:
        """Yields the ways to take a step of `next`, the most likely first."""
        if kind == "add-evidence":
            yield from self.evidence(target, *facts.get("requirements", ()))
        elif kind == "supersede-evidence":
            yield from self._offer_replacement(target, facts.get("by"))
        elif kind == "complete-evidence":
            yield Action(completion_title(target), call=Call(OPEN_RESULT, {"id": target.path}))
        elif kind == "refresh":
            yield from self._offer_renewal(target, choose_renewal_date(self.workspace))
        elif kind == "verify":
            call = Call("forgeplan.verify", {"ids": [target.path], "record": True})
            yield Action(f"Verify {target.id} and record the result", call=call)
        elif kind == "review":
            yield from self.activation(target)
        elif kind == "unlink":
            yield from self._offer_unlink(target, facts["unlink"])
        elif kind == "change-link":
            yield from self._offer_link_change(target, facts["link"], facts["relation"])
        else:
            yield from offer_phase(self.workspace, target, facts["to"])

    def evidence(self, artifact: Artifact, *requirements: str) -> list[Action]:
        """Several steps lead to this action, so it is computed once."""
        if (artifact, requirements) not in self._evidence:
            self._evidence[artifact, requirements] = list(self._offer_evidence(artifact, requirements))
        return self._evidence[artifact, requirements]

    def _offer_evidence(self, artifact: Artifact, requirements: tuple[str, ...]) -> Iterator[Action]:
        call = make_evidence_call(artifact, *requirements)
        title = (
            f"Add follow-up evidence for {artifact.id}"
            if artifact.is_evidence
            else f"Add evidence for {listing(requirements, 4) or artifact.id}"
        )
        if waiting := find_waiting_pack(self.workspace, artifact, requirements):
            yield Action(f"{title}: fill in {waiting.id}, which is blank", call=call)
            return
        with suppress(Refusal):
            draft = plan_evidence_draft(self.workspace, artifact, requirements=requirements)
            effect = self.preview.effect(draft.change)
            if words := effect.in_brief():
                title += f". While blank, it {words}"
            yield Action(title, call=call)

    def activation(self, artifact: Artifact) -> Iterator[Action]:
        call = Call("forgeplan.activate", {"id": artifact.path})
        return self._offer_unless_refused(
            f"Activate {artifact.id}", call, lambda: lifecycle.plan_activate(artifact)
        )

    def possible_successors(self, old: Artifact) -> Iterator[Artifact]:
        others = (other for other in self.workspace.graph.artifacts.values() if other is not old)
        return (other for other in others if other.is_evidence == old.is_evidence and not other.retired)

    def successors(self, old: Artifact) -> list[Artifact]:
        """Returns the artifacts that can supersede `old`: likely ones first, then its kind, newest first."""
        newest_first = sorted(self.possible_successors(old), key=lambda other: other.path, reverse=True)
        by_kind = sorted(newest_first, key=lambda other: other.kind != old.kind)
        likely = find_successor_packs(self.workspace, old) if old.is_evidence else []
        return list(dict.fromkeys([*likely, *by_kind]))[:_SUCCESSORS_OFFERED]

    def successions(self, old: Artifact) -> Iterator[Action]:
        for index, new in enumerate(self.successors(old)):
            title = f"{new.id} {clip(new.title, 40)}".strip()
            if index < SUCCESSORS_LABELLED:
                is_judged = old.is_evidence and is_weak(self.workspace, old)
                missing = explain_shortcoming(self.workspace, new, old) if is_judged else None
                yield from self._offer_supersede(old, new, f"{title}, which {missing}" if missing else title)
            else:
                yield Action(title, call=_make_supersede_call(old, new))

    def _offer_replacement(self, weak: Artifact, successor: str | None) -> Iterator[Action]:
        """A step that names its successor leaves nothing to choose."""
        for pack in find_successor_packs(self.workspace, weak):
            if not successor or pack.handle == successor:
                why = explain_shortcoming(self.workspace, pack, weak) or "cites it"
                yield from self._offer_supersede(weak, pack, f"Supersede {weak.id} by {pack.id}, which {why}")
        if not successor:
            yield from self.evidence(weak)

    def _offer_supersede(self, old: Artifact, new: Artifact, title: str) -> Iterator[Action]:
        with suppress(Refusal):
            yield Action(self._predict_supersede(old, new).label(title), call=_make_supersede_call(old, new))

    def _predict_supersede(self, old: Artifact, new: Artifact) -> Effect:
        """A decision's successor only gains a link. If no rule reads links, any has the same effect."""
        if old in self._retirements:
            target_name(self.workspace, new)  # refuses a successor that a link cannot name
            return self._retirements[old]
        effect = self.preview.effect(lifecycle.plan_supersede(self.workspace, old, new).change)
        if not old.is_evidence and _FIELDS_FROM_LINKS.isdisjoint(self.workspace.config.fields_in_use):
            self._retirements[old] = effect
        return effect

    def _offer_renewal(self, artifact: Artifact, until: date) -> Iterator[Action]:
        call = Call(
            "forgeplan.renew", {"id": artifact.path, "until": until.isoformat(), "reason": RENEWAL_REASON}
        )
        title = f"Renew {artifact.id} until {until}"
        yield from self._offer_unless_refused(
            title, call, lambda: lifecycle.plan_renew(self.workspace, artifact, until, RENEWAL_REASON)
        )
        yield Action(f"Open {artifact.id}", call=Call(OPEN_RESULT, {"id": artifact.path}))

    def _offer_unlink(self, source: Artifact, name: str) -> Iterator[Action]:
        call = Call("forgeplan.unlink", {"id": source.path, "target": name})
        title = f"Remove the link from {source.id} to {name}"
        return self._offer_unless_refused(
            title, call, lambda: plan_unlink(self.workspace, source, name, None)
        )

    def _offer_link_change(self, source: Artifact, target_path: str, relation: str) -> Iterator[Action]:
        target = self.workspace.graph.artifacts.get(target_path)
        if target is None or not find_links_to(source, target):
            return
        argument = {"id": source.path, "target": target.path, "relation": relation, "replace": True}
        with suppress(Refusal):
            proposal = plan_relink(self.workspace, source, target, relation)
            if proposal.change:
                yield from self._offer_unless_refused(
                    proposal.title, Call("forgeplan.link", argument), lambda: proposal
                )

    def _offer_unless_refused(self, title: str, call: Call, plan: Callable[[], Proposal]) -> Iterator[Action]:
        with suppress(Refusal):
            yield Action(self.preview.labelled(title, plan().change), call=call)
