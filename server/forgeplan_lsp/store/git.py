"""A workspace as it was at a git ref, read from git's objects: the working tree is left alone."""

from collections.abc import Iterator
from pathlib import Path

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.file_roles import parse_file, role_of
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import quote
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, FOLDER_KINDS, STATE_FOLDER
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.store.commit_tree import CommitTree
from forgeplan_lsp.store.project import Project
from forgeplan_lsp.store.repository import GitError, Repository, TreeEntry, repository_of


def workspace_at(project: Project, ref: str) -> Workspace:
    today = project.workspace
    then = Workspace(today.now, today.preset)
    root = project.root.parent.resolve() / project.root.name
    try:
        # A linked .forgeplan belongs to the repository that the link is in, wherever it leads.
        repository = repository_of(root.parent if root.is_symlink() else root)
        commit = repository.commit(ref)
        files = _committed_files(repository, commit, root, today) if commit else []
    except OSError as error:
        raise Refusal(f"git cannot be run: {error.strerror}.", "Install git, or drop --since.") from None
    except GitError as error:
        detail = str(error) or "no such commit"
        advice = "Name a branch, tag or commit. In a shallow clone, fetch it first."
        raise Refusal(f"Cannot read the git ref {quote(ref)}: {detail}.", advice) from None
    # State is seldom committed, and then seldom current.
    for file in (*files, *_files_at(today, STATE_FOLDER)):
        then.put(file.path, file)
    return then


def _committed_files(repository: Repository, commit: str, root: Path, today: Workspace) -> list[File]:
    tree = CommitTree(repository, commit)
    files: list[File] = []
    blobs: dict[str, TreeEntry] = {}
    for path, entry in _sources(tree, root, [CONFIG_PATH, *FOLDER_KINDS]):
        if entry is None:
            files += _files_at(today, path)
        elif entry.size > limits.FILE_BYTES:
            files.append(parse_file(path, bytes(limits.FILE_BYTES + 1)))
        else:
            blobs[path] = entry
    for path, raw in zip(blobs, repository.contents(blobs.values()), strict=True):
        known = today.files.get(path)
        files.append(known if known and known.raw == raw else parse_file(path, raw, today.preset))
    return files


def _sources(tree: CommitTree, root: Path, paths: list[str]) -> Iterator[tuple[str, TreeEntry | None]]:
    """The entry of each file at these paths. None for a file or folder that the commit does not cover."""
    for path in paths:
        place = tree.resolve(root / path)
        if place is None:
            continue
        if not tree.covers(place):
            yield path, None
        elif path in FOLDER_KINDS:
            yield from _sources_in_folder(tree, root, path, tree.listing(place))
        elif (entry := tree.entry(place)) and entry.kind == "file":
            yield path, entry


def _sources_in_folder(
    tree: CommitTree, root: Path, folder: str, listing: dict[str, TreeEntry]
) -> Iterator[tuple[str, TreeEntry | None]]:
    entries = {path: entry for name, entry in listing.items() if role_of(path := f"{folder}/{name}")}
    yield from ((path, entry) for path, entry in entries.items() if entry.kind == "file")
    yield from _sources(tree, root, [path for path, entry in entries.items() if entry.kind == "link"])


def _files_at(workspace: Workspace, path: str) -> list[File]:
    """That file, or those in that folder."""
    if role_of(path):
        return [workspace.files[path]] if path in workspace.files else []
    return [file for name, file in workspace.files.items() if name.partition("/")[0] == path]
