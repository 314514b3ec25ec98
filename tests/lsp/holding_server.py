"""A server that holds a request in the middle of its work, for as long as a test wants.

If the file HOLD exists in the working directory, the next request removes it, takes one step, creates HELD,
and goes on only when HELD is removed.
"""

from pathlib import Path

from forgeplan_lsp.features.verdict import hover
from forgeplan_lsp.lsp import handlers, server
from forgeplan_lsp.operations.operation import Read

HOLD, HELD = Path("hold"), Path("held")


def holding(start_job):
    def job(*arguments):
        steps = start_job(*arguments)
        if HOLD.exists():
            HOLD.unlink()
            next(steps)  # fails the request if it has only one step
            HELD.touch()
            while HELD.exists():
                yield
        return (yield from steps)

    return job


if __name__ == "__main__":
    hover.build_hover = holding(hover.build_hover)
    handlers.build_trust_map = holding(handlers.build_trust_map)
    Read.answer = holding(Read.answer)
    server.serve()
