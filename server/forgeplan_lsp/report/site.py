"""Renders the pages of the report."""

import json
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from forgeplan_lsp.advice.dependents import direct_dependents
from forgeplan_lsp.advice.explanations import (
    describe_pack,
    level_meaning,
    limit_note,
    limiting_path,
    omissions,
    verdict_message,
)
from forgeplan_lsp.disk.snapshot import Snapshot
from forgeplan_lsp.engine.formatting import exact, plural
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.policies import violations_of
from forgeplan_lsp.engine.rules.verdict import shown_verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import BUCKET_MEANINGS
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.report.attention import DAYS_AHEAD, attention
from forgeplan_lsp.report.body import Bodies
from forgeplan_lsp.report.changes import Changes
from forgeplan_lsp.report.charts import bucket_chart, score_chart
from forgeplan_lsp.report.figures import Figures, counted_results
from forgeplan_lsp.report.page_names import page_names
from forgeplan_lsp.report.past import Past

_ASSETS = ("report.css", "report.js")
_LONGEST_CHAIN = 8


def site(
    snapshot: Snapshot, figures: Figures, past: Past, since: str | None, changes: Changes | None
) -> Job[dict[str, bytes]]:
    """Returns the content of every file, by name."""
    workspace, today = snapshot.workspace, snapshot.workspace.now.date()
    names = page_names(workspace)
    bodies = Bodies(snapshot, names)
    templates = _templates(snapshot, figures, bodies)
    pages = {
        "index.html": templates.get_template("index.html").render(
            figures=figures,
            chart=bucket_chart(past.trend, today),
            counts=past.trend.counts,
            has_history=not past.missing,
            attention=(yield from attention(workspace)),
            days_ahead=DAYS_AHEAD,
            since=since,
            changes=changes,
        )
    }
    template = templates.get_template("artifact.html")
    for artifact in workspace.artifacts():
        yield
        events = past.trend.events.get(artifact, [])
        pages[names[artifact.path]] = template.render(
            body=bodies.render(artifact),
            events=events,
            chart=score_chart(events, today) if events else None,
            **_facts(workspace, artifact),
        )
    pages["words.js"] = _search_index(workspace)
    assets = {name: (files(__package__) / "assets" / name).read_bytes() for name in _ASSETS}
    return {name: page.encode(errors="replace") for name, page in pages.items()} | assets | bodies.images


def _templates(snapshot: Snapshot, figures: Figures, bodies: Bodies) -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(address=bodies.address, with_links=bodies.with_links, exact=exact, plural=plural)
    templates.globals.update(
        project=_project_name(snapshot.workspace),
        today=snapshot.workspace.now.date(),
        warning=snapshot.workspace.unreadable_warning,
        rows=figures.rows,
        meanings=BUCKET_MEANINGS,
    )
    return templates


def _search_index(workspace: Workspace) -> str:
    """Returns a script with each decision's words. A page opened from disk cannot load JSON."""
    words = {
        artifact.path: " ".join(dict.fromkeys(" ".join([*artifact.tags, artifact.body]).lower().split()))
        for artifact in workspace.artifacts()
        if artifact.is_decision
    }
    return f"window.wordsByPath = {json.dumps(words)};\n"


def _project_name(workspace: Workspace) -> str:
    """The folder's name is not used, because two clones must give the same report."""
    return workspace.config.root.get("project_name").scalar


def _facts(workspace: Workspace, artifact: Artifact) -> dict[str, Any]:
    graph, verdict = workspace.graph, shown_verdict(workspace, artifact)
    limit, relations = limit_note(workspace, artifact), graph.evidence_relations(artifact.path)
    chain = limiting_path(verdict.trust, _LONGEST_CHAIN) if verdict and limit else []
    packs = {} if artifact.is_evidence else counted_results(workspace, artifact)
    return {
        "artifact": artifact,
        "message": verdict_message(workspace, verdict) if verdict else "",
        "limit": limit,
        "chain": [graph[path] for path in chain],
        "is_chain_cut": verdict is not None and verdict.trust.length > _LONGEST_CHAIN,
        "result": describe_pack(workspace, artifact) if artifact.is_evidence else "",
        "level": level_meaning(artifact) if artifact.is_evidence else "",
        "evidence": [(pack, describe_pack(workspace, pack, relations[pack.path])) for pack in packs],
        "omissions": omissions(workspace, artifact),
        "dependencies": [graph[step.path] for step in workspace.scorer.own(artifact.path).dependencies],
        "dependents": [graph[path] for path in direct_dependents(graph, artifact)],
        "successor": graph.successor(artifact),
        "violations": violations_of(workspace, artifact).values(),
    }
