"""What an operation declares. The command line, editor commands and MCP tools are made from that."""

from collections.abc import AsyncIterator, Callable, Coroutine, Generator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from forgeplan_lsp.engine.pausable import Job, Result, finish
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.operations.parameters import Parameters
from forgeplan_lsp.store.changes import require_possible, write_change
from forgeplan_lsp.store.locate import require_root, root_or_new
from forgeplan_lsp.store.lock import locked
from forgeplan_lsp.store.project import Project

Wanted = TypeVar("Wanted", bound=Parameters)
FrontEnd = Literal["cli", "editor", "mcp"]


class Writer:
    """What a front end lends to an operation that writes. This one writes to the disk."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        async with locked(self.project.root, self.report_waiting):
            yield

    def report_waiting(self) -> None:
        """Called once, when another process has held the lock for long enough to be noticed."""

    async def catch_up(self) -> None:
        finish(self.project.sync())

    def require_possible(self, change: Change) -> None:
        for file in change.files:
            require_possible(self.project.root, file)

    async def apply(self, change: Change) -> None:
        self.write(change)

    def write(self, change: Change) -> None:
        write_change(self.project.root, change)
        for file in change.files:
            self.project.refresh(file.path, file.destination)


@dataclass(frozen=True, kw_only=True)
class _Declared(Generic[Wanted]):
    name: str  # fpf_check is the tool forgeplan_fpf_check, and the editor command forgeplan.fpfCheck
    summary: str  # for a person: a line of help
    guidance: str  # for an agent: what it gives, and when to call it
    parameters: type[Wanted]
    result: Any  # a TypedDict, or a union of them
    words: str = ""  # on the command line, where that is not `name`
    abridged: Callable[[Any], Any] | None = None  # for an agent, whose context a long result would flood
    offered_by: tuple[FrontEnd, ...] = ("cli", "editor", "mcp")

    starts_workspace: bool = False  # where there is none

    def root(self, start: Path) -> Path:
        return root_or_new(start) if self.starts_workspace else require_root(start)

    @property
    def tool(self) -> str:
        return f"forgeplan_{self.name}"

    @property
    def command(self) -> str:
        first, *others = self.name.split("_")
        return f"forgeplan.{first}{''.join(map(str.title, others))}"


@dataclass(frozen=True, kw_only=True)
class Read(_Declared[Wanted], Generic[Wanted, Result]):
    run: Callable[[Project, Wanted], Result | Job[Result]]
    is_local: bool = False  # it reaches artifacts by their names alone, so the others need not be read

    def answer(self, project: Project, wanted: Wanted) -> Job[Result]:
        outcome = self.run(project, wanted)
        if isinstance(outcome, Generator):
            result: Result = yield from outcome
            return result
        return outcome


@dataclass(frozen=True, kw_only=True)
class Write(_Declared[Wanted], Generic[Wanted, Result]):
    run: Callable[[Writer, Wanted], Coroutine[Any, Any, Result]]
    only_adds: bool = False  # it changes and removes nothing that is there
    repeatable: bool = True  # a second run changes nothing


Operation = Read[Any, Any] | Write[Any, Any]
