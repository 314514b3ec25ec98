"""Plans one artifact for each new record: its id, status, successors and text."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import count

from forgeplan_lsp.engine.formatting import listing, plural
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change, FileChange, join_changes, plan_create
from forgeplan_lsp.engine.syntax.frontmatter_edits import NewLink
from forgeplan_lsp.engine.syntax.text import Edit, Span, apply_edits
from forgeplan_lsp.engine.vocabulary import RETIRED
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.new.drafts import make_new_key, plan_new_workspace
from forgeplan_lsp.features.authoring.new.numbering import choose_next_id, list_numbers
from forgeplan_lsp.features.authoring.new.templates import Draft
from forgeplan_lsp.features.importing.planning.artifact_header import build_header
from forgeplan_lsp.features.importing.planning.relinking import make_relative, plan_link_edits
from forgeplan_lsp.features.importing.planning.successors import Standing, Succession
from forgeplan_lsp.features.importing.reading.plain_adr import PlainAdr


def find_imported_earlier(workspace: Workspace, records: Sequence[PlainAdr]) -> dict[str, Artifact]:
    """Returns the artifacts that came from a record, by its path. A renamed record is known by its text."""
    by_path = {
        artifact.imported_from: artifact for artifact in workspace.artifacts() if artifact.imported_from
    }
    missing = by_path.keys() - {record.path for record in records}
    by_digest = {}
    for path in sorted(missing):
        if digest := by_path[path].frontmatter().get("imported_digest").scalar:
            by_digest[digest] = by_path[path]
    for record in records:
        if record.path not in by_path and record.text.digest in by_digest:
            by_path[record.path] = by_digest.pop(record.text.digest)
    return by_path


@dataclass(frozen=True)
class Import:
    """Paths are relative to the repository root, except in a Change."""

    workspace: Workspace
    root: str  # the .forgeplan folder
    records: Sequence[PlainAdr]  # including those that were imported earlier
    default_status: str
    used_names: Collection[str]

    @cached_property
    def new(self) -> list[PlainAdr]:
        """The records to import: by number, then by date."""
        return sorted((record for record in self.records if record.path not in self._earlier), key=_order)

    @cached_property
    def drafts(self) -> dict[str, Draft]:
        numbers, workspace = self._numbers(), self.workspace
        return {
            record.path: Draft(
                f"ADR-{numbers[record.path]:03}",
                make_new_key(workspace, "adr", record.title),
                "adr",
                record.title,
            )
            for record in self.new
        }

    @cached_property
    def destinations(self) -> dict[str, str]:
        """The path of each record's artifact."""
        artifacts: Mapping[str, Artifact | Draft] = {**self._earlier, **self.drafts}
        return {source: f"{self.root}/{artifact.path}" for source, artifact in artifacts.items()}

    def status(self, record: PlainAdr) -> str:
        return self._standings[record.path].status or self.default_status

    def change(self, *, move: bool) -> Change:
        changes = [self._change_for(record, move) for record in self.new]
        if changes and not self.workspace.files:
            changes.append(plan_new_workspace(self.workspace))
        return join_changes(changes)

    def warnings(self) -> Iterator[str]:
        for record in self.new:
            name = self.drafts[record.path].id
            if record.number is not None and name != f"ADR-{record.number:03}":
                yield f"ADR-{record.number:03} is taken, so {record.path} is imported as {name}."
            status, successors, doubt = self._standings[record.path]
            if doubt:
                yield f"Check the status of {name}. It is imported as {self.status(record)}, from {doubt}."
            if status == "superseded" and not successors:
                yield f"{name} is superseded, but its successor is not among the records, so it has no link."
        for record in self.records:
            artifact = self._earlier.get(record.path)
            status = self._standings[record.path].status
            if artifact and not artifact.retired and status in RETIRED:
                yield (
                    f"{record.path} is {status}, but {artifact.id} is {artifact.status} and was not "
                    "changed. Use `forgeplan-lsp supersede` or `forgeplan-lsp deprecate` to retire it."
                )
        unstated = {path for path, (status, _, doubt) in self._standings.items() if not (status or doubt)}
        if unknown := [draft.id for path, draft in self.drafts.items() if path in unstated]:
            yield (
                f"No status was found in {plural(len(unknown), 'record')}, "
                f"so the status is {self.default_status}: {listing(unknown, len(unknown))}."
            )

    @cached_property
    def _earlier(self) -> dict[str, Artifact]:
        return find_imported_earlier(self.workspace, self.records)

    @cached_property
    def _standings(self) -> dict[str, Standing]:
        succession = Succession(self.records, self.destinations)
        return {record.path: succession.standing_of(record) for record in self.records}

    def _numbers(self) -> dict[str, int]:
        """Every record that can keep its number does so, before the others get new ones."""
        taken = list_numbers("adr", [*self.workspace.files, *self.workspace.graph.names_from("ADR-")])
        numbers = {}
        for record in self.new:
            if record.number is not None and record.number not in taken:
                numbers[record.path] = record.number
                taken.add(record.number)
        used = [*self.used_names, *(f"ADR-{number}" for number in taken)]
        free = count(int(choose_next_id(self.workspace, "adr", used).removeprefix("ADR-")))
        return numbers | {record.path: next(free) for record in self.new if record.path not in numbers}

    def _change_for(self, record: PlainAdr, move: bool) -> Change:
        links = tuple(
            NewLink(self._handle(path), "supersedes") for path in self._standings[record.path].successors
        )
        draft, destination = self.drafts[record.path]._replace(links=links), self.destinations[record.path]
        header = build_header(record, draft, self.status(record), "" if move else record.text.digest)
        edits = (
            Edit(Span(0, record.layout[1]), header),
            *plan_link_edits(record, destination, self.destinations),
        )
        if not move:
            return plan_create(draft.path, apply_edits(record.raw.decode("utf-8-sig"), edits))
        return Change((FileChange(make_relative(record.path, self.root), record.raw, edits, draft.path),))

    def _handle(self, source: str) -> str:
        draft = self.drafts.get(source)
        return (draft.key or draft.id) if draft else self._earlier[source].handle


def _order(record: PlainAdr) -> tuple[bool, int, date, str]:
    day = date.min if record.number is not None else record.decided or date.max
    return record.number is None, record.number or 0, day, record.path
