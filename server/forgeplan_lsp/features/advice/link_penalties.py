"""Finds the link whose penalty keeps an artifact below EXPLOIT, however good its evidence is."""

import shlex
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from forgeplan_lsp.engine.formatting import exact
from forgeplan_lsp.engine.rules.verdict import bucket_at
from forgeplan_lsp.engine.score.trust import Own, Scorer, Trust
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import DEPENDENCY_PENALTIES
from forgeplan_lsp.engine.workspace import Workspace

_LINKS_CONSIDERED = 12  # ten penalties already take any score to 0


class PenaltyLink(NamedTuple):
    """A dependency with a link penalty."""

    source: Artifact
    relation: str
    target: Artifact
    replacement: str  # a relation that keeps the dependency and has no penalty

    @property
    def problem(self) -> str:
        penalty = exact(DEPENDENCY_PENALTIES[self.relation])
        return f"The {self.relation} link from {self.source.id} to {self.target.id} subtracts {penalty}."

    @property
    def fix(self) -> str:
        ids = shlex.join([self.source.handle, self.target.handle])
        return (
            f"Use {self.replacement}, which keeps the dependency and has no penalty: "
            f"`forgeplan-lsp link {ids} --relation {self.replacement} --replace`."
        )

    @property
    def advice(self) -> str:
        return f"{self.problem} {self.fix}"


class BestCase(Scorer):
    """Scores a workspace as if every artifact had the best possible evidence."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.graph, workspace.pack_score)
        self._workspace = workspace

    def own(self, path: str) -> Own:
        own = super().own(path)
        return own._replace(limit=own.limit._replace(score=self._workspace.best_pack_score))

    def blocking_links(self, artifact: Artifact) -> list[PenaltyLink]:
        return find_blocking_links(self._workspace, artifact, self.trust(artifact.path))


def find_blocking_links(workspace: Workspace, artifact: Artifact, trust: Trust) -> list[PenaltyLink]:
    """Return the links whose penalties alone keep this score below EXPLOIT, nearest first."""
    best = workspace.best_pack_score
    if trust.limit.score < best or trust.r_eff >= best:
        return []
    if bucket_at(workspace, artifact, trust.r_eff) == "EXPLOIT":
        return []
    if bucket_at(workspace, artifact, best) != "EXPLOIT":
        return []
    return find_penalty_links(workspace, artifact, trust)


def find_penalty_links(workspace: Workspace, artifact: Artifact, trust: Trust) -> list[PenaltyLink]:
    """Return the links with a penalty on the path that limits this score, nearest first."""
    return list(islice(_penalty_links(workspace, artifact, trust), _LINKS_CONSIDERED))


def find_link_to_change(workspace: Workspace, links: list[PenaltyLink]) -> PenaltyLink:
    """Prefer a link to an artifact in EXPLOIT. Changing it also raises the artifacts in between."""
    for link in links:
        if bucket_at(workspace, link.target, workspace.scorer.trust(link.target.path).r_eff) == "EXPLOIT":
            return link
    return links[0]


def warn_about_penalties(before: Workspace, after: Workspace, artifacts: Iterable[Artifact]) -> Iterator[str]:
    """Warn about the first of these artifacts whose best possible score an edit lowers below EXPLOIT."""
    old, new = BestCase(before), BestCase(after)
    for artifact in artifacts:
        links = new.blocking_links(artifact) if artifact.is_decision and not artifact.retired else []
        if not links:
            continue
        ceiling = new.trust(artifact.path).r_eff
        if artifact.path in before.graph.artifacts and old.trust(artifact.path).r_eff <= ceiling:
            continue
        link = next((link for link in links if _is_new(before, link)), None) or find_link_to_change(
            after, links
        )
        yield (
            f"No evidence can then raise {artifact.id} to EXPLOIT, because link penalties limit its R_eff "
            f"to {exact(ceiling)}. {link.advice}"
        )
        return


def _penalty_links(workspace: Workspace, source: Artifact, trust: Trust) -> Iterator[PenaltyLink]:
    # The Forgeplan binary's `link` command does not accept depends_on.
    replacement = "refines" if workspace.uses_binary else "depends_on"
    for path, relation, penalty in trust.steps():
        target = workspace.graph[path]
        if penalty:
            yield PenaltyLink(source, relation, target, replacement)
        source = target


def _is_new(before: Workspace, link: PenaltyLink) -> bool:
    is_old_source = link.source.path in before.graph.artifacts
    return not (
        is_old_source and (link.target.path, link.relation) in before.graph.outgoing(link.source.path)
    )
