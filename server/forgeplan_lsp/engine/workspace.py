"""The files of one .forgeplan folder at one moment, with their links and scores kept current."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.config import Config, default_config
from forgeplan_lsp.engine.evidence import evidence_fields
from forgeplan_lsp.engine.files import File
from forgeplan_lsp.engine.graph import Graph
from forgeplan_lsp.engine.jobs import Job
from forgeplan_lsp.engine.phases import State, state_of, state_paths
from forgeplan_lsp.engine.trust import Scorer
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, STATE_FOLDER

_DAY = timedelta(days=1)


class Workspace:
    def __init__(self, now: datetime, preset: str | None = None) -> None:
        self.now, self.preset = now, preset
        self.files: dict[str, File] = {}
        self.unreadable: set[str] = set()  # Markdown files that are no artifact
        self.graph = Graph()
        self.config = default_config(preset)
        self.scorer = Scorer(self.graph, self.pack_score)
        self.touched: set[str] = set()  # paths whose standing may have changed; the reader empties it
        self._expiring: set[str] = set()
        self._steady_until = now + _DAY  # no day count or expiry changes before this
        self._undo: list[tuple[str, File | None]] | None = None
        self._borrowed: Scorer | None = None  # from outside a trial, which copies it before any change

    @property
    def config_error(self) -> str | None:
        """Why there are no verdicts."""
        file = self.files.get(CONFIG_PATH)
        if file is None or not file.problems:
            return None
        first = file.problems[0]
        return f"config.yaml is invalid at line {file.text.line_of(first.span.start) + 1}. {first.message}"

    def artifacts(self) -> list[Artifact]:
        return [self.graph[path] for path in sorted(self.graph.artifacts)]

    def state(self, artifact: Artifact) -> State:
        for path in (*self.state_paths(artifact), STATE_FOLDER):  # the folder is a file if it is unreadable
            if path in self.files:
                return state_of(artifact, self.files[path])
        return State()

    def state_paths(self, artifact: Artifact) -> list[str]:
        return state_paths(artifact, owns_id=not self.graph.is_ambiguous(artifact.id))

    def why_no_advance(self, artifact: Artifact) -> str | None:
        if self.config.phase_enabled is None:
            return self.config_error
        if not self.config.phase_enabled:
            return "Phases are disabled: phase.enabled is false."
        return self.state(artifact).error

    def pack_score(self, pack: Artifact) -> float:
        fpf = self.config.fpf
        if pack.expired(self.now):
            return fpf.decay.expired_score
        costs = fpf.cl_penalties
        return evidence_fields(pack).score((costs.cl0, costs.cl1, costs.cl2, costs.cl3))

    @property
    def best_pack_score(self) -> float:
        """What a supporting test in the same context scores."""
        return max(0.0, round(1 - self.config.fpf.cl_penalties.cl3, 9))

    def put(self, path: str, file: File | None) -> None:
        """Add, replace or (with None) remove one file."""
        previous = self.files.get(path)
        if previous is file:
            return
        if self._undo is not None:
            self._undo.append((path, previous))
        if file is None:
            del self.files[path]
        else:
            self.files[path] = file
        self.touched.add(path)
        if path == CONFIG_PATH:
            self._configure(file if isinstance(file, Config) else default_config(self.preset))
        elif path == STATE_FOLDER:
            self.touched.update(self.files)
        elif path.startswith(f"{STATE_FOLDER}/"):
            self.touched |= self.graph.holders(path.partition("/")[2].removesuffix(".yaml"))
        else:
            (self.unreadable.add if file and not file.readable else self.unreadable.discard)(path)
            self._replace_artifact(
                self.graph.artifacts.get(path), file if isinstance(file, Artifact) else None
            )

    def set_time(self, now: datetime) -> None:
        steady = self.now <= now < self._steady_until
        self.now = now
        if not steady:
            self._steady_until = now + _DAY
            for path in self._expiring:
                self._watch_expiry(self.graph[path])
                self.touched |= self.scorer.forget(self.graph.around(self.graph[path]))

    @contextmanager
    def trial(self, now: datetime | None = None) -> Iterator[None]:
        """Whatever is `put` inside the block is undone after it, and costs no remembered score."""
        kept = self.scorer, self._borrowed, self.touched, self.now, self._steady_until, self._undo
        undo: list[tuple[str, File | None]] = []
        self._borrowed, self.touched, self._undo = self.scorer, set(), undo
        if now:
            self.now, self.scorer = now, Scorer(self.graph, self.pack_score)
        try:
            yield
        finally:
            # A blank scorer, since the trial's is about to be dropped and need not be kept current.
            self.scorer, self._undo = Scorer(self.graph, self.pack_score), None
            for path, file in reversed(undo):
                self.put(path, file)
            self.scorer, self._borrowed, self.touched, self.now, self._steady_until, self._undo = kept

    def copy(self) -> Job["Workspace"]:
        """An independent workspace with the files of this moment, for work that pauses."""
        twin = Workspace(self.now, self.preset)
        for path, file in self.files.copy().items():
            twin.put(path, file)
            yield
        return twin

    def _configure(self, config: Config) -> None:
        old, new = self.config.fpf, config.fpf
        self.config = config
        if (old.cl_penalties, old.decay) != (new.cl_penalties, new.decay):
            self.scorer = Scorer(self.graph, self.pack_score)
        self.touched.update(self.files)

    def _replace_artifact(self, old: Artifact | None, new: Artifact | None) -> None:
        if old and new and _seen_by_others(old) == _seen_by_others(new):
            self.graph.artifacts[new.path] = new
            self.touched.update(*map(self.graph.holders, new.names))
            return
        affected: set[str] = set()
        if old:
            affected |= self.graph.around(old)
            self.graph.remove(old)
            self._expiring.discard(old.path)
        if new:
            self.graph.add(new)
            affected |= self.graph.around(new)
            if new.valid_until:
                self._expiring.add(new.path)
                self._watch_expiry(new)
        if self.scorer is self._borrowed:
            self.scorer = self.scorer.copy()
        self.touched |= self.scorer.forget(affected)

    def _watch_expiry(self, artifact: Artifact) -> None:
        if artifact.valid_until:
            self._steady_until = min(self._steady_until, self.now + (artifact.valid_until - self.now) % _DAY)


def _seen_by_others(artifact: Artifact) -> object:
    """While this stays the same, as it does for most keystrokes, no other artifact's standing changes."""
    fields = evidence_fields(artifact) if artifact.is_evidence else None
    result = fields and (fields.verdict, fields.stated_level, fields.type)
    links = [(link.key, link.relation) for link in artifact.links]
    return artifact.id, artifact.slug, artifact.kind, artifact.status, artifact.valid_until, links, result
