"""What a family of diagnostics declares, and what its detection is given."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Generic, NamedTuple

from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.rules.rule_counts import Census
from forgeplan_lsp.engine.syntax.records import AnyFile, Code, Fix, Problem
from forgeplan_lsp.engine.workspace import Workspace

_NOTES_PER_CHECK = 500  # each may search for a nearest name


class RuleReport(NamedTuple):
    """What takes a pass over the whole workspace to know."""

    config: Config
    census: Census
    moves: Counter[tuple[str | None, str | None]] | None = None  # against the saved config, where it differs


class Context(NamedTuple):
    workspace: Workspace
    codes: Collection[str]  # of every family
    report: RuleReport | None = None


@dataclass(frozen=True)
class Family(Generic[AnyFile]):
    codes: tuple[Code, ...]
    applies_to: type[AnyFile]
    detect: Callable[[Context, AnyFile], Iterable[Problem]]
    costly_fixes: Callable[[Workspace, AnyFile, Problem], Iterable[Fix]] | None = None  # made on request
    while_closed: bool = False  # the fault spoils other files' answers
    is_file_fault: bool = True  # and so is among the `problems` of a check


def config_notes(config: Config, *checks: Callable[[Config], Iterable[Problem]]) -> list[Problem]:
    """What these checks find in a valid config."""
    if config.problems:
        return []
    notes = (note for check in checks for note in islice(check(config), _NOTES_PER_CHECK))
    return list(dict.fromkeys(notes))  # an alias leads to the same place again
