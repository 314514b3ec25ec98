"""What a branch is compared with. `features/gate/loading/baseline.py` reads it from the repository."""

from collections.abc import Mapping
from typing import NamedTuple

from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.waivers import Waiver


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
