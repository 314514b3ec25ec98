"""Plans a rename: a new id for an artifact, everywhere in the workspace."""

from collections.abc import Callable, Iterator
from functools import cache

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.formatting import listing, quote
from forgeplan_lsp.engine.proposal import Left, Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change, Overlap, join_changes, plan_edit, plan_move
from forgeplan_lsp.engine.syntax.frontmatter_edits import plan_respell_key, plan_set_field
from forgeplan_lsp.engine.syntax.phase_state import read_state, state_path
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Edit
from forgeplan_lsp.engine.syntax.yaml_tree import parse_yaml
from forgeplan_lsp.engine.vocabulary import (
    ID_PREFIXES,
    STANDARD_ID,
    file_stem,
    name_key,
    tidy_id,
)
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.rename.mentions import IdSearch, Mention, mentions
from forgeplan_lsp.features.authoring.rename.places import Spans
from forgeplan_lsp.features.authoring.rename.references import (
    find_changed_anchors,
    find_referring_files,
    plan_anchor_edits,
    plan_path_edits,
)

# For a duplicate id: whether a line (counted from 0) was committed together with the renamed file.
CameWith = Callable[[Artifact, int], bool]
_ID = regex(r"[A-Za-z][A-Za-z0-9]*+(?:-[A-Za-z0-9]++)++")


def plan_rename(workspace: Workspace, artifact: Artifact, written: str, came_with: CameWith) -> Proposal:
    """Plans the rename. The paths in `left` are relative to the .forgeplan folder."""
    rename = _Rename(workspace, artifact, _validate_id(workspace, artifact, written), came_with)
    try:
        change = rename.change()
    except Overlap as overlap:
        raise Refusal(
            f"{artifact.id} cannot be renamed. {overlap}", "Rename that file, or choose another id."
        ) from None
    outcome = f"Renamed {artifact.id} to {rename.new}."
    return Proposal(
        rename.new,
        change,
        outcome,
        tuple(rename.warnings()),
        tuple(dict.fromkeys(rename.left())),
        verb="Rename",
        title=f"Rename {artifact.id} to {rename.new}",
        renamed_from=artifact.id,
    )


def _plan_set_owner(state_file: File, old_id: str, new_id: str) -> Change:
    if name_key(read_state(state_file).owner) != name_key(old_id):
        return Change()
    owner = parse_yaml(state_file.text.value).get("artifact_id")
    return plan_edit(state_file, plan_respell_key(state_file.text, owner.span, new_id))


def _validate_id(workspace: Workspace, artifact: Artifact, written: str) -> str:
    name, prefix = tidy_id(written.strip()), ID_PREFIXES.get(artifact.kind)
    advice = f"Choose a free id, such as {prefix or 'NOTE'}-042."
    if len(name) > limits.ID_CHARS or not _ID.fullmatch(name):
        error = (
            f"{quote(written)} is not an id. An id has up to {limits.ID_CHARS} letters, digits and hyphens."
        )
        raise Refusal(error, advice)
    if name_key(name) == name_key(artifact.id):
        raise Refusal(f"{artifact.path} already has the id {artifact.id}.", advice)
    standard = STANDARD_ID.fullmatch(name)
    if standard and prefix and standard[1] != prefix:
        raise Refusal(f"{name} has the wrong prefix for the kind {artifact.kind}.", advice)
    if holders := workspace.graph.holders(name):
        raise Refusal(f"{name} is taken by {listing(holders)}.", advice)
    if state_path(name) in workspace.files:
        raise Refusal(
            f"{name} is taken: {state_path(name)} contains the phase history of another artifact.", advice
        )
    return name


