"""What coming expiries will do to a verdict."""

from datetime import datetime, timedelta
from typing import NamedTuple

from forgeplan_lsp.engine.rules.verdict import Verdict, judge
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace

_DATES_TRIED = 20


class Forecast(NamedTuple):
    pack: Artifact  # what expires
    moment: datetime
    bucket: str | None


def forecast(workspace: Workspace, verdict: Verdict) -> Forecast | None:
    """The first coming expiry that changes the bucket."""
    for moment, path in sorted(_coming_expiries(workspace, verdict.artifact).items())[:_DATES_TRIED]:
        bucket = judge(workspace.at(moment + timedelta(microseconds=1)), verdict.artifact).bucket
        if bucket != verdict.bucket:
            return Forecast(workspace.graph[path], moment, bucket)
    return None


def _coming_expiries(workspace: Workspace, artifact: Artifact) -> dict[datetime, str]:
    reached, packs, pending = {artifact.path}, {artifact.path}, [artifact.path]
    while pending:
        own = workspace.scorer.own(pending.pop())
        packs.update(own.evidence)
        fresh = {step.path for step in own.dependencies} - reached
        reached |= fresh
        pending += fresh
    packs |= {path for path in reached if workspace.graph[path].is_evidence}
    dated = ((workspace.graph[path].valid_until, path) for path in sorted(packs, reverse=True))
    # The year 9999 is a way to write "never", and has no moment after it.
    return {
        moment: path for moment, path in dated if moment and moment >= workspace.now and moment.year < 9999
    }
