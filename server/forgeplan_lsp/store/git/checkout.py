"""Refuses a checkout whose workspace on disk is incomplete, or differs from what git records."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, FOLDER_KINDS
from forgeplan_lsp.store.git.repository import Repository

SHALLOW_ADVICE = (
    "This clone is shallow: run `git fetch --unshallow`, or set `fetch-depth: 0` in actions/checkout."
)


_SKIPPED_OR_SUBMODULE = regex(rb"(?:^|\0)(?:S \d+|. (160000)) (\w+) \d\t([^\0]+)")


class _OptionalEntry(NamedTuple):
    """An entry of git's index that a plain checkout may not write to disk."""

    path: Path
    submodule_commit: str | None  # None for a file that a sparse checkout may leave out


def require_whole_checkout(repository: Repository, root: Path) -> None:
    for path, commit in _optional_entries(repository, root):
        name = path.relative_to(repository.top)
        if commit and (path / ".git").exists():
            submodule = repository.submodule(path, commit)
            if submodule.commit("HEAD") != commit:
                raise Refusal(
                    f"The submodule {name.as_posix()} is not at the commit that this repository records.",
                    "Run `git submodule update`, or record its new commit with `git add`.",
                )
            require_whole_checkout(submodule, root)
        elif commit:
            raise Refusal(
                f"The submodule {name.as_posix()} is not checked out.",
                "Run `git submodule update --init`, or set `submodules: true` in actions/checkout.",
            )
        elif not os.path.lexists(path):
            folder = root.resolve() if path.is_relative_to(root.resolve()) else path.parent
            argument = shlex.quote(Path(os.path.relpath(folder, repository.top)).as_posix())
            raise Refusal(
                f"This sparse checkout leaves out {name.as_posix()}.",
                f"Run `git sparse-checkout add {argument}` in {repository.top}.",
            )


def require_one_repository(repository: Repository, root: Path) -> None:
    """Refuses a workspace that contains a submodule, since two histories have no common order."""
    for path, commit in _optional_entries(repository, root):
        if commit:
            raise Refusal(
                f"{path.relative_to(repository.top).as_posix()} is a submodule with its own history.",
                "Keep these files in one repository, or use `lint --since` to compare two commits.",
            )


def _optional_entries(repository: Repository, root: Path) -> Iterator[_OptionalEntry]:
    places = {Path(os.path.realpath(root / name)) for name in (CONFIG_PATH, *FOLDER_KINDS)}
    above = {folder for place in places for folder in place.parents}
    index = repository.run("ls-files", "-z", "-t", "--stage", "--full-name", "--", ":/")
    for is_submodule, object_id, name in _SKIPPED_OR_SUBMODULE.findall(index):
        path = repository.top / os.fsdecode(name)
        if path in places or path in above or (path.parent in places and not is_submodule):
            yield _OptionalEntry(path, object_id.decode() if is_submodule else None)


def require_whole_history(repository: Repository) -> None:
    if repository.is_shallow:
        raise Refusal("The git history is incomplete.", SHALLOW_ADVICE)
