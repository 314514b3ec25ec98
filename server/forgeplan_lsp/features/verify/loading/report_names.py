"""The names of the tests in the configured reports, for completion."""

import asyncio
from time import perf_counter

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.features.verify.loading.reports import read_reports
from forgeplan_lsp.store.disk.sources import Sources

_KEPT_SECONDS = 10  # a large report is too slow to read at each keystroke


class ReportNames:
    def __init__(self) -> None:
        self._configured: tuple[str, ...] = ()
        self._reading: asyncio.Task[list[str]] | None = None
        self._kept_until = 0.0

    async def get(self, sources: Sources, configured: tuple[str, ...]) -> list[str]:
        is_outdated = self._reading and self._reading.done() and perf_counter() > self._kept_until
        if self._reading is None or is_outdated or configured != self._configured:
            self._configured = configured
            self._reading = asyncio.create_task(asyncio.to_thread(self._read, sources, configured))
        return await asyncio.shield(self._reading)  # the editor cancels a request at the next keystroke

    def _read(self, sources: Sources, configured: tuple[str, ...]) -> list[str]:
        try:
            names = read_reports(sources, configured=configured).names()
        except Refusal:  # the tests may not have run yet. `verify` reports the cause
            names = []
        self._kept_until = perf_counter() + _KEPT_SECONDS if names else 0
        return names
