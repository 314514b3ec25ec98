"""Sends diagnostics and side bar rows to the client, if they differ from what was sent last."""

import asyncio
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import NamedTuple

from lsprotocol import types

from forgeplan_lsp.engine.code.affected import read_affected_files
from forgeplan_lsp.engine.diagnostic_family import RuleReport
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.rule_counts import count_moves, count_rules
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import FILE_START, File, Problem
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.diagnostics.registry import cap_problems, grade_problems
from forgeplan_lsp.features.verdict.diagnostic import diagnose_closed_file, diagnose_open_file
from forgeplan_lsp.features.verdict.side_bar import OverviewHeading, OverviewUpdate, SideBarRow, build_row
from forgeplan_lsp.lsp.check_watch import CheckWatch
from forgeplan_lsp.lsp.client import Client
from forgeplan_lsp.lsp.convert import View
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace
from forgeplan_lsp.lsp.scheduler import Scheduler

OVERVIEW = "forgeplan/overview"
CHANGED = "forgeplan/changed"
_ROWS_PER_MESSAGE = 100
_AT_ONCE = 16
_SETTLE_SECONDS = 0.15


class _Sent(NamedTuple):
    uri: str
    file: File | None
    problems: list[Problem]
    diagnostics: list[types.Diagnostic]


@dataclass
class _Outbox:
    checks: CheckWatch
    edited: dict[str, None] = field(default_factory=dict)  # sent first, even if nothing differs
    outdated: set[str] = field(default_factory=set)  # by new settings or new results of checks
    backlog: set[str] = field(default_factory=set)
    sent: dict[str, _Sent] = field(default_factory=dict)
    rows: dict[str, SideBarRow] = field(default_factory=dict)
    heading: OverviewHeading | None = None
    scheduled: bool = False
    draining: asyncio.Task[None] | None = None
    checking_paths: asyncio.Task[None] | None = None
    announcing: asyncio.TimerHandle | None = None


