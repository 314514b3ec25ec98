"""Predicts how future expiry dates will change the verdicts."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from forgeplan_lsp.engine.moves import Move, rate
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.verdict import Verdict, bucket_at, judge_pausably
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace

JUST_AFTER = timedelta(microseconds=1)
_MAX_DATES_TRIED = 20


class Forecast(NamedTuple):
    pack: Artifact  # the artifact that expires
    moment: datetime
    bucket: str | None
    r_eff: float


class ExpiryDay(NamedTuple):
    day: date  # the last day on which the expiring artifacts are valid
    expiring: list[Artifact]
    moves: list[Move]


def forecast_expiries(workspace: Workspace, verdict: Verdict) -> Job[Forecast | None]:
    """Return the first future expiry that changes the artifact's bucket."""
    artifact = verdict.artifact
    if verdict.trust.r_eff == 0 or _is_unaffected_by_expiry(workspace, verdict):
        near = (artifact.path, verdict.trust.limit.evidence, *workspace.scorer.own(artifact.path).evidence)
        expiries = _by_moment(workspace.graph[path] for path in dict.fromkeys(near) if path)
    else:
        expiries = find_expiries_affecting(workspace, artifact)
    moments = sorted(moment for moment in expiries if moment >= workspace.now)[:_MAX_DATES_TRIED]
    trial = workspace.fork() if moments else workspace
    for moment in moments:
        trial.set_time(moment + JUST_AFTER)
        yield
        if _is_unaffected_by_expiry(trial, verdict):
            continue
        later = yield from judge_pausably(trial, artifact)
        if later.bucket != verdict.bucket:
            return Forecast(expiries[moment][0], moment, later.bucket, later.trust.r_eff)
    return None


def list_expiry_events(today: Workspace, last_day: date) -> Job[list[ExpiryDay]]:
    workspace, found = today.fork(), []  # a fork, because its clock is moved forward
    by_day: defaultdict[date, list[tuple[datetime, Artifact]]] = defaultdict(list)
    current = (artifact for artifact in workspace.expiring() if not artifact.retired)
    for moment, artifacts in _by_moment(current).items():
        if workspace.now <= moment and moment.date() <= last_day:
            by_day[moment.date()] += [(moment, artifact) for artifact in artifacts]
    ratings = {}
    for artifact in workspace.artifacts() if by_day else ():
        yield
        ratings[artifact.path] = rate(workspace, artifact)
    for day, expiring in sorted(by_day.items()):
        moves = []
        for path in sorted(workspace.set_time(max(moment for moment, _ in expiring) + JUST_AFTER)):
            yield
            move = Move(workspace.graph[path], ratings[path], rate(workspace, workspace.graph[path]))
            ratings[path] = move.after
            if move.before != move.after and not move.artifact.retired:
                moves.append(move)
        found.append(ExpiryDay(day, [artifact for _, artifact in expiring], moves))
    return found


def find_expiries_affecting(workspace: Workspace, artifact: Artifact) -> dict[datetime, list[Artifact]]:
    """Return the expiry dates of the artifact and of every pack that its score depends on."""
    reached = workspace.scorer.reached_from(artifact.path)
    packs = {artifact.path}.union(*(workspace.scorer.own(path).evidence for path in reached))
    packs |= {path for path in reached if workspace.graph[path].is_evidence}
    return _by_moment(workspace.graph[path] for path in sorted(packs))


def _is_unaffected_by_expiry(workspace: Workspace, verdict: Verdict) -> bool:
    """Whether no expiry can change the bucket.

    A low R_eff stays between 0 and the score of expired evidence, so it is enough to test both ends.
    """
    expired = workspace.config.fpf.decay.expired_score
    if verdict.trust.r_eff > expired:
        return False
    return all(bucket_at(workspace, verdict.artifact, r_eff) == verdict.bucket for r_eff in (0, expired))


def _by_moment(artifacts: Iterable[Artifact]) -> dict[datetime, list[Artifact]]:
    dated = defaultdict(list)
    for artifact in artifacts:
        # The year 9999 means "never", and a later moment would overflow.
        if artifact.valid_until and artifact.valid_until.year < date.max.year:
            dated[artifact.valid_until].append(artifact)
    return dated
