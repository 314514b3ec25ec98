"""What a branch is compared with. `git/baseline.py` reads it from the repository."""

from typing import NamedTuple

from forgeplan_lsp.engine.workspace import Workspace


class MergeBase(NamedTuple):
    ref: str
    tip: str | None  # None before the first commit
    base: str | None
    messages: tuple[str, ...]  # of the commits since the base


class Baseline(NamedTuple):
    merge_base: MergeBase
    base: Workspace
    tip: Workspace | None  # the workspace at the ref, if the ref is ahead of the base
