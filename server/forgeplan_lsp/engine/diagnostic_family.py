"""The definition of a family of diagnostics, and the context that its detection receives."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import islice
from typing import Generic, NamedTuple

from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.rules.rule_counts import RuleCounts
from forgeplan_lsp.engine.syntax.records import AnyFile, Code, Fix, Problem
from forgeplan_lsp.engine.workspace import Workspace

_MAX_PROBLEMS_PER_DETECTOR = 500  # each problem may need a slow search for a similar name


class RuleReport(NamedTuple):
    """The effect of the rules on all artifacts. Computing it takes a pass over the whole workspace."""

    config: Config
    counts: RuleCounts
    # Bucket changes (before, after) compared with the saved config. None if there are no unsaved edits.
    moves: Counter[tuple[str | None, str | None]] | None = None


class Context(NamedTuple):
    workspace: Workspace
    codes: Collection[str]  # the codes of all families
    report: RuleReport | None = None


class Family(NamedTuple, Generic[AnyFile]):
    codes: tuple[Code, ...]
    applies_to: type[AnyFile]
    detect: Callable[[Context, AnyFile], Iterable[Problem]]
    # Fixes that are slow to compute, and so are computed only on request.
    costly_fixes: Callable[[Workspace, AnyFile, Problem], Iterable[Fix]] | None = None
    while_closed: bool = False  # also reported for closed files, because it affects other files' results
    is_file_problem: bool = True  # listed under `problems` in the result of `fpf check`


def find_config_problems(config: Config, *detectors: Callable[[Config], Iterable[Problem]]) -> list[Problem]:
    """Run the detectors on a valid config. Return nothing for an invalid one."""
    if config.problems:
        return []
    problems: list[Problem] = []
    for detect in detectors:
        problems += islice(detect(config), _MAX_PROBLEMS_PER_DETECTOR)
    return list(dict.fromkeys(problems))  # a YAML alias can report the same place twice
