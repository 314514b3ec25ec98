"""Renders the pages of the report."""

import json
from collections.abc import Iterable
from importlib.resources import files
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from forgeplan_lsp.engine.formatting import exact, plural
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.requirements.coverage import count_requirements, describe_counts
from forgeplan_lsp.engine.rules.bucket_names import name_bucket
from forgeplan_lsp.engine.rules.policies import find_violations
from forgeplan_lsp.engine.rules.verdict import find_shown_verdict
from forgeplan_lsp.engine.score.trust import Trust
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.verification.failures import open_failure
from forgeplan_lsp.engine.vocabulary import BUCKET_MEANINGS
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.dependents import find_direct_dependents
from forgeplan_lsp.features.advice.explanations import (
    describe_pack,
    describe_verdict,
    explain_level,
    explain_limit_unless_obvious,
    find_limiting_path,
    list_omissions,
)
from forgeplan_lsp.features.report.attention import DAYS_AHEAD, build_attention
from forgeplan_lsp.features.report.body import render_body
from forgeplan_lsp.features.report.changes import Changes
from forgeplan_lsp.features.report.charts import build_bucket_chart, build_score_chart
from forgeplan_lsp.features.report.comments import without_comments
from forgeplan_lsp.features.report.figures import Figures, counted_results
from forgeplan_lsp.features.report.loading.addresses import Addresses
from forgeplan_lsp.features.report.loading.past import Past

_ASSETS = ("report.css", "report.js")
_LONGEST_CHAIN = 8


class Site(NamedTuple):
    files: dict[str, bytes]  # by name
    cut_short: list[str]  # the paths of the artifacts in which an unclosed comment hides text


def render_site(
    workspace: Workspace,
    addresses: Addresses,
    figures: Figures,
    past: Past,
    since: str | None,
    changes: Changes | None,
) -> Job[Site]:
    today = workspace.now.date()
    templates = _templates(workspace, figures, addresses)
    pages = {
        "index.html": templates.get_template("index.html").render(
            figures=figures,
            chart=build_bucket_chart(past.trend, today),
            counts=past.trend.counts,
            has_history=not past.missing,
            attention=(yield from build_attention(workspace)),
            days_ahead=DAYS_AHEAD,
            since=since,
            changes=changes,
        )
    }
    template = templates.get_template("artifact.html")
    words, cut_short = {}, []
    for artifact in workspace.artifacts():
        yield
        body = render_body(artifact, addresses)
        words[artifact.path] = _distinct_words([*map(without_comments, artifact.tags), body.text])
        if body.is_cut_short:
            cut_short.append(artifact.path)
        # A pack's page shows its own result, which the history of its R_eff would contradict.
        events = [] if artifact.is_evidence else past.trend.events.get(artifact, [])
        pages[addresses.pages[artifact.path]] = template.render(
            body=body,
            events=events,
            chart=build_score_chart(events, today) if events else None,
            **_facts(workspace, artifact),
        )
    # This is a script, because a page opened from disk cannot load JSON.
    pages["words.js"] = f"window.wordsByPath = {json.dumps(words)};\n"
    assets = {name: (files(__package__) / "assets" / name).read_bytes() for name in _ASSETS}
    encoded = {name: page.encode(errors="replace") for name, page in pages.items()}
    return Site(encoded | assets | addresses.images, cut_short)


def _templates(workspace: Workspace, figures: Figures, addresses: Addresses) -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_hide_comments,
    )
    templates.filters.update(
        address=addresses.address,
        with_links=lambda text, own_path="": addresses.with_links(without_comments(text), own_path),
        exact=exact,
        plural=plural,
    )
    templates.globals.update(
        project=_project_name(workspace),
        today=workspace.now.date(),
        warning=workspace.unreadable_warning,
        rows=figures.rows,
        meanings=BUCKET_MEANINGS,
        name_bucket=lambda rating: name_bucket(rating.bucket, rating.r_eff, workspace.config.fpf),
        pack_result=lambda pack: _pack_result(workspace, pack),
        pack_score=workspace.pack_score,
    )
    return templates


def _hide_comments(value: object) -> object:
    """Every value that a template prints passes through here."""
    return without_comments(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _distinct_words(texts: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(" ".join(texts).lower().split()))


def _pack_result(workspace: Workspace, pack: Artifact) -> str:
    if open_failure(pack, workspace.now):
        return "failed"
    return "expired" if pack.expired(workspace.now) else read_evidence_fields(pack).verdict or "no result"


def _project_name(workspace: Workspace) -> str:
    """The folder's name is not used, because two clones must give the same report."""
    return workspace.config.root.get("project_name").scalar


def _chain(workspace: Workspace, trust: Trust) -> list[tuple[Artifact, str]]:
    """Returns the artifacts that lead to the limit of a score, each with the link that leads to it."""
    steps, labels = list(trust.steps()), []
    for step in steps[:_LONGEST_CHAIN]:
        labels.append(f"its {step.relation} link subtracts {exact(step.cost) if step.cost else 'nothing'}")
    if len(steps) > _LONGEST_CHAIN:
        skipped = steps[_LONGEST_CHAIN - 1 :]
        total = exact(round(sum(step.cost for step in skipped), 9))
        labels[-1] = f"{len(skipped)} more links subtract {total} in total"
    members = [workspace.graph[path] for path in find_limiting_path(trust, _LONGEST_CHAIN)]
    return list(zip(members, [*labels, "its weakest evidence"], strict=False))


def _facts(workspace: Workspace, artifact: Artifact) -> dict[str, Any]:
    graph, verdict = workspace.graph, find_shown_verdict(workspace, artifact)
    limit, relations = (
        explain_limit_unless_obvious(workspace, artifact),
        graph.evidence_relations(artifact.path),
    )
    if artifact.is_evidence:
        verdict = None  # the page shows the pack's own result
    packs = {} if artifact.is_evidence else counted_results(workspace, artifact)
    return {
        "artifact": artifact,
        "message": describe_verdict(workspace, verdict) if verdict else "",
        "limit": limit,
        "chain": _chain(workspace, verdict.trust) if verdict and limit else [],
        "result": describe_pack(workspace, artifact) if artifact.is_evidence else "",
        "level": explain_level(artifact) if artifact.is_evidence else "",
        "evidence": [(pack, describe_pack(workspace, pack, relations[pack.path])) for pack in packs],
        "requirements": describe_counts(count_requirements(workspace, artifact)),
        "omissions": list_omissions(workspace, artifact),
        "dependencies": [graph[step.path] for step in workspace.scorer.own(artifact.path).dependencies],
        "dependents": [graph[path] for path in find_direct_dependents(graph, artifact)],
        "successor": graph.successor(artifact),
        "violations": find_violations(workspace, artifact).values(),
    }
