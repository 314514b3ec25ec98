"""The history of every artifact's rating, in one pass. Each commit costs only what it affects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from forgeplan_lsp.engine.moves import Rating, rate
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.vocabulary import Bucket
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.compare.counterparts import match_counterparts
from forgeplan_lsp.features.history.walk import Commit, Walk, list_artifacts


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
    recorder = _Recorder(current.fork())
    yield from recorder.rate(None)
    recorder.undo({path: head.files.get(path) for path in sorted({*current.files, *head.files})})
    pending = "Not committed by this date"
    for commit in commits:
        if pending and commit.moment.date() > current.now.date():
            recorder.undo(commit.replaced)
            continue
        if pending:
            yield from recorder.rate(pending)
            pending = ""
        yield from recorder.rewind(commit.moment)
        recorder.undo(commit.replaced)
        yield from recorder.rate(f"Commit “{commit.subject}”")
    if pending:
        yield from recorder.rate(pending)
    return recorder.trend


class _Recorder:
    """Rates what each step of the walk touches, and adds the changes to the trend."""

    def __init__(self, workspace: Workspace) -> None:
        self.trend = Trend()
        self._walk = Walk(workspace)
        self._walk.touched.update(workspace.graph.artifacts)
        self._latest = dict(workspace.graph.artifacts)  # by path: the artifact's last version, across renames
        self._states: dict[Artifact, _State] = {}
        self._counts = Counter[Bucket | None]()
        self._gone: list[Artifact] = []

    def rewind(self, moment: datetime) -> Job[None]:
        for expired in self._walk.rewind(moment):
            ids = ", ".join(artifact.id for artifact in expired)
            yield from self.rate(f"{ids} expired" if expired else "Its expiry date came closer")

    def undo(self, replaced: Mapping[str, File | None]) -> None:
        workspace, changed = self._walk.workspace, self._walk.undo(replaced)
        made = {later: self._latest.pop(later.path) for later in list_artifacts(changed)}
        restored = list_artifacts({path: replaced[path] for path in changed})
        later_of = {earlier: later for later, earlier in match_counterparts(restored, made).items()}
        for artifact in restored:
            self._latest[artifact.path] = made.pop(later_of[artifact]) if artifact in later_of else artifact
        self._gone += made.values()
        if "overall" in workspace.config.fields_in_use and (made or len(later_of) < len(restored)):
            self._walk.touched.update(self._latest)  # the quality score depends on which ids exist

    def rate(self, cause: str | None) -> Job[None]:
        """Rates what was touched. Each state that this replaces is recorded as the effect of `cause`."""
        workspace, day = self._walk.workspace, self._walk.moment.date()
        yield
        if workspace.config_error:
            return
        if cause:
            self.trend.counts.setdefault(day, +self._counts)
        states: dict[Artifact, _State | None] = dict.fromkeys(self._gone)
        for path in self._walk.touched & self._latest.keys():
            yield
            artifact = workspace.graph[path]
            is_counted = artifact.is_decision and not artifact.retired
            states[self._latest[path]] = _State(rate(workspace, artifact), artifact.status, is_counted)
        self._walk.touched, self._gone = set(), []
        for artifact, earlier in states.items():
            later = self._states.pop(artifact, None)
            if later:
                self._counts[later.rating.bucket] -= later.is_counted
            if earlier:
                self._counts[earlier.rating.bucket] += earlier.is_counted
                self._states[artifact] = earlier
            if cause and later and later != earlier:
                self.trend.events[artifact].append(TrendEvent(day, later.rating, later.status, cause))
