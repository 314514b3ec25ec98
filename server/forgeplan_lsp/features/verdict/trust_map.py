"""The evidence and dependencies of one artifact, as nodes and edges."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from typing_extensions import TypedDict

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.requirements.coverage import count_requirements, describe_counts
from forgeplan_lsp.engine.rules.verdict import judge
from forgeplan_lsp.engine.score.graph import walk
from forgeplan_lsp.engine.score.trust import Trust
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.phase_state import PhaseEntry
from forgeplan_lsp.engine.vocabulary import PHASES
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import (
    describe_lead_facts,
    describe_pack,
    describe_verdict,
    explain_limit,
    list_omissions,
)
from forgeplan_lsp.features.advice.forecast import Forecast, forecast_expiries
from forgeplan_lsp.features.verdict.side_bar import SideBarRow, build_row

_CHAIN_SHOWN = 40
_NEIGHBOURS_SHOWN = 200


Role = Literal["subject", "evidence", "dependency"]


class MapNode(SideBarRow):
    role: Role
    score: float | None
    note: str | None
    counted: bool
    limiting: bool


MapEdge = TypedDict(
    "MapEdge", {"from": str, "to": str, "relation": str, "cost": float, "counted": bool, "limiting": bool}
)


class WrittenLink(TypedDict):
    target: str
    relation: str


class BrokenLink(WrittenLink):
    line: int


class ComingExpiry(TypedDict):
    date: str
    expires: str
    bucket: str | None
    r_eff: float


class Dependent(SideBarRow):
    through: str | None  # the id of the dependency that leads to the pack. None if the pack is its evidence
    limiting: bool  # whether the pack sets its R_eff


class TrustMap(TypedDict):
    subject: str
    message: str | None
    summary: str | None
    limit: str
    requirements: str  # such as "1 checked, 3 open". Empty if it has none
    warning: str | None
    nodes: list[MapNode]
    edges: list[MapEdge]
    links: list[WrittenLink]
    broken_links: list[BrokenLink]
    phases: list[str]
    history: list[PhaseEntry]
    coming: ComingExpiry | None
    dependents: list[Dependent]  # only for a pack
    dependent_count: int


def build_trust_map(workspace: Workspace, subject: Artifact, uri_of: Callable[[str], str]) -> Job[TrustMap]:
    verdict = judge(workspace, subject)
    coming = None if subject.retired else (yield from forecast_expiries(workspace, verdict))
    builder = _MapBuilder(workspace, subject, uri_of)
    builder.add_limiting_path(verdict.trust)  # first, because the first version of a node is kept
    builder.add_neighbours()
    routes = (yield from _dependents_of_pack(workspace, subject)) if subject.is_evidence else {}
    dependents = []
    for artifact, through in islice(routes.items(), _NEIGHBOURS_SHOWN):
        yield from workspace.scorer.scoring(artifact.path)
        trust = workspace.scorer.trust(artifact.path)
        dependent: Dependent = {
            **build_row(workspace, artifact, uri_of(artifact.path)),
            "through": through,
            "limiting": trust.limit.evidence == subject.path and trust.limit.score < 1,
        }
        dependents.append(dependent)
    return {
        "subject": uri_of(subject.path),
        "message": describe_verdict(workspace, verdict) if verdict.winner and not subject.retired else None,
        "summary": describe_lead_facts(workspace, subject),
        "limit": explain_limit(workspace, subject),
        "requirements": describe_counts(count_requirements(workspace, subject)),
        "warning": workspace.unreadable_warning,
        "nodes": list(builder.nodes.values()),
        "edges": list(builder.edges.values()),
        "links": [{"target": link.target, "relation": link.relation} for link in subject.links],
        "broken_links": list(islice(_broken_links(workspace, subject), _NEIGHBOURS_SHOWN)),
        "phases": list(PHASES),
        "history": list(workspace.state(subject).history),
        "coming": _expiry_json(coming) if coming else None,
        "dependents": dependents,
        "dependent_count": len(routes),
    }


def _dependents_of_pack(workspace: Workspace, pack: Artifact) -> Job[dict[Artifact, str | None]]:
    """Maps each artifact whose score includes the pack to the dependency in between. Nearest first."""
    graph, scorer = workspace.graph, workspace.scorer

    def find_dependents(path: str) -> list[str]:
        sources = (edge.other for edge in graph.incoming(path))
        return [source for source in sources if source != pack.path and path in scorer.dependencies(source)]

    subjects = [path for path in graph.neighbours(pack.path) if pack.path in scorer.own(path).evidence]
    routes = {}
    for path, through in walk(subjects, find_dependents):
        yield
        if not graph[path].retired:
            routes[graph[path]] = graph[through].id if through else None
    return routes


def _expiry_json(found: Forecast) -> ComingExpiry:
    return {
        "date": f"{found.moment:%Y-%m-%d}",
        "expires": found.pack.id,
        "bucket": found.bucket,
        "r_eff": found.r_eff,
    }


def _broken_links(workspace: Workspace, subject: Artifact) -> Iterator[BrokenLink]:
    for link, outcome, _ in workspace.graph.judged_links(subject):
        if outcome == "broken":
            line = subject.text.line_of(link.span.start) + 1
            yield {"target": link.target, "relation": link.relation, "line": line}


@dataclass
class _MapBuilder:
    workspace: Workspace
    subject: Artifact
    uri_of: Callable[[str], str]
    nodes: dict[str, MapNode] = field(default_factory=dict)
    edges: dict[tuple[str, str], MapEdge] = field(default_factory=dict)

    def add_limiting_path(self, trust: Trust) -> None:
        limit, source, limiting = trust.limit, self.subject.path, trust.r_eff < 1
        self._add_node(source, None, limiting, None)
        for step in islice(trust.steps(), _CHAIN_SHOWN):
            self._connect(source, *step, limiting=limiting)
            source = step.path
        if trust.length > _CHAIN_SHOWN:
            self._connect(
                source, limit.holder, f"{trust.length - _CHAIN_SHOWN} more links", limiting=limiting
            )
        if limit.cause == "evidence" and limit.evidence:
            relation = self.workspace.graph.evidence_relations(limit.holder)[limit.evidence]
            self._connect(limit.holder, limit.evidence, relation, limiting=limiting)

    def add_neighbours(self) -> None:
        workspace, source = self.workspace, self.subject.path
        own, relations = workspace.scorer.own(source), workspace.graph.evidence_relations(source)
        for step in own.dependencies[:_NEIGHBOURS_SHOWN]:
            self._connect(source, *step)
        for pack in own.evidence[:_NEIGHBOURS_SHOWN]:
            self._connect(source, pack, relations[pack])
        for other, relation, why in list_omissions(workspace, self.subject)[:_NEIGHBOURS_SHOWN]:
            self._connect(source, other.path, relation, omitted=why)

    def _connect(
        self,
        source: str,
        path: str,
        relation: str,
        cost: float = 0.0,
        *,
        limiting: bool = False,
        omitted: str | None = None,
    ) -> None:
        if path not in self.nodes:
            self._add_node(path, relation, limiting, omitted)
        edge: MapEdge = {
            "from": self.uri_of(source),
            "to": self.uri_of(path),
            "relation": relation,
            "cost": cost,
            "counted": not omitted,
            "limiting": limiting,
        }
        self.edges.setdefault((source, path), edge)

    def _add_node(self, path: str, relation: str | None, limiting: bool, omitted: str | None) -> None:
        workspace, artifact = self.workspace, self.workspace.graph[path]
        score, note = None, None
        if omitted:
            note = f"not counted: {omitted}"
        elif artifact.is_evidence:
            score, note = (
                workspace.pack_score(artifact, relation),
                describe_pack(workspace, artifact, relation),
            )
        self.nodes[path] = {
            **build_row(workspace, artifact, self.uri_of(path)),
            "role": self._role(artifact),
            "score": score,
            "note": note,
            "counted": not omitted,
            "limiting": limiting,
        }

    def _role(self, artifact: Artifact) -> Role:
        if artifact.path == self.subject.path:
            return "subject"
        return "evidence" if artifact.is_evidence else "dependency"
