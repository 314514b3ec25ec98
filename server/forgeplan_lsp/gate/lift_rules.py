"""Tells the differences that add a new result from those that only make a score look better."""

from collections.abc import Iterator
from functools import cache

from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.score.trust import rests_on
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.gate.comparison import Comparison
from forgeplan_lsp.gate.differences import RESULT_FIELDS, Difference

_NO_SUCCESSOR = "The pack was removed without a replacement. Use `supersede --by` to link one."
_RESULT_EDITED = "Do not edit a recorded result. Add a new pack, and supersede this one with it."
_DEPENDENCY_GONE = "A weak dependency was removed from the score. Add evidence for it, or supersede it."
_REQUIREMENTS_LOWERED = "The requirements were lowered, but the evidence is the same."
_DATE_ONLY = "Only the expiry date changed. Use `renew` to record what was checked."


class LiftRules:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._losing_evidence = cache(self._find_losing_evidence)

    def objection(self, difference: Difference, lifted: Artifact) -> str | None:
        """Returns why the difference does not justify a lift, or None if it does."""
        earlier, later = difference.before, difference.after
        if isinstance(earlier, Config):
            return _REQUIREMENTS_LOWERED
        if not isinstance(earlier, Artifact):
            return None
        if lifted.path in self._losing_evidence(difference):
            return _NO_SUCCESSOR
        if self._drops_dependency(difference):
            return _DEPENDENCY_GONE
        if difference.aspect in RESULT_FIELDS and RESULT_FIELDS[difference.aspect](earlier) is not None:
            return _RESULT_EDITED if evidence_fields(earlier).verdict else None
        if difference.aspect == "valid_until" and isinstance(later, Artifact):
            return _DATE_ONLY if earlier.body.split() == later.body.split() else None
        return _REQUIREMENTS_LOWERED if difference.aspect in ("depth", "kind", "tags", "link-order") else None

    def is_new_result(self, difference: Difference) -> bool:
        """Whether the difference adds a result or a successor. The gate allows any fall that it causes."""
        later = difference.after
        if not isinstance(later, Artifact):
            return False
        if difference.aspect == "link-added":
            return any(_has_result(pack) for pack, _ in _linked_evidence(self._comparison.after, difference))
        if difference.aspect == "status" and later.retired:
            return (
                not self._losing_evidence(difference) if later.is_evidence else later.status == "superseded"
            )
        if difference.aspect == "valid_until":
            return True
        return difference.aspect in ("added", *RESULT_FIELDS) and later.is_evidence and _has_result(later)

    def _drops_dependency(self, difference: Difference) -> bool:
        earlier, graph = self._comparison.earlier.graph, self._comparison.after.graph
        file = earlier[difference.slot]
        if difference.link and difference.aspect == "link-removed":
            targets = (target for target in earlier.resolve(difference.link.key) if not target.is_evidence)
            return any(rests_on(file, difference.link.relation, target) for target in targets)
        if file.is_evidence or difference.aspect not in ("deleted", "status"):
            return False
        later = difference.after
        if not isinstance(later, Artifact):
            return True
        is_closed_problem = (
            later.kind == "problem" and later.retired
        )  # this is how teams mark a problem as solved
        is_abandoned = later.retired and not is_closed_problem and graph.successor(later) is None
        return later.status == "draft" or is_abandoned

    def _find_losing_evidence(self, difference: Difference) -> set[str]:
        """Returns the artifacts that lose a pack without a replacement, and all that depend on them."""
        after = self._comparison.after
        subjects = [
            subject.path
            for pack, subject in self._packs_removed(difference)
            if subject.path in after.graph.artifacts and not self._is_replaced(pack, subject.path)
        ]
        return set(self._comparison.dependents_of(subjects))

    def _packs_removed(self, difference: Difference) -> Iterator[tuple[Artifact, Artifact]]:
        earlier, later = self._comparison.earlier, difference.after
        if difference.aspect == "link-removed":
            yield from _linked_evidence(earlier, difference)
            return
        is_retired = difference.aspect == "status" and isinstance(later, Artifact) and later.retired
        pack = earlier.graph[difference.slot]
        if pack.is_evidence and (is_retired or difference.aspect in ("deleted", "kind")):
            linked = (earlier.graph[path] for path in earlier.graph.evidence_relations(pack.path))
            yield from ((pack, subject) for subject in linked if not subject.is_evidence)

    def _is_replaced(self, pack: Artifact, subject: str) -> bool:
        after, earlier = self._comparison.after, self._comparison.earlier
        if pack.path in after.scorer.own(subject).evidence:
            fields = evidence_fields(pack)
            old, new = (
                workspace.graph.evidence_relations(subject).get(pack.path) for workspace in (earlier, after)
            )
            if new == "contradicts" or fields.verdict_through(old) == fields.verdict_through(new):
                return True  # only the direction of its link changed
        results = _results(after, subject)
        named = after.graph.successor(after.graph[pack.path]) if pack.path in after.graph.artifacts else None
        if named and named.path in results:
            return True
        return subject not in earlier.graph.artifacts or bool(results - _results(earlier, subject))


def _has_result(pack: Artifact) -> bool:
    fields = evidence_fields(pack)
    return fields.complete or fields.verdict in ("weakens", "refutes")


def _results(workspace: Workspace, subject: str) -> set[str]:
    return {path for path in workspace.scorer.own(subject).evidence if _has_result(workspace.graph[path])}


def _linked_evidence(workspace: Workspace, difference: Difference) -> Iterator[tuple[Artifact, Artifact]]:
    """Yields the pack and the artifact that the difference's link joins, in either direction."""
    if difference.link is None or difference.link.relation == "references":
        return
    source = workspace.graph[difference.slot]
    for target in workspace.graph.resolve(difference.link.key):
        if source.is_evidence != target.is_evidence:
            yield (source, target) if source.is_evidence else (target, source)
