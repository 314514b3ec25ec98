"""Another id for an artifact, wherever the workspace names it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from forgeplan_lsp.edits.frontmatter import respelling, setting
from forgeplan_lsp.edits.mentions import Mention, mentions, naming
from forgeplan_lsp.edits.proposal import Proposal
from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change, Overlap, editing, joined, moving
from forgeplan_lsp.engine.syntax.phase_state import state_path
from forgeplan_lsp.engine.syntax.text import Edit, Span, listing, quote
from forgeplan_lsp.engine.syntax.yaml_tree import parse_yaml
from forgeplan_lsp.engine.vocabulary import (
    ID_PREFIXES,
    STANDARD_ID,
    file_stem,
    name_key,
    possible_names,
    tidy_id,
)
from forgeplan_lsp.engine.workspace import Workspace

# Whether a line of a file, from 0, came with the artifact that is renamed and not with another of that id.
CameWith = Callable[[Artifact, int], bool]
_ID = re.compile(r"[A-Za-z][A-Za-z0-9]*+(?:-[A-Za-z0-9]++)++")
_PLACES_NAMED = 12


def renaming(workspace: Workspace, artifact: Artifact, written: str, came_with: CameWith) -> Proposal:
    rename = _Rename(workspace, artifact, _checked_id(workspace, artifact, written), came_with)
    try:
        change = rename.change()
    except Overlap as overlap:
        raise Refusal(
            f"{artifact.id} cannot be renamed. {overlap}", "Rename that file, or choose another id."
        ) from None
    return Proposal(rename.new, change, f"Call it {rename.new} from now on.", tuple(rename.warnings()))


def _checked_id(workspace: Workspace, artifact: Artifact, written: str) -> str:
    name, prefix = tidy_id(written.strip()), ID_PREFIXES.get(artifact.kind)
    advice = f"Choose a free id, such as {prefix or 'NOTE'}-042."
    if len(name) > limits.ID_CHARS or not _ID.fullmatch(name):
        error = f"{quote(written)} is no id: that is up to {limits.ID_CHARS} letters, digits and hyphens."
        raise Refusal(error, advice)
    if name_key(name) == name_key(artifact.id):
        raise Refusal(f"{artifact.path} has the id {artifact.id} already.", advice)
    standard = STANDARD_ID.fullmatch(name)
    if standard and prefix and standard[1] != prefix:
        raise Refusal(f"{name} is the id of another kind than {artifact.kind}.", advice)
    if holders := workspace.graph.holders(name):
        raise Refusal(f"{name} is taken by {listing(holders)}.", advice)
    if state_path(name) in workspace.files:
        raise Refusal(f"{name} is taken: {state_path(name)} holds another's history.", advice)
    return name


@dataclass
class _Rename:
    workspace: Workspace
    artifact: Artifact
    new: str
    came_with: CameWith
    quoted: list[str] = field(default_factory=list)  # places that are left as they are
    undecided: list[str] = field(default_factory=list)

    @property
    def is_shared(self) -> bool:
        return len(self.workspace.graph.resolve(self.artifact.id)) > 1

    def change(self) -> Change:
        files = dict.fromkeys([self.artifact, *naming(self.workspace, self.artifact.id)])
        edits = {file: self._edits(file) for file in files}
        paths = {
            file.path: path for file in files if (path := self._new_path(file, edits[file])) != file.path
        }
        changes = [setting(self.artifact, "id", self.new), self._state_change()]
        for file in files:
            changes += [editing(file, *edits[file]), moving(file, paths.get(file.path, file.path))]
        return joined([*changes, *self._following_files(paths)])

    def warnings(self) -> Iterator[str]:
        workspace, old = self.workspace, self.artifact.id
        if self.undecided:
            places = listing(dict.fromkeys(self.undecided), _PLACES_NAMED)
            yield f"These still name {old}, since git does not show that they came with this file: {places}."
        if self.quoted:
            places = listing(dict.fromkeys(self.quoted), _PLACES_NAMED)
            yield f"{old} is left as it is in code blocks, URLs and ranges: {places}."
        if self.is_shared and state_path(old) in workspace.files:
            yield f"{state_path(old)} stays with {old}. Move it if the history is this artifact's."
        for path in (*sorted(workspace.unreadable), workspace.config.path):
            text = workspace.files[path].text.value if path in workspace.files else ""
            if any(name_key(name) == name_key(old) for name, _ in possible_names(text)):
                yield f"{path} names {old}, and must be edited by hand."

    def _edits(self, file: Artifact) -> list[Edit]:
        chosen = [it for it in mentions(self.workspace, file, self.artifact.id) if self._is_renamed(file, it)]
        edits = [
            respelling(file.text, it.span, self.new) if it.is_link else Edit(it.span, self.new)
            for it in chosen
        ]
        return list(dict.fromkeys(edits))

    def _is_renamed(self, file: Artifact, mention: Mention) -> bool:
        line = file.text.line_of(mention.span.start)
        if mention.is_quoted:
            self.quoted.append(f"{file.path}:{line + 1}")
            return False
        if not self.is_shared:
            return True
        if name_key(file.id) == name_key(self.artifact.id):
            # In its text an artifact speaks of itself, and its link leads to the other.
            return (file is self.artifact) != mention.is_link
        if self.came_with(file, line):
            return True
        self.undecided.append(f"{file.path}:{line + 1}")
        return False

    def _new_path(self, file: Artifact, edits: list[Edit]) -> str:
        """A file that was named after its title follows that too, or Forgeplan's reindex would drop it."""
        folder, _, stem = file.path.removesuffix(".md").partition("/")
        edited = parse_file(file.path, editing(file, *edits).files[0].after) if edits else file
        if not isinstance(edited, Artifact) or len(edited.links) != len(file.links):
            raise Refusal(
                f"The new id would keep {file.path} from being read.", "Edit that file by hand first."
            )
        name = self.new if file is self.artifact else file.id
        if stem == file_stem(file.id, file.title, file.key):
            return f"{folder}/{file_stem(name, edited.title, file.key)}.md"
        if file is self.artifact and not file.key:
            for written, span in possible_names(stem):
                if name_key(written) == name_key(file.id):
                    return f"{folder}/{stem[: span.start]}{name}{stem[span.end :]}.md"
        return file.path

    def _following_files(self, paths: dict[str, str]) -> Iterator[Change]:
        """Markdown links to the files whose names have changed past their id."""
        for old, new in paths.items():
            file = self.workspace.graph[old]
            before = old.partition("/")[2].removeprefix(file.id)
            after = new.partition("/")[2].removeprefix(self.new if file is self.artifact else file.id)
            if before == after or not old.partition("/")[2].startswith(file.id):
                continue
            for other in naming(self.workspace, file.id):
                ends = (it.span.end for it in mentions(self.workspace, other, file.id) if not it.is_quoted)
                tails = [
                    Span(end, end + len(before)) for end in ends if other.text.value.startswith(before, end)
                ]
                yield editing(other, *(Edit(tail, after) for tail in tails))

    def _state_change(self) -> Change:
        file, state = self.workspace.state_file(self.artifact), self.workspace.state(self.artifact)
        is_by_slug = file is not None and file.path == state_path(self.artifact.slug)
        if file is None or (self.is_shared and not is_by_slug):
            return Change()
        if state.error:
            raise Refusal(state.error, "Repair that file or move it aside, so that its history can follow.")
        change = Change() if is_by_slug else moving(file, state_path(self.new))
        owner = parse_yaml(file.text.value).get("artifact_id")
        if name_key(owner.scalar) == name_key(self.artifact.id):
            change |= editing(file, respelling(file.text, owner.span, self.new))
        return change
