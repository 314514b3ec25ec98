"""Which evidence packs state a result, and which of those results are new on the branch."""

from collections.abc import Iterator, Mapping
from functools import cache

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.vocabulary import name_key
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.citing_packs import cites
from forgeplan_lsp.features.authoring.pack_content import has_content
from forgeplan_lsp.features.gate.check_run import CheckRun
from forgeplan_lsp.features.gate.compare.comparison import Comparison
from forgeplan_lsp.features.gate.compare.differences import Difference


class PackResults:
    """Every artifact that is passed in is the branch's version."""

    def __init__(self, comparison: Comparison, commit_order: Mapping[str, int], checks: CheckRun) -> None:
        self._checks = checks
        self._base, self._branch = comparison.before, comparison.after
        self._earlier_of, self._commit_order = comparison.sides.earlier_of, commit_order
        self.states_result = cache(self._states_result)

    def is_new(self, pack: Artifact) -> bool:
        """Whether the pack states a result that the base does not have."""
        earlier = self._earlier_of.get(pack)
        was_stated = earlier is not None and (
            earlier is pack or bool(earlier.checks) or has_content(self._base, earlier)
        )
        return not was_stated and has_verdict(pack) and self.states_result(pack)

    def has_new(self, subject: Artifact) -> bool:
        """Whether a new result counts for the artifact."""
        evidence = self._branch.scorer.own(subject.path).evidence
        return any(self.is_new(self._branch.graph[path]) for path in evidence)

    def was_about(self, pack: Artifact, subject: Artifact) -> bool:
        """Whether the base's version of the pack mentions the artifact."""
        earlier = self._earlier_of.get(pack)
        if earlier is None or not self.states_result(pack):
            return False
        return _mentions(earlier, subject, self._earlier_of.get(subject, subject))

    def follow_up(self, old: Artifact) -> Artifact | None:
        """Returns the pack that supersedes `old`, if it was committed later and cites it."""
        successor = self._branch.graph.successor(old)
        if successor is None or not self.states_result(successor):
            return None
        first, second = self._earlier_of.get(old), self._earlier_of.get(successor)
        if first is None or second is None:
            return None
        return successor if self._age(first) < self._age(second) and _mentions(second, first) else None

    def _states_result(self, pack: Artifact) -> bool:
        return self._checks.confirms(pack) or has_content(self._branch, pack)

    def _age(self, pack: Artifact) -> tuple[int, int, str]:
        """The id decides within one commit, because a squash merge puts a whole branch in one."""
        return self._commit_order.get(pack.path, 0), len(name_key(pack.id)), name_key(pack.id)


def has_verdict(pack: Artifact) -> bool:
    """Whether the pack's fields are filled in. A negative result needs no congruence level."""
    return pack.is_evidence and (read_evidence_fields(pack).complete or is_negative(pack))


def is_negative(pack: Artifact) -> bool:
    return read_evidence_fields(pack).verdict in ("weakens", "refutes")


def find_linked_evidence(workspace: Workspace, difference: Difference) -> Iterator[tuple[Artifact, Artifact]]:
    """Yields the pack and the artifact that the difference's link joins, in either direction."""
    if difference.link is None or difference.link.relation == "references":
        return
    source = workspace.graph.artifacts.get(difference.slot)
    for target in workspace.graph.resolve(difference.link.key):
        if source and source.is_evidence != target.is_evidence:
            yield (source, target) if source.is_evidence else (target, source)


def _mentions(pack: Artifact, *versions: Artifact) -> bool:
    return any(cites(pack, version) for version in versions)
