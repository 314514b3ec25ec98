"""The change that an editing operation proposes, and what to tell the user about it."""

from typing import NamedTuple

from forgeplan_lsp.engine.syntax.change import Change


class Left(NamedTuple):
    """A line that still contains the old id after a rename."""

    path: str
    line: int  # from 1
    why: str


class Proposal(NamedTuple):
    id: str  # the artifact's id after the change
    change: Change
    outcome: str  # what was done, as in "Activated PRD-001.", and any next step
    warnings: tuple[str, ...] = ()
    left: tuple[Left, ...] = ()
    title: str = ""  # such as "Activate PRD-001"
    verb: str = ""  # such as "Activate". It labels the button that confirms the change
    caution: str = ""  # with one, the editor always asks first
    renamed_from: str = ""  # the old id, after a rename
    skips_gate_warnings: bool = False  # for results that were just obtained, and for automatic fixes

    @property
    def left_warnings(self) -> list[str]:
        """Lists every line of `left`, by its reason."""
        places: dict[str, list[str]] = {}
        for path, line, why in self.left:
            places.setdefault(why, []).append(f"{path}:{line}")
        return [f"{self.renamed_from} was not changed {why}: {', '.join(at)}." for why, at in places.items()]
