"""The history of every artifact's rating, in one pass. Each commit costs only what it affects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from heapq import heappop, heappush
from typing import NamedTuple

from forgeplan_lsp.engine.moves import Rating, rate
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.vocabulary import Bucket
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.forecast import JUST_AFTER
from forgeplan_lsp.features.gate.counterparts import match_counterparts
from forgeplan_lsp.features.history.timeline import Commit


class TrendEvent(NamedTuple):
    """An artifact got a new rating or status."""

    day: date
    rating: Rating
    status: str
    cause: str


@dataclass
class Trend:
    counts: dict[date, Counter[Bucket | None]] = field(default_factory=dict)  # decisions at the day's end
    events: dict[Artifact, list[TrendEvent]] = field(
        default_factory=lambda: defaultdict(list)
    )  # newest first


class _State(NamedTuple):
    rating: Rating
    status: str
    is_counted: bool


def build_trend(current: Workspace, head: Workspace, commits: Iterable[Commit]) -> Job[Trend]:
    """Undoes the uncommitted changes, and then the commits. Pass the commits newest first."""
    walk = _Walk(current.fork())
    yield from walk.rate(None)
    walk.undo({path: head.files.get(path) for path in sorted({*current.files, *head.files})})
    pending = "Not committed by this date"
    for commit in commits:
        if pending and commit.moment.date() > current.now.date():
            walk.undo(commit.replaced)
            continue
        if pending:
            yield from walk.rate(pending)
            pending = ""
        yield from walk.rewind(commit.moment)
        walk.undo(commit.replaced)
        yield from walk.rate(f"Commit “{commit.subject}”")
    if pending:
        yield from walk.rate(pending)
    return walk.trend


class _Walk:
    def __init__(self, workspace: Workspace) -> None:
        self.trend = Trend()
        self._workspace, self._moment = workspace, workspace.now
        self._latest = dict(workspace.graph.artifacts)  # by path: the artifact's last version, across renames
        self._states: dict[Artifact, _State] = {}
        self._counts = Counter[Bucket | None]()
        self._touched = set(workspace.graph.artifacts)
        self._gone: list[Artifact] = []
        self._expiries: list[tuple[float, datetime, str]] = []  # a heap, latest first
        for artifact in workspace.expiring():
            self._watch_expiry(artifact)

    def rewind(self, moment: datetime) -> Job[None]:
        """Sets the time back, and records the expiries on the way."""
        workspace = self._workspace
        moment = min(moment, self._moment)  # a rebase can leave commit dates out of order
        while self._expiries and self._expiries[0][1] >= moment:
            expiry, paths = self._expiries[0][1], set()
            while self._expiries and self._expiries[0][1] == expiry:
                paths.add(heappop(self._expiries)[2])
            artifacts = filter(None, map(workspace.graph.artifacts.get, sorted(paths)))
            if ids := [artifact.id for artifact in artifacts if artifact.valid_until == expiry]:
                yield from self._go_to(expiry + JUST_AFTER)
                self._moment = expiry
                self._touched |= workspace.set_time(expiry)
                yield from self.rate(f"{', '.join(ids)} expired")
        yield from self._go_to(moment)

    def undo(self, replaced: Mapping[str, File | None]) -> None:
        workspace = self._workspace
        changed = {path: file for path, file in replaced.items() if workspace.files.get(path) is not file}
        made = {workspace.graph[path]: self._latest.pop(path) for path in changed if path in self._latest}
        restored = [file for file in changed.values() if isinstance(file, Artifact)]
        later_of = {earlier: later for later, earlier in match_counterparts(restored, made).items()}
        for path, file in changed.items():
            self._touched |= workspace.put(path, file)
        for artifact in restored:
            self._latest[artifact.path] = made.pop(later_of[artifact]) if artifact in later_of else artifact
            self._watch_expiry(artifact)
        self._gone += made.values()
        if "overall" in workspace.config.fields_in_use and (made or len(later_of) < len(restored)):
            self._touched.update(self._latest)  # the quality score depends on which ids exist

    def rate(self, cause: str | None) -> Job[None]:
        """Rates what was touched. Each state that this replaces is recorded as the effect of `cause`."""
        workspace, day = self._workspace, self._moment.date()
        yield
        if workspace.config_error:
            return
        if cause:
            self.trend.counts.setdefault(day, +self._counts)
        states: dict[Artifact, _State | None] = dict.fromkeys(self._gone)
        for path in self._touched & self._latest.keys():
            yield
            artifact = workspace.graph[path]
            is_counted = artifact.is_decision and not artifact.retired
            states[self._latest[path]] = _State(rate(workspace, artifact), artifact.status, is_counted)
        self._touched, self._gone = set(), []
        for artifact, earlier in states.items():
            later = self._states.pop(artifact, None)
            if later:
                self._counts[later.rating.bucket] -= later.is_counted
            if earlier:
                self._counts[earlier.rating.bucket] += earlier.is_counted
                self._states[artifact] = earlier
            if cause and later and later != earlier:
                self.trend.events[artifact].append(TrendEvent(day, later.rating, later.status, cause))

    def _go_to(self, moment: datetime) -> Job[None]:
        if moment.date() != self._workspace.now.date():
            self._touched |= self._workspace.set_time(moment)
            yield from self.rate("Its expiry date came closer")
        self._moment = moment

    def _watch_expiry(self, artifact: Artifact) -> None:
        expiry = artifact.valid_until
        if expiry and expiry < self._moment:
            heappush(self._expiries, (-expiry.timestamp(), expiry, artifact.path))
        elif expiry and expiry < self._workspace.now:  # `_go_to` sets the clock only once a day
            self._touched |= self._workspace.set_time(self._moment)
