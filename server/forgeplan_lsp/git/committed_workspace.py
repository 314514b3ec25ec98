"""A workspace as it was at a git ref, read from git's objects: the working tree is left alone."""

import os
from collections.abc import Callable, Iterator
from hashlib import sha1, sha256
from pathlib import Path
from typing import Protocol

from forgeplan_lsp.engine.file_roles import (
    LEADS_OUTSIDE,
    OTHER_TYPE,
    SUFFIXES,
    parse_file,
    role_of,
    unreadable,
)
from forgeplan_lsp.engine.syntax.records import File, once_per_file
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, FOLDER_KINDS, STATE_FOLDER
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.git.commit_tree import CommitTree
from forgeplan_lsp.git.repository import Repository


class WorkingCopy(Protocol):
    """Today's workspace, and the .forgeplan folder that it was read from."""

    @property
    def root(self) -> Path: ...

    @property
    def workspace(self) -> Workspace: ...


def workspace_at(copy: WorkingCopy, repository: Repository, commit: str | None) -> Workspace:
    """It shares with today's every file that has not changed, and the scores that rest on those alone."""
    then = copy.workspace.fork()
    committed = _committed_files(copy, repository, commit) if commit else []
    # State is seldom committed, and then seldom current.
    files = {file.path: file for file in (*committed, *_files_at(then, STATE_FOLDER))}
    for path in [*then.files, *files]:
        then.put(path, files.get(path))
    return then


def prefix_at(copy: WorkingCopy, repository: Repository, commit: str) -> str | None:
    """What the workspace's paths start with in the commit. None if it is outside the repository."""
    tree = CommitTree(repository, commit)
    place = tree.resolve(_root_in(tree, copy))
    if place is None or not tree.covers(place):
        return None
    return "".join(f"{name}/" for name in place.relative_to(repository.top).parts)


def drop_own_files(tip: Workspace, repository: Repository, base: str) -> None:
    """Those that this branch wrote itself, and that reached the tip by a squash or a cherry-pick."""
    options = ("--objects", "--no-object-names", "--full-history", "--missing=print")
    listed = repository.line("rev-list", *options, f"{base}..HEAD", "--", ".")
    own, object_id = {it.removeprefix("?") for it in listed.split()}, _hash_of(base)
    for file in [it for it in tip.artifacts() if object_id(it) in own]:
        tip.put(file.path, None)


def _hash_of(commit: str) -> Callable[[File], str]:
    """The one that this commit's repository names its objects by."""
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
    tree, today, object_id = CommitTree(repository, commit), copy.workspace, _hash_of(commit)
    root = tree.resolve(_root_in(tree, copy))
    if root is None:
        return []
    files: list[File] = []
    changed: dict[str, Path] = {}
    for path, place in _places(tree, root, [CONFIG_PATH, *FOLDER_KINDS]):
        known = today.files.get(path)
        if not tree.covers(place):
            # Whether a link is the user's own has been decided for today's.
            is_todays = place.is_relative_to(root) or place == Path(os.path.realpath(copy.root / path))
            files += _files_at(today, path) if is_todays else [_refused(path, LEADS_OUTSIDE)]
        elif place.suffix.lower() not in SUFFIXES[Path(path).suffix]:
            files.append(_refused(path, OTHER_TYPE))
        elif known and known.raw and object_id(known) == tree.listing(place.parent)[place.name].object_id:
            files.append(known)
        else:
            changed[path] = place
    contents = tree.contents(changed.values())
    for path, place in changed.items():
        known, raw = today.files.get(path), contents[place]
        files.append(known if known and raw and known.raw == raw else parse_file(path, raw, today.preset))
    return files


def _refused(path: str, why: str) -> File:
    return unreadable(path, f"This cannot be read: {why}.")


def _root_in(tree: CommitTree, copy: WorkingCopy) -> Path:
    """Where the commit has no such folder: the one, gone since, that held most of today's files."""
    root, today = copy.root.parent.resolve() / copy.root.name, copy.workspace
    place = tree.resolve(root)
    if place is None or not tree.covers(place) or tree.entry(place):
        return root

    def shared(earlier: Path) -> int:
        paths = (f"{folder}/{name}" for folder in FOLDER_KINDS for name in tree.listing(earlier / folder))
        return sum(path in today.files for path in paths)

    gone = [folder for folder in tree.folders_named(root.name) if not folder.exists()]
    return max(filter(shared, gone), key=shared, default=root)


def _places(tree: CommitTree, root: Path, paths: list[str]) -> Iterator[tuple[str, Path]]:
    """Where each file at these paths is. A folder outside the repository is given whole."""
    for path in paths:
        place = tree.resolve(root / path)
        if place is None:
            continue
        if not tree.covers(place):
            yield path, place
        elif path in FOLDER_KINDS:
            kinds = {name: it.kind for name, it in tree.listing(place).items() if role_of(f"{path}/{name}")}
            yield from ((f"{path}/{name}", place / name) for name in kinds if kinds[name] == "file")
            yield from _places(tree, root, [f"{path}/{name}" for name in kinds if kinds[name] == "link"])
        elif (entry := tree.entry(place)) and entry.kind == "file":
            yield path, place


def _files_at(workspace: Workspace, path: str) -> list[File]:
    """That file, or those in that folder."""
    if role_of(path):
        return [workspace.files[path]] if path in workspace.files else []
    return [file for name, file in workspace.files.items() if name.partition("/")[0] == path]
