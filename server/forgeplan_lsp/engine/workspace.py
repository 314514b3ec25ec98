"""The files of one .forgeplan folder at one moment, with up-to-date links and scores."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from datetime import datetime, timedelta
from functools import partial

from forgeplan_lsp.engine.code.patterns import Pattern
from forgeplan_lsp.engine.file_roles import classify_file, parse_file
from forgeplan_lsp.engine.folder_contents import FolderContents
from forgeplan_lsp.engine.formatting import listing, plural, printable
from forgeplan_lsp.engine.requirements.dependents import RequirementDependents, summarize_requirements
from forgeplan_lsp.engine.rules.config import Config, load_default_config
from forgeplan_lsp.engine.rules.config_schema import Fpf
from forgeplan_lsp.engine.score.graph import Graph
from forgeplan_lsp.engine.score.trust import PackScore, Scorer
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.phase_state import State, state_of, state_paths
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.verification.failures import open_failures
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, INDEX_FOLDER, STATE_FOLDER

_DAY = timedelta(days=1)
_KEYS_FROM_BINARY = ("default_depth", "id_digits", "created_at")  # `forgeplan init` writes these


class Workspace:
    """Each method that changes the workspace returns the paths whose score or verdict may have changed."""

    def __init__(self, now: datetime, preset: str | None = None) -> None:
        self.now, self.preset = now, preset
        self.files: dict[str, File] = {}
        self.unreadable: set[str] = set()  # Markdown files that could not be parsed as artifacts
        self.misspelled: set[str] = set()  # artifacts with a misspelled key that affects scores
        self.folder_contents = FolderContents()
        # Patterns under Affected Files that match no file. Set by the layer that reads the disk.
        self.unmatched_paths: frozenset[Pattern] = frozenset()
        # The digest of each imported record's source, by its path. Set by the same layer.
        self.source_digests: Mapping[str, str] = {}
        # By path: the file whose silencing comments are used instead of that path's own. The gate sets this.
        self.comments_from: Mapping[str, File] = {}
        self.graph = Graph()
        self.config = load_default_config(preset)
        self.scorer = Scorer(self.graph, self._pack_scoring())
        self._requirement_dependents: RequirementDependents | None = None  # only if a rule needs it
        self._expiring: set[str] = set()
        self._steady_until = now + _DAY  # no day count or expiry changes before this

    @property
    def config_error(self) -> str | None:
        """The first error in config.yaml. While there is one, there are no verdicts."""
        file = self.files.get(CONFIG_PATH)
        if file is None or not file.problems:
            return None
        first = file.problems[0]
        line = file.text.line_of(first.span.start) + 1
        return f"config.yaml is invalid at line {line}: {first.message}"

    @property
    def unreadable_warning(self) -> str | None:
        """A warning to show with every score, because what cannot be read may be refuting evidence."""
        if self.unreadable:
            paths, cause = self.unreadable, f"{plural(len(self.unreadable), 'file')} cannot be read"
        elif self.misspelled:
            paths, cause = self.misspelled, f"a key is misspelled in {plural(len(self.misspelled), 'file')}"
        else:
            return None
        return f"Scores may be wrong, because {cause}: {printable(listing(sorted(paths), 3))}."

    @property
    def uses_binary(self) -> bool:
        """Whether there is a sign that the team also runs the Forgeplan binary."""
        return (
            INDEX_FOLDER in self.folder_contents.entries
            or self.config.preset == "forgeplan-cli"
            or any(key in self.config.root.entries for key in _KEYS_FROM_BINARY)
        )

    @property
    def inputs(self) -> object:
        """Equal for two forks only if they give the same scores and findings."""
        from_disk = self.folder_contents, self.unmatched_paths, self.source_digests
        return self.files, from_disk, self.now.date(), self._steady_until

    def artifacts(self) -> list[Artifact]:
        return [self.graph[path] for path in sorted(self.graph.artifacts)]

    def packs_with_checks(self) -> list[Artifact]:
        """The packs that have checks and are not retired."""
        found = (artifact for artifact in self.graph.artifacts.values() if artifact.declared.checks)
        return sorted((pack for pack in found if not pack.retired), key=lambda pack: pack.path)

    def state(self, artifact: Artifact) -> State:
        file = self.state_file(artifact)
        return state_of(artifact, file) if file else State()

    def state_file(self, artifact: Artifact) -> File | None:
        for path in (*self.state_paths(artifact), STATE_FOLDER):  # an unreadable folder is stored as a File
            if path in self.files:
                return self.files[path]
        return None

    def state_paths(self, artifact: Artifact) -> list[str]:
        return state_paths(artifact, owns_id=not self.graph.is_ambiguous(artifact.id))

    def why_no_advance(self, artifact: Artifact) -> str | None:
        if self.config.phase_enabled is None:
            return self.config_error
        if not self.config.phase_enabled:
            return "Phases are disabled: phase.enabled is false."
        return self.state(artifact).error

    def pack_score(self, pack: Artifact, relation: str | None = None) -> float:
        """The pack's own score or, given a link's relation, its score for the linked artifact."""
        return _pack_score(self.config.fpf, self.now, pack, relation)

    def score_as(self, pack: Artifact, verdict: str) -> float:
        """The score that the pack would have with this result, if it had not expired."""
        return _score_as(self.config.fpf, pack, verdict)

    def _pack_scoring(self) -> PackScore:
        """Not a bound method: with that reference cycle, discarded forks would pile up until a slow sweep."""
        return partial(_pack_score, self.config.fpf, self.now)

    @property
    def best_pack_score(self) -> float:
        """The score of a supporting test at congruence level 3."""
        return max(0.0, round(1 - self.config.fpf.cl_penalties.cl3, 9))

    def fork(self) -> "Workspace":
        """Return an independent copy. Only the indexes are copied, and cached scores are kept."""
        clone = copy(self)
        clone.files, clone.unreadable = self.files.copy(), self.unreadable.copy()
        clone.misspelled, clone._expiring = self.misspelled.copy(), self._expiring.copy()
        clone.graph = self.graph.copy()
        clone.scorer = self.scorer.copy(clone.graph)
        if self._requirement_dependents:
            clone._requirement_dependents = self._requirement_dependents.copy()
        return clone

    def after(self, change: Change) -> "Workspace":
        clone = self.fork()
        clone.make(change)
        return clone

    def at(self, moment: datetime) -> "Workspace":
        clone = self.fork()
        clone.set_time(moment)
        return clone

    @contextmanager
    def noting_names(self) -> Iterator[set[str]]:
        """Collect every name that is looked up, here or in a fork. Cached scores are discarded first."""
        self.graph.forget_edges()
        self.scorer = Scorer(self.graph, self._pack_scoring())
        self.graph.asked = asked = set[str]()
        try:
            yield asked
        finally:
            self.graph.asked = None

    def expiring(self) -> list[Artifact]:
        """The artifacts that have a valid_until."""
        return [self.graph[path] for path in sorted(self._expiring)]

    def make(self, change: Change) -> set[str]:
        touched: set[str] = set()
        for file in change.files:
            if file.to:
                touched |= self.put(file.path, None)
            if classify_file(file.destination):
                touched |= self.put(file.destination, parse_file(file.destination, file.after, self.preset))
        return touched

    def put(self, path: str, file: File | None) -> set[str]:
        """Add, replace or (with None) remove one file."""
        if self.files.get(path) is file:
            return set()
        if file is None:
            del self.files[path]
        else:
            self.files[path] = file
        if path == CONFIG_PATH:
            self._configure(file if isinstance(file, Config) else load_default_config(self.preset))
        if path in (CONFIG_PATH, STATE_FOLDER):
            return {path, *self.files}
        if path.startswith(f"{STATE_FOLDER}/"):
            return {path, *self.graph.holders(path.partition("/")[2].removesuffix(".yaml"))}
        if file and not file.readable:
            self.unreadable.add(path)
        else:
            self.unreadable.discard(path)
        new = file if isinstance(file, Artifact) else None
        if new and new.misspells_a_scoring_key:
            self.misspelled.add(path)
        else:
            self.misspelled.discard(path)
        return {path} | self._replace_artifact(self.graph.artifacts.get(path), new)

    def is_checked(self, pack: Artifact) -> bool:
        """Whether a pass of the pack's checks was recorded within evidence_days, and it has not expired."""
        return self._has_recent_pass(pack, self.now) and not pack.expired(self.now)

    def _has_recent_pass(self, pack: Artifact, now: datetime) -> bool:
        day = pack.declared.checked_at if pack.declared.has_recorded_pass else None
        return day is not None and (now.date() - day).days <= self.config.fpf.evidence_days

    def set_time(self, now: datetime) -> set[str]:
        earlier, self.now = self.now, now
        self.scorer.pack_score = self._pack_scoring()
        touched = self._around_lapsed_passes(earlier) if earlier.date() != now.date() else set()
        if earlier <= now < self._steady_until:
            return touched
        self._steady_until = now + _DAY
        for path in self._expiring:
            artifact = self.graph[path]
            self._watch_expiry(artifact)
            if artifact.expired(earlier) != artifact.expired(now):
                touched |= self.scorer.forget(self.graph.around(artifact))
            elif artifact.days_until_expiry(earlier) != artifact.days_until_expiry(now):
                touched.add(path)
        return touched

    def _around_lapsed_passes(self, earlier: datetime) -> set[str]:
        touched: set[str] = set()
        for pack in self.packs_with_checks():
            if self._has_recent_pass(pack, earlier) != self._has_recent_pass(pack, self.now):
                touched |= self.graph.around(pack)
        return touched

    def _configure(self, config: Config) -> None:
        old, new = self.config.fpf, config.fpf
        self.config = config
        if not config.reads_requirements:
            self._requirement_dependents = None
        elif self._requirement_dependents is None:
            self._requirement_dependents = RequirementDependents()
            for artifact in self.graph.artifacts.values():
                self._requirement_dependents.add(artifact)
        if (old.cl_penalties, old.decay) != (new.cl_penalties, new.decay):
            self.scorer = Scorer(self.graph, self._pack_scoring())

    def seen_by_others(self, artifact: Artifact) -> object:
        """The values that can affect other artifacts' scores and verdicts. Most keystrokes change none."""
        return _seen_by_scores(artifact), self.config.reads_requirements and summarize_requirements(artifact)

    def _replace_artifact(self, old: Artifact | None, new: Artifact | None) -> set[str]:
        if old and new and self.seen_by_others(old) == self.seen_by_others(new):
            self.graph.artifacts[new.path] = new
            return {path for name in new.names for path in self.graph.holders(name)}
        affected: set[str] = set()
        dependents, recounted = self._requirement_dependents, set[str]()
        if old:
            affected |= self.graph.around(old)
            if dependents:
                recounted |= dependents.find_around(self.graph, old)
                dependents.remove(old)
            self.graph.remove(old)
            self._expiring.discard(old.path)
        if new:
            self.graph.add(new)
            affected |= self.graph.around(new)
            if dependents:
                dependents.add(new)
                recounted |= dependents.find_around(self.graph, new)
            if new.valid_until:
                self._expiring.add(new.path)
                self._watch_expiry(new)
        return self.scorer.forget(affected) | recounted

    def _watch_expiry(self, artifact: Artifact) -> None:
        if artifact.valid_until:
            until_count_changes = (artifact.valid_until - self.now) % _DAY
            self._steady_until = min(self._steady_until, self.now + until_count_changes)


def _pack_score(fpf: Fpf, now: datetime, pack: Artifact, relation: str | None) -> float:
    if pack.expired(now):
        return fpf.decay.expired_score
    return _score_as(fpf, pack, read_evidence_fields(pack).verdict_through(relation) or "supports")


def _score_as(fpf: Fpf, pack: Artifact, verdict: str) -> float:
    costs = fpf.cl_penalties
    return read_evidence_fields(pack).score(verdict, (costs.cl0, costs.cl1, costs.cl2, costs.cl3))


def _seen_by_scores(artifact: Artifact) -> object:
    result = None
    if artifact.is_evidence:
        fields = read_evidence_fields(artifact)
        last_pass = artifact.declared.has_recorded_pass and artifact.declared.checked_at
        failed_on = [failure.day for failure in open_failures(artifact)]
        result = fields.verdict, fields.stated_level, fields.type, last_pass, failed_on
    links = [(link.key, link.relation) for link in artifact.links]
    return artifact.id, artifact.slug, artifact.kind, artifact.status, artifact.valid_until, links, result
