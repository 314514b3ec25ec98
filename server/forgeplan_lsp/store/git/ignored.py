"""Says which files git ignores, also inside submodules and behind symbolic links."""

import os
from pathlib import Path
from unicodedata import normalize

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.store.git.repository import GitError, repository_of
from forgeplan_lsp.store.programs import UntrustedError


class IgnoredFiles:
    def __init__(self, root: Path) -> None:
        self.found: set[Path] = set()  # the ignored files that were asked about
        self._root = root.resolve()
        self._listings: dict[Path, set[str] | None] = {}

    def check(self, file: Path) -> bool:
        """Whether git ignores the file or, if it is a link, the file that it leads to."""
        places = {file.parent.resolve() / file.name, file.resolve()}
        if os.path.isfile(file) and any(map(self._is_unlisted, places)):
            self.found.add(file.resolve())
            return True
        return False

    def _is_unlisted(self, place: Path) -> bool:
        """Asks each repository around the file, up to the one that holds the workspace."""
        for folder in place.parents:
            listed = self._listing(folder)
            if listed is None:
                continue
            if normalize("NFC", place.relative_to(folder).as_posix()) not in listed:
                return True
            if self._root.is_relative_to(folder):
                break
            place = folder
        return False

    def _listing(self, folder: Path) -> set[str] | None:
        if folder not in self._listings:
            is_checkout = os.path.isfile(folder / ".git") or os.path.lexists(folder / ".git/HEAD")
            self._listings[folder] = _list_unignored(folder) if is_checkout else None
        return self._listings[folder]


def _list_unignored(top: Path) -> set[str] | None:
    try:
        listed = repository_of(top).run("ls-files", "-zco", "--exclude-standard")
    except UntrustedError:
        return None  # in Restricted Mode, the report is only shown in the user's own editor
    except (GitError, OSError) as error:
        advice = "Run this where `git status` works, so that no ignored file is published."
        raise Refusal(f"Cannot tell which files git ignores: {error}.", advice) from None
    return {normalize("NFC", path).removesuffix("/") for path in os.fsdecode(listed).split("\0")}
