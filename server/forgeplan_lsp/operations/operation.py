"""What an operation declares. The command line, editor commands and MCP tools are made from that."""

from collections.abc import AsyncIterator, Callable, Coroutine, Generator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar

from forgeplan_lsp.engine.pausable import Job, Result, finish
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.operations.formatter import ONLY_JSON, Formatter
from forgeplan_lsp.operations.parameters import Parameters
from forgeplan_lsp.store.disk import forgeplan_index, journal
from forgeplan_lsp.store.disk.changes import require_possible, write_change
from forgeplan_lsp.store.disk.index_update import list_revisions, needs_index_update
from forgeplan_lsp.store.disk.locate import find_root_or_new, require_root
from forgeplan_lsp.store.disk.lock import locked
from forgeplan_lsp.store.disk.project import Project
from forgeplan_lsp.store.disk.snapshot import Snapshot

if TYPE_CHECKING:  # commands that only read do not load the code that plans edits
    from forgeplan_lsp.operations.edit_flow import Foresee, PlannedEdit

Params = TypeVar("Params", bound=Parameters)
FrontEnd = Literal["cli", "editor", "mcp"]


class Writer:
    """What a front end lends to an operation that writes. This one writes to the disk."""

    def __init__(self, project: Project, foresee: "Foresee") -> None:
        self.project = project
        self.foresee = foresee
        self.warnings: list[str] = []  # about what happened around the write

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        try:
            async with locked(self.project.root, self.pause, self.report_waiting):
                if journal.exists(self.project.root):
                    await self.recover()
                yield
        finally:
            self.update_index()

    async def finish_interrupted_edit(self) -> None:
        """Before an edit is planned. If another process is still writing, this waits for it."""
        if journal.exists(self.project.root):
            async with self.locked():
                pass

    async def recover(self) -> None:
        try:
            finished = journal.recover(self.project.root)
        finally:
            await self.catch_up()
        if finished:
            self.warnings.append("An earlier edit had been interrupted. It was finished first.")
            self.project.own_edits.add_saved(finished)

    def update_index(self) -> None:
        update = self.project.take_index_update()
        if update and (warning := forgeplan_index.update_index(self.project.root, update)):
            self.warnings.append(warning)

    async def require_working_index(self, change: Change) -> None:
        if self._changes_index(change):
            forgeplan_index.require_updatable(self.project.root)
            await self.wait_for(partial(forgeplan_index.require_working, self.project.root))

    def _changes_index(self, change: Change) -> bool:
        return forgeplan_index.has_index(self.project.root) and any(
            map(needs_index_update, list_revisions(change))
        )

    async def wait_for(self, work: Callable[[], Result]) -> Result:
        """Runs work that may block, while a server goes on answering."""
        import asyncio  # slow to import, and the command line does without it

        return await asyncio.to_thread(work)

    async def pause(self, seconds: float) -> None:
        import asyncio

        await asyncio.sleep(seconds)

    def report_waiting(self) -> None:
        """Called once, when another process has held the lock for long enough to be noticed."""

    async def catch_up(self) -> None:
        finish(self.project.sync())

    def require_possible(self, change: Change) -> None:
        for file in change.files:
            require_possible(self.project.root, file)
        if self._changes_index(change):
            forgeplan_index.require_updatable(self.project.root)

    async def confirm(self, plan: "PlannedEdit") -> None:
        """Called before the lock is taken. A front end that can ask the user does so here."""

    async def apply(self, plan: "PlannedEdit") -> None:
        self.write(plan.proposal.change)

    def write(self, change: Change) -> None:
        write_change(self.project.root, change)
        for file in change.files:
            self.project.refresh(file.path, file.destination)
        self.project.own_edits.add_saved(change)


class Limit(NamedTuple):
    """How much of one value in a result an agent gets. The result's `omitted` counts the rest."""

    path: str  # a key, or "packs.checks" for the key `checks` in each item of `packs`
    most: int  # items of a list, or characters of a text, which is cut at the end of a line
    rank: Callable[[Any], int] | None = None  # the lowest are kept. Default: the first


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class _Declared(Generic[Params]):
    name: str  # fpf_check is the tool forgeplan_fpf_check, and the editor command forgeplan.fpfCheck
    summary: str  # for a person: a line of help
    guidance: str = ""  # for an agent: one line, which also explains any parameter whose name does not
    parameters: type[Params]
    result: Any  # a TypedDict, or a union of them
    output: Formatter = ONLY_JSON  # how the command line prints the result
    words: str = ""  # on the command line, where that is not `name`
    agent_limits: tuple[Limit, ...] = ()  # over MCP, since a long result would flood an agent's context
    offered_by: tuple[FrontEnd, ...] = ("cli", "editor", "mcp")
    starts_workspace: bool = False  # where there is none
    notes_unreadable: bool = True  # False if it shows no score, or reports each unreadable file itself
    is_local: bool = False  # it reaches artifacts by their names alone, so the others need not be read
    reads_only_config: bool = False

    def root(self, start: Path) -> Path:
        return find_root_or_new(start) if self.starts_workspace else require_root(start)

    @property
    def tool(self) -> str:
        return f"forgeplan_{self.name}"

    @property
    def command(self) -> str:
        first, *others = self.name.split("_")
        return f"forgeplan.{first}{''.join(map(str.title, others))}"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Read(_Declared[Params], Generic[Params, Result]):
    run: Callable[[Snapshot, Params], Result | Job[Result]]
    uses_git: bool = False  # it may wait for git, so a server runs it in a worker thread

    def answer(self, snapshot: Snapshot, params: Params) -> Job[Result]:
        outcome = self.run(snapshot, params)
        if isinstance(outcome, Generator):
            result: Result = yield from outcome
            return result
        return outcome


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Write(_Declared[Params], Generic[Params, Result]):
    run: Callable[[Writer, Params], Coroutine[Any, Any, Result]]
    only_adds: bool = False  # it changes and removes nothing that is there
    repeatable: bool = True  # a second run changes nothing


Operation = Read[Any, Any] | Write[Any, Any]
