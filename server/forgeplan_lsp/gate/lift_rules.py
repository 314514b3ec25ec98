"""Which edits bring a new result, and which can only make a score look better."""

from collections.abc import Iterator
from functools import cache

from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.score.trust import rests_on
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.gate.comparison import Comparison
from forgeplan_lsp.gate.differences import RESULT_FIELDS, Difference

_NO_SUCCESSOR = "No successor is linked in its place: name one with `supersede --by`."
_RESULT_STANDS = "A stated result stands: put a better one in a new pack, and supersede this one."
_DEPENDENCY_GONE = "A weak dependency no longer counts, and is no stronger than it was."
_BAR_LOWERED = "The bar was lowered, and the evidence is the same."
_DATE_ONLY = "Nothing else in that file changed: say what was checked, as `renew` does."


class LiftRules:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._spared = cache(self._spared_by)

    def objection(self, edit: Difference, lifted: Artifact) -> str | None:
        """Why the edit earns no lift, if it does not."""
        earlier, later = edit.before, edit.after
        if isinstance(earlier, Config):
            return _BAR_LOWERED
        if not isinstance(earlier, Artifact):
            return None
        if lifted.path in self._spared(edit):
            return _NO_SUCCESSOR
        if self._drops_dependency(edit):
            return _DEPENDENCY_GONE
        if edit.aspect in RESULT_FIELDS and RESULT_FIELDS[edit.aspect](earlier) is not None:
            return _RESULT_STANDS if evidence_fields(earlier).verdict else None
        if edit.aspect == "valid_until" and isinstance(later, Artifact):
            return _DATE_ONLY if earlier.body.split() == later.body.split() else None
        return _BAR_LOWERED if edit.aspect in ("depth", "kind", "tags", "link-order") else None

    def is_news(self, edit: Difference) -> bool:
        """It reports a result, or puts a successor in place. Any fall that follows is honest."""
        later = edit.after
        if not isinstance(later, Artifact):
            return False
        if edit.aspect == "link-added":
            return any(_has_result(pack) for pack, _ in _evidence_joined(self._comparison.after, edit))
        if edit.aspect == "status" and later.retired:
            return not self._spared(edit) if later.is_evidence else later.status == "superseded"
        if edit.aspect == "valid_until":
            return True
        return edit.aspect in ("added", *RESULT_FIELDS) and later.is_evidence and _has_result(later)

    def _drops_dependency(self, edit: Difference) -> bool:
        earlier, graph = self._comparison.earlier.graph, self._comparison.after.graph
        file = earlier[edit.slot]
        if edit.link and edit.aspect == "link-removed":
            targets = (it for it in earlier.resolve(edit.link.key) if not it.is_evidence)
            return any(rests_on(file, edit.link.relation, target) for target in targets)
        if file.is_evidence or edit.aspect not in ("deleted", "status"):
            return False
        later = edit.after
        if not isinstance(later, Artifact):
            return True
        is_closed_problem = later.kind == "problem" and later.retired  # as teams mark one that is solved
        is_abandoned = later.retired and not is_closed_problem and graph.successor(later) is None
        return later.status == "draft" or is_abandoned

    def _spared_by(self, edit: Difference) -> set[str]:
        """All that rest on an artifact from which the edit takes a pack, with none in its place."""
        after = self._comparison.after
        bereft = [
            subject.path
            for pack, subject in self._packs_taken(edit)
            if subject.path in after.graph.artifacts and not self._is_replaced(pack, subject.path)
        ]
        return set(self._comparison.resting_on(bereft))

    def _packs_taken(self, edit: Difference) -> Iterator[tuple[Artifact, Artifact]]:
        earlier, later = self._comparison.earlier, edit.after
        if edit.aspect == "link-removed":
            yield from _evidence_joined(earlier, edit)
            return
        is_retired = edit.aspect == "status" and isinstance(later, Artifact) and later.retired
        pack = earlier.graph[edit.slot]
        if pack.is_evidence and (is_retired or edit.aspect in ("deleted", "kind")):
            linked = (earlier.graph[path] for path in earlier.graph.bearing(pack.path))
            yield from ((pack, subject) for subject in linked if not subject.is_evidence)

    def _is_replaced(self, pack: Artifact, subject: str) -> bool:
        after, earlier = self._comparison.after, self._comparison.earlier
        if pack.path in after.scorer.own(subject).evidence:
            fields = evidence_fields(pack)
            old, new = (it.graph.bearing(subject).get(pack.path) for it in (earlier, after))
            if new == "contradicts" or fields.verdict_through(old) == fields.verdict_through(new):
                return True  # its link was only turned round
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


def _evidence_joined(workspace: Workspace, edit: Difference) -> Iterator[tuple[Artifact, Artifact]]:
    """The pack and its subject, if the edit's link is between such, in either direction."""
    if edit.link is None or edit.link.relation == "references":
        return
    source = workspace.graph[edit.slot]
    for target in workspace.graph.resolve(edit.link.key):
        if source.is_evidence != target.is_evidence:
            yield (source, target) if source.is_evidence else (target, source)
