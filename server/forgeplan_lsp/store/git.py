"""A workspace as it was at a git ref, read from git's objects: the working tree is left alone."""

from collections.abc import Iterator
from hashlib import sha1
from pathlib import Path

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.file_roles import parse_file, role_of
from forgeplan_lsp.engine.syntax.records import File, once_per_file
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, FOLDER_KINDS, STATE_FOLDER
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.store.commit_tree import CommitTree
from forgeplan_lsp.store.project import Project
from forgeplan_lsp.store.repository import Repository, TreeEntry


def workspace_at(project: Project, repository: Repository, commit: str | None) -> Workspace:
    """It shares with today's every file that has not changed, and the scores that rest on those alone."""
    then = project.workspace.fork()
    root = project.root.parent.resolve() / project.root.name
    committed = _committed_files(repository, commit, root, project.workspace) if commit else []
    # State is seldom committed, and then seldom current.
    files = {file.path: file for file in (*committed, *_files_at(then, STATE_FOLDER))}
    for path in [*then.files, *files]:
        then.put(path, files.get(path))
    return then


def drop_own_files(tip: Workspace, repository: Repository, base: str) -> None:
    """Those that this branch wrote itself, and that reached the tip by a squash or a cherry-pick."""
    options = ("--objects", "--no-object-names", "--full-history")
    own = set(repository.line("rev-list", *options, f"{base}..HEAD", "--", ".").split())
    for file in [it for it in tip.artifacts() if _object_id(it) in own]:
        tip.put(file.path, None)


@once_per_file
def _object_id(file: File) -> str:
    return sha1(b"blob %d\0%b" % (len(file.raw), file.raw), usedforsecurity=False).hexdigest()


def _committed_files(repository: Repository, commit: str, root: Path, today: Workspace) -> list[File]:
    tree = CommitTree(repository, commit)
    root = _root_before_a_move(tree, root, today)
    files: list[File] = []
    blobs: dict[str, TreeEntry] = {}
    for path, entry in _sources(tree, root, [CONFIG_PATH, *FOLDER_KINDS]):
        if entry is None:
            files += _files_at(today, path)
        elif (known := today.files.get(path)) and known.raw and _object_id(known) == entry.object_id:
            files.append(known)
        elif entry.size > limits.FILE_BYTES:
            files.append(parse_file(path, bytes(limits.FILE_BYTES + 1)))
        else:
            blobs[path] = entry
    for path, raw in zip(blobs, repository.contents(blobs.values()), strict=True):
        known = today.files.get(path)
        files.append(known if known and known.raw == raw else parse_file(path, raw, today.preset))
    return files


def _root_before_a_move(tree: CommitTree, root: Path, today: Workspace) -> Path:
    """Where the commit has no such folder: the one, gone since, that held most of today's files."""
    place = tree.resolve(root)
    if place is None or not tree.covers(place) or tree.entry(place):
        return root

    def shared(earlier: Path) -> int:
        paths = (f"{folder}/{name}" for folder in FOLDER_KINDS for name in tree.listing(earlier / folder))
        return sum(path in today.files for path in paths)

    gone = [folder for folder in tree.folders_named(root.name) if not folder.exists()]
    return max(filter(shared, gone), key=shared, default=root)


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
