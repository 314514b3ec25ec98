"""Plans the reverse of an edit to several files."""

from collections.abc import Mapping
from typing import NamedTuple

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.change import Change, rebased, reverse_change
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.rename.mentions import IdSearch


class PastEdit(NamedTuple):
    proposal: Proposal
    files_before: Mapping[str, File]  # the whole workspace


def is_undoable(change: Change) -> bool:
    """A Change cannot delete a file, and the workspace does not follow the files outside it."""
    return not any(file.before is None or file.is_outside for file in change.files)


def plan_undo(workspace: Workspace, edit: PastEdit) -> Proposal:
    """Refuses unless the whole edit can be reversed."""
    done = edit.proposal
    change, changed = rebased(reverse_change(done.change), workspace.files)
    advice = "Nothing was changed."
    if done.renamed_from:
        changed += _later_uses_of_ids(workspace, edit)
        advice += f" You can rename {done.id} to {done.renamed_from} instead."
    if changed:
        raise Refusal(
            f"'{done.title}' cannot be undone, because {listing(changed, 3)} changed since.", advice
        )
    return Proposal(
        done.renamed_from or done.id,
        change,
        f"Undone: {done.title}.",
        verb="Undo",
        title=f"Undo '{done.title}'",
    )


def _later_uses_of_ids(workspace: Workspace, edit: PastEdit) -> list[str]:
    """Finds the other files that changed since a rename and have either id, such as a new phase history."""
    searches = IdSearch(edit.proposal.id), IdSearch(edit.proposal.renamed_from)
    renamed = {file.destination for file in edit.proposal.change.files}
    paths = []
    for path, file in workspace.files.items():
        earlier = edit.files_before.get(path)
        if path in renamed or earlier is file or (earlier and earlier.text.value == file.text.value):
            continue
        if any(search.offsets(file.text.value) for search in searches):
            paths.append(path)
    return paths