class Publisher:
    def __init__(self, client: Client, scheduler: Scheduler) -> None:
        self._client, self._scheduler = client, scheduler
        self._outboxes: dict[OpenWorkspace, _Outbox] = {}
        self._subscribed = False
        self._refresh: asyncio.TimerHandle | None = None

    def schedule(self, opened: OpenWorkspace, edited: str | None = None) -> None:
        """Publishes after the messages that have already arrived, so a burst of edits is published once."""
        outbox = self._outbox(opened)
        if edited:
            outbox.edited[edited] = None
        if (opened.ready.is_set() or opened.can_answer_early) and not outbox.scheduled:
            outbox.scheduled = True
            asyncio.get_running_loop().call_soon(self._flush, opened, outbox)

    def checks(self, opened: OpenWorkspace) -> CheckWatch:
        return self._outbox(opened).checks

    def republish(self) -> None:
        for opened, outbox in self._outboxes.items():
            outbox.outdated.update(opened.project.workspace.files)
            self.schedule(opened)

    def subscribe(self) -> None:
        self._subscribed = True
        for outbox in self._outboxes.values():
            outbox.rows, outbox.heading = {}, None
        self.republish()

    async def drained(self, opened: OpenWorkspace) -> None:
        """Waits until all pending diagnostics and rows have been sent."""
        await asyncio.sleep(0)  # a flush that is scheduled comes first
        outbox = self._outboxes.get(opened)
        if outbox and outbox.draining:
            await asyncio.wait([outbox.draining])

    def announce(self, opened: OpenWorkspace) -> None:
        """Tells the client to ask again: advice and reports can change while every row stays the same."""
        outbox = self._outboxes.get(opened)

        def send(outbox: _Outbox) -> None:
            outbox.announcing = None
            self._client.server.protocol.notify(CHANGED, {"workspace": opened.project.root.as_uri()})

        if self._subscribed and outbox and outbox.announcing is None:
            outbox.announcing = asyncio.get_running_loop().call_later(_SETTLE_SECONDS, send, outbox)

    def check_paths(self, opened: OpenWorkspace) -> None:
        """Finds, in the background, the paths under Affected Files of the open files that match nothing."""
        outbox = self._outboxes.get(opened)
        if outbox and (outbox.checking_paths is None or outbox.checking_paths.done()):
            outbox.checking_paths = self._scheduler.spawn(self._check_paths(opened))

    def withdraw(self, opened: OpenWorkspace) -> None:
        outbox = self._outbox(opened)
        del self._outboxes[opened]
        outbox.backlog.clear()
        for sent in outbox.sent.values():
            self._send(sent.uri, [])
        if self._subscribed:
            update: OverviewUpdate = {**_heading(opened), "closed": True, "changed": [], "removed": []}
            self._client.server.protocol.notify(OVERVIEW, update)

    def shown(self, opened: OpenWorkspace, path: str) -> File | None:
        """A file of the workspace, or a source file in which a check fails."""
        source, _ = self.checks(opened).problems.get(path, (None, []))
        return opened.project.shown(path) or source

    def problems(self, opened: OpenWorkspace, file: File) -> list[Problem]:
        _, failed_checks = self.checks(opened).problems.get(file.path, (None, []))
        is_source = opened.project.shown(file.path) is None
        return failed_checks if is_source else self._own_problems(opened, file) + failed_checks

    def _outbox(self, opened: OpenWorkspace) -> _Outbox:
        if opened not in self._outboxes:
            checks = CheckWatch(opened.project, self._scheduler, partial(self._outdate, opened))
            self._outboxes[opened] = _Outbox(checks)
        return self._outboxes[opened]

    def _outdate(self, opened: OpenWorkspace, paths: set[str]) -> None:
        if outbox := self._outboxes.get(opened):
            outbox.outdated |= paths
            self.schedule(opened)

    def _own_problems(self, opened: OpenWorkspace, file: File) -> list[Problem]:
        workspace, settings = opened.project.workspace, self._client.settings
        if file.path not in opened.open:
            return diagnose_closed_file(workspace, file, settings)
        problems = diagnose_open_file(workspace, file, settings, opened.report)
        saved = opened.project.saved.get(file.path)
        if saved and file.readable and not saved.readable:
            # The editor decoded the file, but other programs cannot read the saved version.
            on_disk = [
                problem._replace(span=FILE_START)
                for problem in saved.problems
                if problem.code == "unreadable-file"
            ]
            problems += grade_problems(workspace, file, on_disk)
        return problems

    def _flush(self, opened: OpenWorkspace, outbox: _Outbox) -> None:
        outbox.scheduled = False
        if self._outboxes.get(opened) is not outbox:
            return
        opened.project.set_time(datetime.now(UTC))
        if not opened.ready.is_set():
            self._publish_early(opened, outbox)
            return
        touched, outbox.outdated = opened.project.take_touched() | outbox.outdated, set()
        edited, outbox.edited = outbox.edited, {}
        outbox.backlog |= touched | outbox.checks.update(touched)
        # Clear removed files first: a removed and an added file may have the same URI.
        for path in [path for path in touched if path in outbox.sent and not self.shown(opened, path)]:
            self._publish(opened, outbox, path)
        for path in edited | opened.open:
            self._publish(opened, outbox, path, always=path in edited)
        if touched:
            self._refresh_soon()
            self._report_soon(opened)
            self.announce(opened)
            self.check_paths(opened)
        if outbox.draining is None or outbox.draining.done():
            job = self._drain(opened, outbox)
            if len(list(islice(job, _AT_ONCE))) == _AT_ONCE:
                outbox.draining = self._scheduler.spawn(self._scheduler.run(job))

    def _publish_early(self, opened: OpenWorkspace, outbox: _Outbox) -> None:
        is_final = opened.can_answer_early
        for path in opened.open:
            file = opened.project.shown(path)
            if is_final and isinstance(file, Artifact) and is_final(partial(self.problems, opened, file)):
                self._publish(opened, outbox, path, always=path in outbox.edited)
                outbox.edited.pop(path, None)

    def _drain(self, opened: OpenWorkspace, outbox: _Outbox) -> Job[None]:
        """Publishes closed files and side bar rows, of which there may be thousands."""
        workspace = opened.project.workspace
        changed: list[SideBarRow] = []
        removed: list[str] = []
        while outbox.backlog:
            path = outbox.backlog.pop()
            if path not in opened.open:
                self._publish(opened, outbox, path)
            if self._subscribed:
                artifact, old = workspace.graph.artifacts.get(path), outbox.rows.pop(path, None)
                if artifact:
                    uri = old["uri"] if old else (opened.project.root / path).as_uri()
                    outbox.rows[path] = new = build_row(workspace, artifact, uri)
                    if new != old:
                        changed.append(new)
                elif old:
                    removed.append(old["uri"])
                # Send a removal at once, so that one message never both changes and removes a row.
                if removed or len(changed) >= _ROWS_PER_MESSAGE:
                    self._send_rows(
                        opened,
                        outbox,
                        [new_row for new_row in changed if new_row["uri"] not in removed],
                        removed,
                    )
                    changed, removed = [], []
            yield
        if self._subscribed and self._outboxes.get(opened) is outbox:
            self._send_rows(opened, outbox, changed, removed)

    def _send_rows(
        self, opened: OpenWorkspace, outbox: _Outbox, changed: list[SideBarRow], removed: list[str]
    ) -> None:
        heading = _heading(opened)
        if changed or removed or heading != outbox.heading:
            outbox.heading = heading
            update: OverviewUpdate = {**heading, "changed": changed, "removed": removed}
            self._client.server.protocol.notify(OVERVIEW, update)

    def _publish(self, opened: OpenWorkspace, outbox: _Outbox, path: str, always: bool = False) -> None:
        file, sent = self.shown(opened, path), outbox.sent.get(path)
        problems = cap_problems(self.problems(opened, file)) if file else []
        if not (problems or sent or always):
            return
        if sent and not always and (sent.file, sent.problems) == (file, problems) and path in opened.open:
            return
        uri = opened.uri(path)
        diagnostics = (
            [View(self._client, opened, file).diagnostic(problem) for problem in problems] if file else []
        )
        if sent and sent.uri != uri:
            self._send(sent.uri, [])
        if always or not sent or (sent.uri, sent.diagnostics) != (uri, diagnostics):
            self._send(uri, diagnostics, opened.open[path].version if path in opened.open else None)
        outbox.sent.pop(path, None)
        if diagnostics:
            outbox.sent[path] = _Sent(uri, file, problems, diagnostics)

    def _send(self, uri: str, diagnostics: list[types.Diagnostic], version: int | None = None) -> None:
        self._client.server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, version)
        )

    def _refresh_soon(self) -> None:
        if self._refresh:
            self._refresh.cancel()
        self._refresh = asyncio.get_running_loop().call_later(
            _SETTLE_SECONDS, self._client.refresh_decorations
        )

    async def _check_paths(self, opened: OpenWorkspace) -> None:
        workspace, checked = opened.project.workspace, list[Artifact]()
        while (artifacts := _open_with_paths(opened)) != checked:  # they may be edited during a check
            unmatched = await asyncio.to_thread(opened.project.sources.unmatched, artifacts)
            digests = await asyncio.to_thread(opened.project.sources.digests, artifacts)
            checked = artifacts
            is_changed = (unmatched, digests) != (workspace.unmatched_paths, workspace.source_digests)
            if is_changed and opened in self._outboxes:
                workspace.unmatched_paths, workspace.source_digests = unmatched, digests
                self.schedule(opened)

    def _report_soon(self, opened: OpenWorkspace) -> None:
        if opened.reporting:
            opened.reporting.cancel()
        if CONFIG_PATH in opened.open and not opened.project.workspace.config_error:
            opened.reporting = self._scheduler.spawn(self._report(opened))
        else:
            opened.report = None

    async def _report(self, opened: OpenWorkspace) -> None:
        await asyncio.sleep(_SETTLE_SECONDS)
        workspace, saved = opened.project.snapshot().workspace, opened.project.saved.get(CONFIG_PATH)
        opened.report = await self._scheduler.run(_rule_report(workspace, saved))
        self.schedule(opened)
        self._refresh_soon()


def _open_with_paths(opened: OpenWorkspace) -> list[Artifact]:
    artifacts = (file for file in map(opened.project.shown, opened.open) if isinstance(file, Artifact))
    return [
        file
        for file in artifacts
        if file.imported_from or (file.status == "active" and read_affected_files(file))
    ]


def _heading(opened: OpenWorkspace) -> OverviewHeading:
    root, workspace = opened.project.root, opened.project.workspace
    return {
        "workspace": root.as_uri(),
        "name": root.parent.name,
        "error": workspace.config_error,
        "warning": workspace.unreadable_warning,
        "closed": False,
    }


def _rule_report(workspace: Workspace, saved: File | None) -> Job[RuleReport]:
    config = workspace.config
    counts = yield from count_rules(workspace)
    if saved and (saved.problems or saved.text.value == config.text.value):
        return RuleReport(config, counts)
    before = workspace.fork()
    before.put(CONFIG_PATH, saved)
    return RuleReport(config, counts, count_moves((yield from count_rules(before)), counts))
