"""What a branch is compared with, and its waivers: the commit trailers that let a blocking finding pass."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.vocabulary import name_key
from forgeplan_lsp.engine.workspace import Workspace

TRAILER = "Forgeplan-Accept"
PLACEHOLDER = "<reason>"
_NAME = r"""(?: "[^"\n]++" | '[^'\n]++' | `[^`\n]++` | [^\s,]++ )"""
# A trailer may be anywhere in a message, because a squash merge puts trailers in the middle.
# It also puts `* ` before each subject line.
_TRAILER = regex(
    rf"""
    ^[ \t]*+ (?:\*[ ])? {TRAILER}: [ \t]*+
    (?P<names> {_NAME} (?: ,[ \t]*+ [a-z]++-[0-9]++ (?![\w-]) )*+ )
    (?P<reason> .*+ (?: \n[ \t]++ (?!(?:\*[ ])?[\w-]++:) \S.*+ )*+ )    # an indented line continues it
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


class Waiver(NamedTuple):
    name: str  # an id, a slug or a path
    reason: str  # a waiver without a reason has no effect
    spent: frozenset[str] = frozenset()  # the paths whose waived edits were already merged

    def covers(self, *versions: File | None) -> bool:
        """Whether it applies to an edit of the file that has these versions."""
        files = [file for file in versions if file]
        return any(map(self._names, files)) and not any(file.path in self.spent for file in files)

    def _names(self, file: File) -> bool:
        if isinstance(file, Artifact) and name_key(self.name) in file.names:
            return True
        path = "/" + self.name.replace("\\", "/")
        return path.endswith(f"/{file.path}") or file.path.endswith(path)


def parse_waivers(message: str) -> Iterator[Waiver]:
    for trailer in _TRAILER.finditer(message.replace("\xa0", " ")):
        reason = " ".join(trailer["reason"].split()).removeprefix(PLACEHOLDER).lstrip("-–—:, ")
        for name in re.findall(_NAME, trailer["names"], re.VERBOSE):
            yield Waiver(name.strip("\"'`:"), reason)


class MergeBase(NamedTuple):
    ref: str
    tip: str | None  # None before the first commit
    base: str | None


class Baseline(NamedTuple):
    merge_base: MergeBase
    base: Workspace
    tip: Workspace | None  # the workspace at the ref, if the ref is ahead of the base
    waivers: tuple[Waiver, ...]
    commit_order: Mapping[str, int]  # by path of a pack in the base; a later commit has a higher number
