"""The gate's first rule: a lift is earned only by a new result.

An edit can raise a bucket in three ways: it adds evidence, it removes something weak, or it changes how the
same evidence is rated. Added evidence must be a result for that artifact. What is removed must be replaced,
or must not have been weak. Any other edit earns nothing.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.moves import rate
from forgeplan_lsp.engine.score.trust import rests_on
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.vocabulary import ID_PREFIXES, STANDARD_ID, TYPE_PENALTIES, VERDICT_SCORES
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.new.drafts import find_subjects
from forgeplan_lsp.features.authoring.new.templates import extract_authored_text
from forgeplan_lsp.features.authoring.pack_content import HOW_TO_STATE_A_RESULT, find_written_lines
from forgeplan_lsp.features.gate.check_run import CheckRun, has_checked_claim
from forgeplan_lsp.features.gate.compare.comparison import Comparison
from forgeplan_lsp.features.gate.compare.differences import RESULT_FIELDS, Difference
from forgeplan_lsp.features.gate.rules.falls import has_only_penalties
from forgeplan_lsp.features.gate.rules.pack_results import (
    PackResults,
    find_linked_evidence,
    has_verdict,
    is_negative,
)

_EMPTY = "{} states no result. " + HOW_TO_STATE_A_RESULT
_UNRELATED = (
    "{} was not recorded as a result for {}. Remove the link, and add a new pack with a result for it."
)
_NOT_REPLACED = (
    "{} stopped counting, but no new result replaces it. Add a new pack that says what was measured "
    "and what came out, and link it to the same artifacts."
)
_KIND_CHANGED = (
    "{} is not in EXPLOIT, so its kind cannot change. "
    "Undo the edit, and create a new artifact if you need one of another kind."
)
_DEPENDENCY_GONE = (
    "{dependent} stopped depending on {weak}, which is not in EXPLOIT. Undo the edit and add evidence for "
    "{weak}. Or supersede {weak} with an active artifact, and link {dependent} to that one."
)
_SAME_EVIDENCE = "The evidence is the same, and only its rating changed. Undo the edit."


class _Objection(NamedTuple):
    advice: str
    artifacts: list[Artifact] | None = None  # if given, it applies only to these and their dependents
    is_about_record: bool = False  # only such an objection applies to a pack's own bucket


_RECORD_CHANGED = _Objection(
    "Do not change or delete a recorded result. Restore it, then supersede it with a new pack.",
    is_about_record=True,
)
_NOT_RENEWED = _Objection(
    "Nothing says what was checked again. Undo the edit, and use `renew` to record that.",
    is_about_record=True,
)


class LiftRule:
    def __init__(self, comparison: Comparison, results: PackResults, checks: CheckRun) -> None:
        self._checks = checks
        self._comparison, self._results, self._after = comparison, results, comparison.after
        self._objections = cache(self._with_reach)

    def objection(self, difference: Difference, lifted: Artifact) -> str:
        """Returns why the difference does not earn a lift of this artifact, or "" if it does."""
        for objection, reach in self._objections(difference):
            is_judged = objection.is_about_record or not lifted.is_evidence
            if is_judged and (reach is None or lifted.path in reach):
                return objection.advice
        return ""

    def lost_result(self, difference: Difference) -> str:
        """Returns the objection to an edit that hides a recorded result, even if no bucket rises.

        Otherwise one branch could hide it behind another weak result, and the next could collect the lift.
        """
        pack = difference.before
        if not isinstance(pack, Artifact) or pack.retired:
            return ""
        if difference.aspect in RESULT_FIELDS:
            is_hidden = _blanks(difference) or (is_negative(pack) and _raises(difference))
            return _RECORD_CHANGED.advice if is_hidden else ""
        if self._erases_bad_news(difference):
            return _RECORD_CHANGED.advice
        relations = self._comparison.earlier.graph.evidence_relations
        for lost, subject in self._evidence_lost(difference):
            is_against = is_negative(lost) or relations(lost.path).get(subject.path) == "contradicts"
            if is_against and not subject.retired:
                return _NOT_REPLACED.format(lost.id)
        return ""

    def prepared_lift(self, difference: Difference) -> str:
        """Returns the objection to an edit that earns nothing, but lets a later branch raise a bucket."""
        if difference.aspect == "kind":
            return _KIND_CHANGED.format(difference.name) if self._relabels_weak_decision(difference) else ""
        claims = self._new_support(difference) if self._comparison.before.graph.artifacts else ()
        empty = (pack for pack in claims if not self._results.states_result(pack))
        return next((objection.advice for pack in empty for objection in self._unless_result(pack)), "")

    def _new_support(self, difference: Difference) -> Iterator[Artifact]:
        """Yields each pack that starts to count in favor of a decision because of the difference."""
        later, earlier = difference.after, self._comparison.earlier
        pairs: list[tuple[Artifact, Artifact]] = []
        if difference.aspect == "link-added":
            pairs = [
                (pack, subject)
                for pack, subject in find_linked_evidence(self._after, difference)
                if pack in self._comparison.sides.earlier_of
                and subject.path not in earlier.graph.evidence_relations(pack.path)
            ]
        elif isinstance(later, Artifact) and later.is_evidence and _is_first_verdict(difference):
            pairs = [(later, subject) for subject in find_subjects(self._after, later)]
        for pack, subject in pairs:
            is_in_use = subject.is_decision and not subject.retired and not pack.retired
            relation = self._after.graph.evidence_relations(pack.path).get(subject.path)
            is_against = is_negative(pack) or relation == "contradicts"
            if is_in_use and has_verdict(pack) and not is_against:
                yield pack

    def _relabels_weak_decision(self, difference: Difference) -> bool:
        earlier, later, before = difference.before, difference.after, self._comparison.before
        assert isinstance(earlier, Artifact)
        assert isinstance(later, Artifact)
        matches_id = earlier.id.partition("-")[0].upper() == ID_PREFIXES.get(later.kind)
        if matches_id or not earlier.is_decision or earlier.retired:
            return False
        is_linked = any(before.graph.neighbours(earlier.path))
        return is_linked and rate(before, earlier).bucket != "EXPLOIT"

    def _with_reach(self, difference: Difference) -> list[tuple[_Objection, dict[str, int] | None]]:
        return [(objection, self._reach(objection)) for objection in self._judge(difference)]

    def _reach(self, objection: _Objection) -> dict[str, int] | None:
        if objection.artifacts is None:
            return None
        return self._comparison.dependents_of(artifact.path for artifact in objection.artifacts)

    def _judge(self, difference: Difference) -> Iterator[_Objection]:
        file, aspect = difference.file, difference.aspect
        if not isinstance(file, Artifact):
            yield _Objection(_SAME_EVIDENCE)
        elif aspect == "added":
            yield from self._unless_result(file) if file.is_evidence else ()
        elif aspect == "link-added":
            yield from self._added_link(difference)
        elif aspect in RESULT_FIELDS:
            yield from self._edited_result(difference, file)
        elif aspect in ("link-removed", "deleted") or (aspect == "status" and file.retired):
            yield from self._removal(difference)
        elif aspect in ("status", "valid_until"):
            yield from self._changed_validity(difference, file)
        elif aspect == "checked_at":
            yield from self._unless_confirmed(file) if file.checks else [_Objection(_SAME_EVIDENCE)]
        elif aspect != "text":  # a rule that reads the quality score asks for better text
            yield _Objection(_SAME_EVIDENCE)

    # Added evidence

    def _unless_result(self, pack: Artifact) -> Iterator[_Objection]:
        if not self._results.states_result(pack):
            empty = _Objection(_EMPTY.format(pack.id))
            yield from self._unless_confirmed(pack) if has_checked_claim(pack) else [empty]

    def _unless_confirmed(self, pack: Artifact) -> Iterator[_Objection]:
        if self._checks.verified(pack).result != "pass":
            yield _Objection(self._checks.why_unconfirmed(pack))

    def _added_link(self, difference: Difference) -> Iterator[_Objection]:
        for pack, subject in find_linked_evidence(self._after, difference):
            is_old = pack in self._comparison.sides.earlier_of
            if not is_old or not self._results.states_result(pack):
                yield from self._unless_result(pack)
            elif not self._is_result_for(pack, subject):
                yield _Objection(_UNRELATED.format(pack.id, subject.id))
        # A second route to a dependency can avoid the penalty of the first.
        if any(not has_only_penalties(self._after, target) for target in _targets(self._after, difference)):
            yield _Objection(_SAME_EVIDENCE)

    def _is_result_for(self, pack: Artifact, subject: Artifact) -> bool:
        """Whether a pack of the base may be linked to the artifact."""
        earlier, results = self._comparison.earlier, self._results
        was_linked = subject.path in earlier.graph.evidence_relations(pack.path)
        if was_linked or results.is_new(pack) or results.was_about(pack, subject):
            return True
        return any(results.follow_up(old) is pack for old in self._after.graph.linked_packs(subject.path))

    def _edited_result(self, difference: Difference, pack: Artifact) -> Iterator[_Objection]:
        earlier = difference.before
        assert isinstance(earlier, Artifact)
        was_blank = (
            read_evidence_fields(earlier).verdict is None or RESULT_FIELDS[difference.aspect](earlier) is None
        )
        if was_blank:
            yield from self._unless_result(pack)
        else:
            yield _RECORD_CHANGED

    def _changed_validity(self, difference: Difference, later: Artifact) -> Iterator[_Objection]:
        earlier = difference.before
        assert isinstance(earlier, Artifact)
        if difference.aspect == "valid_until" or (earlier.status, later.status) == ("stale", "active"):
            old, new = (
                Counter(find_written_lines(extract_authored_text(self._after, side)))
                for side in (earlier, later)
            )
            is_extended = not later.expired(self._after.now)
            # Removing the checks does not turn this into an ordinary renewal.
            checked = next(filter(has_checked_claim, (later, earlier)), None)
            if is_extended and checked:
                yield from self._unless_confirmed(checked)
            elif not (is_extended and new - old):
                yield _NOT_RENEWED if is_extended else _Objection(_SAME_EVIDENCE)
        elif later.status == "draft" and earlier.status == "active":
            yield from self._removal(difference)
        elif (earlier.status, later.status) != ("draft", "active") and not self._results.has_new(later):
            yield _Objection(_SAME_EVIDENCE)

    # Removed evidence and dependencies

    def _removal(self, difference: Difference) -> Iterator[_Objection]:
        if self._erases_bad_news(difference):
            yield _RECORD_CHANGED
        elif lost := list(self._evidence_lost(difference)):
            yield _Objection(_NOT_REPLACED.format(lost[0][0].id), [subject for _, subject in lost])
        if freed := list(self._dependents_freed(difference)):
            dependents = [dependent for dependent, _ in freed]
            names = listing(dict.fromkeys(dependent.id for dependent in dependents), 3)
            yield _Objection(_DEPENDENCY_GONE.format(dependent=names, weak=freed[0][1].id), dependents)

    def _erases_bad_news(self, difference: Difference) -> bool:
        """Whether a negative pack is deleted while what it is about remains, and no duplicate is left."""
        pack, before = difference.before, self._comparison.before
        if difference.aspect not in ("deleted", "kind") or not isinstance(pack, Artifact):
            return False
        if not pack.is_evidence or pack.retired or not is_negative(pack):
            return False
        subjects = [self._comparison.sides.later_of.get(subject) for subject in find_subjects(before, pack)]
        return not subjects or any(subject and not self._has_duplicate(subject, pack) for subject in subjects)

    def _has_duplicate(self, subject: Artifact, pack: Artifact) -> bool:
        evidence = self._after.scorer.own(subject.path).evidence
        return any(self._after.graph[path].body == pack.body for path in evidence)

    def _evidence_lost(self, difference: Difference) -> Iterator[tuple[Artifact, Artifact]]:
        """Yields each pack that stops counting for an artifact without a replacement, and that artifact."""
        earlier, later = self._comparison.earlier, difference.after
        pairs = list(find_linked_evidence(earlier, difference)) if difference.aspect == "link-removed" else []
        is_retired = difference.aspect == "status" and isinstance(later, Artifact) and later.retired
        if (is_retired or difference.aspect == "deleted") and earlier.graph[difference.slot].is_evidence:
            pack = earlier.graph[difference.slot]
            pairs = [(pack, subject) for subject in find_subjects(earlier, pack)]
        for pack, old_subject in pairs:
            subject = self._after.graph.artifacts.get(old_subject.path)
            if subject and not pack.retired and not self._is_replaced(pack, subject):
                yield pack, subject

    def _is_replaced(self, pack: Artifact, subject: Artifact) -> bool:
        after, evidence = self._after, self._after.scorer.own(subject.path).evidence
        if pack.path in evidence:
            fields = read_evidence_fields(pack)
            old, new = (
                workspace.graph.evidence_relations(subject.path).get(pack.path)
                for workspace in (self._comparison.earlier, after)
            )
            if new == "contradicts" or fields.verdict_through(old) == fields.verdict_through(new):
                return True  # only its link changed
        later = after.graph.artifacts.get(pack.path)
        if later is None and self._has_duplicate(subject, pack):
            return True
        follow_up = self._results.follow_up(later) if later else None
        return (follow_up is not None and follow_up.path in evidence) or self._results.has_new(subject)

    def _dependents_freed(self, difference: Difference) -> Iterator[tuple[Artifact, Artifact]]:
        """Yields each artifact that loses a weak dependency without a good reason, and that dependency."""
        earlier = self._comparison.earlier
        file = earlier.graph[difference.slot]
        if difference.link:
            targets = _targets(earlier, difference)
            yield from ((file, target) for target in targets if not self._may_unlink(file, target))
        elif not file.is_evidence and rate(earlier, file).bucket != "EXPLOIT":
            sources = (earlier.graph[edge.other] for edge in earlier.graph.incoming(file.path))
            yield from ((source, file) for source in sources if not self._may_retire(file, source))

    def _may_unlink(self, source: Artifact, target: Artifact) -> bool:
        earlier, after = self._comparison.earlier, self._after
        if source.path in earlier.scorer.reached_from(target.path):
            return True  # the link closes a cycle
        later = after.graph.artifacts.get(target.path)
        if later is None or later.retired:
            return rate(earlier, target).bucket == "EXPLOIT"
        if target.path in after.scorer.dependencies(source.path) and has_only_penalties(after, later):
            return True  # only the relation changed
        return rate(after, later).bucket == "EXPLOIT"

    def _may_retire(self, dependency: Artifact, dependent: Artifact) -> bool:
        after = self._after
        later = after.graph.artifacts.get(dependency.path)
        if dependent.path not in after.graph.artifacts:
            return True
        if dependency.path not in self._comparison.earlier.scorer.dependencies(dependent.path):
            return True
        if later is None or not later.retired:
            return False
        if _is_problem(dependency) and not self._is_refuted_and_superseded(later):
            return True  # this is how teams mark a problem as solved
        successor = after.graph.successor(later)
        if successor is None or successor.status == "draft":
            return False
        is_next_version = successor.path == dependent.path and successor.kind == dependency.kind
        return is_next_version or successor.path in after.scorer.dependencies(dependent.path)

    def _is_refuted_and_superseded(self, problem: Artifact) -> bool:
        evidence = (self._after.graph[path] for path in self._after.scorer.own(problem.path).evidence)
        is_refuted = any(read_evidence_fields(pack).verdict == "refutes" for pack in evidence)
        return is_refuted and problem.status == "superseded"


def _is_problem(artifact: Artifact) -> bool:
    """An id such as RFC-001 shows that the artifact was a decision before its kind was edited."""
    standard = STANDARD_ID.fullmatch(artifact.id)
    return artifact.kind == "problem" and (standard is None or standard[1].upper() == ID_PREFIXES["problem"])


def _is_first_verdict(difference: Difference) -> bool:
    earlier = difference.before
    if not isinstance(earlier, Artifact):
        return True
    return difference.aspect in RESULT_FIELDS and not has_verdict(earlier)


def _targets(workspace: Workspace, difference: Difference) -> list[Artifact]:
    """Returns the decisions that the difference's link makes its source depend on."""
    source, link = workspace.graph[difference.slot], difference.link
    assert link is not None
    targets = workspace.graph.resolve(link.key)
    return [target for target in targets if target.is_decision and rests_on(source, link.relation, target)]


def _field_values(difference: Difference) -> tuple[float | None, float | None]:
    """Returns the edited field's old and new value, as numbers in which higher is better."""

    def value(pack: object) -> float | None:
        assert isinstance(pack, Artifact)
        fields = read_evidence_fields(pack)
        if difference.aspect == "verdict":
            return VERDICT_SCORES.get(fields.verdict or "")
        if difference.aspect == "evidence_type":
            return -TYPE_PENALTIES.get(fields.type or "", 0.0)
        return fields.stated_level

    return value(difference.before), value(difference.after)


def _blanks(difference: Difference) -> bool:
    old, new = _field_values(difference)
    return old is not None and new is None


def _raises(difference: Difference) -> bool:
    old, new = _field_values(difference)
    return old is not None and new is not None and new > old