class _Rename:
    def __init__(self, workspace: Workspace, artifact: Artifact, new: str, came_with: CameWith) -> None:
        self.workspace, self.artifact, self.new, self.came_with = workspace, artifact, new, came_with
        self.is_shared = len(workspace.graph.resolve(artifact.id)) > 1
        self._search = IdSearch(artifact.id)
        self._edits: dict[Artifact, list[Edit]] = {artifact: []}
        self._kept: dict[Artifact, list[Mention]] = {}
        self._moves: dict[str, str] = {}

    def change(self) -> Change:
        # The order matters: a file name depends on the title, and a heading may contain a path.
        self._rename_mentions()
        self._follow_moves()
        self._follow_headings()
        changes = [plan_set_field(self.artifact, "id", self.new), self._state_change()]
        for file, edits in self._edits.items():
            changes += [plan_edit(file, *edits), plan_move(file, self._moves.get(file.path, file.path))]
        return join_changes(changes)

    def warnings(self) -> Iterator[str]:
        old = self.artifact.id
        if self.is_shared and state_path(old) in self.workspace.files:
            yield f"{state_path(old)} stays with {old}. Rename it if the history is for {self.new}."

    def left(self) -> Iterator[Left]:
        for file, kept in self._kept.items():
            path, edited = (
                self._moves.get(file.path, file.path),
                Spans(edit.span for edit in self._edits[file]),
            )
            for mention in sorted(kept):
                if mention.span.start not in edited:
                    yield Left(path, file.text.line_of(mention.span.start) + 1, mention.why_kept)
        for path in (*sorted(self.workspace.unreadable), self.workspace.config.path):
            if other := self.workspace.files.get(path):
                for offset in self._search.offsets(other.text.value):
                    yield Left(path, other.text.line_of(offset) + 1, "in a file that must be edited by hand")

    def _rename_mentions(self) -> None:
        for file in self.workspace.artifacts():
            if self._search.offsets(file.text.value):
                found = [
                    self._resolve_duplicate(file, mention)
                    for mention in mentions(self.workspace, file, self._search)
                ]
                self._kept[file] = [mention for mention in found if mention and mention.why_kept]
                edits = (self._edit(file, mention) for mention in found if mention and not mention.why_kept)
                self._edits[file] = list(dict.fromkeys(edits))

    def _resolve_duplicate(self, file: Artifact, mention: Mention) -> Mention | None:
        """Returns None if the mention refers to another artifact with the same id."""
        if mention.why_kept or not self.is_shared:
            return mention
        if name_key(file.id) == name_key(self.artifact.id):
            # In a file with this id, a mention in the text means that file, and a link means the other.
            return mention if (file is self.artifact) != mention.is_link else None
        if self.came_with(file, file.text.line_of(mention.span.start)):
            return mention
        return mention._replace(why_kept="where git cannot show which of the duplicates is meant")

    def _edit(self, file: Artifact, mention: Mention) -> Edit:
        return (
            plan_respell_key(file.text, mention.span, self.new)
            if mention.is_link
            else Edit(mention.span, self.new)
        )

    def _follow_moves(self) -> None:
        new_paths = {file.path: self._new_path(file) for file in self._edits}
        self._moves = {old: new for old, new in new_paths.items() if new != old}
        for file in find_referring_files(self.workspace, self._moves):
            self._edits.setdefault(file, []).extend(plan_path_edits(self.workspace, file, self._moves))

    def _follow_headings(self) -> None:
        edited = {file.path: self._edited(file) for file, edits in self._edits.items() if edits}

        @cache
        def changed_anchors(path: str) -> dict[str, str]:
            return find_changed_anchors(self.workspace.graph[path], edited[path]) if path in edited else {}

        for file in self.workspace.artifacts():
            if b".md#" in file.raw or file in self._edits:
                edits = plan_anchor_edits(self.workspace, file, changed_anchors)
                self._edits.setdefault(file, []).extend(edits)

    def _edited(self, file: Artifact) -> Artifact:
        edits = self._edits[file]
        edited = parse_file(file.path, plan_edit(file, *edits).files[0].after) if edits else file
        if not isinstance(edited, Artifact) or len(edited.links) != len(file.links):
            raise Refusal(f"The new id would make {file.path} unreadable.", "Edit that file by hand first.")
        return edited

    def _new_path(self, file: Artifact) -> str:
        """A file named after its title follows the new title. Otherwise `forgeplan reindex` would drop it."""
        folder, _, stem = file.path.removesuffix(".md").partition("/")
        name = self.new if file is self.artifact else file.id
        if stem == file_stem(file.id, file.title, file.key):
            return f"{folder}/{file_stem(name, self._edited(file).title, file.key)}.md"
        if file is self.artifact and not file.key and (spans := self._search.written(stem)):
            return f"{folder}/{stem[: spans[0].start]}{name}{stem[spans[0].end :]}.md"
        return file.path

    def _state_change(self) -> Change:
        file, state = self.workspace.state_file(self.artifact), self.workspace.state(self.artifact)
        is_by_slug = file is not None and file.path == state_path(self.artifact.slug)
        if file is None or (self.is_shared and not is_by_slug):
            return Change()
        if state.error:
            raise Refusal(state.error, "Fix or remove that file, then rename again.")
        change = Change() if is_by_slug else plan_move(file, state_path(self.new))
        return change | _plan_set_owner(file, self.artifact.id, self.new)
