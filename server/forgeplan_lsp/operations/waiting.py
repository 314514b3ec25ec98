"""A write may wait for Forgeplan's lock, so a server runs it beside its event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future

from forgeplan_lsp.engine.jobs import Result
from forgeplan_lsp.store.lock import Cancelled


async def off_loop(write: Callable[[threading.Event], Result]) -> Result:
    """If the caller is cancelled, the write is called off or, where it has begun, still reported."""
    future: Future[Result] = Future()
    cancel = threading.Event()

    def work() -> None:
        try:
            future.set_result(write(cancel))
        except Exception as error:
            future.set_exception(error)

    # A thread of its own: a pool could fill up with waits for the lock, and would delay the exit.
    threading.Thread(target=work, daemon=True).start()
    outcome = asyncio.wrap_future(future)
    try:
        await asyncio.wait([outcome])
    except asyncio.CancelledError:
        cancel.set()
        await asyncio.wait([outcome])
        if isinstance(outcome.exception(), Cancelled):
            raise
    return outcome.result()
