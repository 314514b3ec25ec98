"""Reads a workspace at a commit from git's objects, without changing the working tree."""

import os
from collections.abc import Callable, Iterator
from hashlib import sha1, sha256
from pathlib import Path
from typing import Protocol

from forgeplan_lsp.engine.file_roles import (
    LEADS_OUTSIDE,
    OTHER_TYPE,
    SUFFIXES,
    classify_file,
    parse_file,
    unreadable,
)
from forgeplan_lsp.engine.syntax.records import File, once_per_file
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, FOLDER_KINDS, STATE_FOLDER
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.store.git.commit_tree import CommitTree
from forgeplan_lsp.store.git.repository import Repository, is_same_folder


class WorkingCopy(Protocol):
    """The current workspace, and the .forgeplan folder that it was read from."""

    @property
    def root(self) -> Path: ...

    @property
    def workspace(self) -> Workspace: ...


def read_workspace_at(copy: WorkingCopy, repository: Repository, commit: str | None) -> Workspace:
    """Returns the workspace at the commit. Unchanged files and their scores are shared with `copy`."""
    workspace = copy.workspace.fork()
    committed = _committed_files(copy, repository, commit) if commit else []
    # Use the current state files: they are rarely committed, and often outdated if they are.
    files = {file.path: file for file in (*committed, *_files_at(workspace, STATE_FOLDER))}
    for path in [*workspace.files, *files]:
        workspace.put(path, files.get(path))
    return workspace


def find_prefix_at(copy: WorkingCopy, repository: Repository, commit: str) -> str | None:
    """Returns the workspace's path prefix in the commit, or None if it is outside the repository."""
    tree = CommitTree(repository, commit)
    place = tree.resolve(_root_in(tree, copy))
    if place is None or not tree.covers(place):
        return None
    return "".join(f"{name}/" for name in place.relative_to(repository.top).parts)


def drop_own_files(tip: Workspace, repository: Repository, base: str) -> None:
    """Removes from `tip` the files that came from this branch by a squash or a cherry-pick."""
    options = ("--objects", "--no-object-names", "--full-history", "--missing=print")
    listed = repository.line("rev-list", *options, f"{base}..HEAD", "--", ".")
    own, object_id = {line.removeprefix("?") for line in listed.split()}, _hash_of(base)
    for file in [artifact for artifact in tip.artifacts() if object_id(artifact) in own]:
        tip.put(file.path, None)


def _hash_of(commit: str) -> Callable[[File], str]:
    """Returns the hash function that this commit's repository uses for object ids."""
    return _sha256_id if len(commit) == 2 * sha256().digest_size else _sha1_id


@once_per_file
def _sha1_id(file: File) -> str:
    return sha1(_as_blob(file), usedforsecurity=False).hexdigest()


@once_per_file
def _sha256_id(file: File) -> str:
    return sha256(_as_blob(file)).hexdigest()


def _as_blob(file: File) -> bytes:
    return b"blob %d\0%b" % (len(file.raw), file.raw)


def _committed_files(copy: WorkingCopy, repository: Repository, commit: str) -> list[File]:
    tree, current, object_id = CommitTree(repository, commit), copy.workspace, _hash_of(commit)
    root = tree.resolve(_root_in(tree, copy))
    if root is None:
        return []
    files: list[File] = []
    changed: dict[str, Path] = {}
    for path, place in _places(tree, root, [CONFIG_PATH, *FOLDER_KINDS]):
        known = current.files.get(path)
        if not tree.covers(place):
            # The link was already checked when the current workspace was read.
            is_current = place.is_relative_to(root) or place == Path(os.path.realpath(copy.root / path))
            files += _files_at(current, path) if is_current else [_refused(path, LEADS_OUTSIDE)]
        elif place.suffix.lower() not in SUFFIXES[Path(path).suffix]:
            files.append(_refused(path, OTHER_TYPE))
        elif known and known.raw and object_id(known) == tree.listing(place.parent)[place.name].object_id:
            files.append(known)
        else:
            changed[path] = place
    contents = tree.contents(changed.values())
    for path, place in changed.items():
        known, raw = current.files.get(path), contents[place]
        files.append(known if known and raw and known.raw == raw else parse_file(path, raw, current.preset))
    return files


def _refused(path: str, why: str) -> File:
    return unreadable(path, f"This cannot be read: {why}.")


def _root_in(tree: CommitTree, copy: WorkingCopy) -> Path:
    """Returns the workspace's folder in the commit.

    If the workspace has moved, that is the removed folder that contained most of the current files.
    """
    root, current = copy.root.parent.resolve() / copy.root.name, copy.workspace
    place = tree.resolve(root)
    if place is None or not tree.covers(place) or tree.entry(place):
        return root

    def shared(earlier: Path) -> int:
        paths = (f"{folder}/{name}" for folder in FOLDER_KINDS for name in tree.listing(earlier / folder))
        return sum(path in current.files for path in paths)

    namesakes = tree.folders_named(root.name)
    if mounted := next((folder for folder in namesakes if is_same_folder(folder, root)), None):
        return mounted
    gone = [folder for folder in namesakes if not folder.exists()]
    return max(filter(shared, gone), key=shared, default=root)


def _places(tree: CommitTree, root: Path, paths: list[str]) -> Iterator[tuple[str, Path]]:
    """Yields the location of each file at these paths. A folder outside the repository is not listed."""
    for path in paths:
        place = tree.resolve(root / path)
        if place is None:
            continue
        if not tree.covers(place):
            yield path, place
        elif path in FOLDER_KINDS:
            kinds = {
                name: entry.kind
                for name, entry in tree.listing(place).items()
                if classify_file(f"{path}/{name}")
            }
            yield from ((f"{path}/{name}", place / name) for name in kinds if kinds[name] == "file")
            yield from _places(tree, root, [f"{path}/{name}" for name in kinds if kinds[name] == "link"])
        elif (entry := tree.entry(place)) and entry.kind == "file":
            yield path, place


def _files_at(workspace: Workspace, path: str) -> list[File]:
    """Returns the file at the path, or the files in that folder."""
    if classify_file(path):
        return [workspace.files[path]] if path in workspace.files else []
    return [file for name, file in workspace.files.items() if name.partition("/")[0] == path]
