"""What the gate needs from the history: which waivers were already used, and which pack came first."""

from collections.abc import Iterator, Sequence

from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.vocabulary import KIND_FOLDERS
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.baseline import MergeBase, Waiver, parse_waivers
from forgeplan_lsp.store.git.committed_workspace import WorkingCopy, find_prefix_at
from forgeplan_lsp.store.git.log import ChangedPath, list_commits, list_file_changes
from forgeplan_lsp.store.git.repository import Repository


def read_waivers(copy: WorkingCopy, repository: Repository, merge_base: MergeBase) -> Iterator[Waiver]:
    """Yields the waivers in the commits since the base."""
    if merge_base.base is None:
        return
    listed = repository.run("rev-list", "--format=%ct%n%B%x00", f"{merge_base.base}..HEAD", "--")
    for record in listed.decode(errors="replace").split("\0")[:-1]:
        header, seconds, message = record.lstrip("\n").split("\n", 2)
        if waivers := list(parse_waivers(message)):
            spent = frozenset(_spent_paths(copy, repository, merge_base, header.split()[1], int(seconds)))
            yield from (waiver._replace(spent=spent) for waiver in waivers)


def read_commit_order(
    copy: WorkingCopy, repository: Repository, commit: str, base: Workspace
) -> dict[str, int]:
    """Numbers the base's packs by the commit that added them, following renames.

    This reads the whole history, so it is empty unless the branch supersedes a pack with one of the base.
    """
    prefix = (
        find_prefix_at(copy, repository, commit) if _supersedes_by_old_pack(copy.workspace, base) else None
    )
    if prefix is None:
        return {}
    folders = [f"{prefix}{KIND_FOLDERS['evidence']}/"]
    logged = list_commits(repository, ["--date-order", "--reverse", commit], folders)
    order: dict[str, int] = {}
    for place, changes in enumerate(list_file_changes(repository, logged, folders, renames=True).values()):
        for change in changes:
            order.setdefault(change.path, order.get(change.old_path, place))
    return {path.removeprefix(prefix): place for path, place in order.items()}


def _supersedes_by_old_pack(branch: Workspace, base: Workspace) -> bool:
    edited = (
        pack for pack in branch.artifacts() if pack.is_evidence and base.files.get(pack.path) is not pack
    )
    successors = filter(None, map(branch.graph.successor, edited))
    return any(
        base.graph.holders(successor.handle) or successor.path in base.files for successor in successors
    )


def _spent_paths(
    copy: WorkingCopy, repository: Repository, merge_base: MergeBase, commit: str, seconds: int
) -> Iterator[str]:
    """Yields the files that the target took from the branch after this commit, and that changed again.

    A squash merge leaves the commit on the branch, but its waivers were for the edits that were merged.
    """
    prefix = find_prefix_at(copy, repository, commit)
    if prefix is None:
        return

    def changes(*selection: str, since: int = 0) -> Sequence[ChangedPath]:
        logged = list_commits(
            repository, ["--date-order", "--no-merges", "--full-history", *selection], [prefix]
        )
        recent = [other for other in logged if other.moment.timestamp() >= since]
        return [
            change for found in list_file_changes(repository, recent, [prefix]).values() for change in found
        ]

    merged = changes(f"{commit}..{merge_base.tip}", since=seconds)
    if not merged:
        return
    at_commit = {change.path: change for change in reversed(changes(f"{merge_base.base}..{commit}"))}
    later = changes(f"{commit}..HEAD", f"^{merge_base.base}")
    own = {(change.path, change.new_file) for change in (*at_commit.values(), *later)}
    newest = {
        change.path: change.new_file for change in reversed(merged) if (change.path, change.new_file) in own
    }
    for full_path, entry in newest.items():
        path = full_path.removeprefix(prefix)
        current = copy.workspace.files.get(path)
        text = File(path, next(repository.contents([entry])), ()).text.value if entry else None
        if text != (current.text.value if current else None):
            yield path
