"""The entry point. Each front end is imported only when it runs, because imports dominate start-up."""

import argparse
import errno
import gc
import sys
from importlib.util import find_spec
from io import TextIOWrapper

from forgeplan_lsp import standard_output
from forgeplan_lsp.cli.arguments import parse
from forgeplan_lsp.engine.refusal import Refusal, UsageError
from forgeplan_lsp.operations.terminal import note, print_json

# How a write to stdout fails. A failed write to the workspace becomes a Refusal before it gets here.
_OUTPUT_ERRORS = {errno.EPIPE, errno.ECONNRESET, errno.EINVAL, errno.EBADF, errno.EIO}
_OUTPUT_ERRORS |= {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EAGAIN}


def main(argv: list[str] | None = None) -> int:
    if sys.stdout is None:
        standard_output.exit_unwritable(OSError(errno.EBADF, "It is closed"))
    _allow_any_character()
    try:
        try:
            return _exit_status(sys.argv[1:] if argv is None else argv)
        finally:
            sys.stdout.flush()  # also after --help, which exits
    except OSError as error:
        if error.filename is not None or error.errno not in _OUTPUT_ERRORS:
            raise
        standard_output.exit_unwritable(error)


def _allow_any_character() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # Windows would write to a pipe in its legacy code page, where a path matches no file.
            stream.reconfigure(
                encoding="utf-8" if sys.platform == "win32" else None, errors="backslashreplace"
            )


def _exit_status(argv: list[str]) -> int:
    gc.disable()  # until the code and the workspace are loaded, which creates no garbage
    wants_json = "--json" in argv
    try:
        arguments = parse(argv)
        wants_json = getattr(arguments, "as_json", False) or getattr(arguments, "format", "") == "json"
        return _run(arguments)
    except Refusal as refusal:
        if wants_json:
            print_json(refusal.as_json())
        else:
            note(f"error: {refusal}")
            note(refusal.next_action)
        return 2 if isinstance(refusal, UsageError) else 1
    except KeyboardInterrupt:
        return 130


def _run(arguments: argparse.Namespace) -> int:
    if arguments.command in (None, "serve"):
        # A full collection stops a large workspace's server for 100 ms or more, so make those rare.
        gc.set_threshold(2000, 10, 100)
        from forgeplan_lsp.lsp.server import serve

        gc.enable()
        return serve()
    if arguments.command == "mcp":
        if find_spec("mcp") is None:
            advice = "Install the extra forgeplan-lsp[mcp]: in a clone, run `pip install '.[mcp]'`."
            raise Refusal("The MCP server needs the `mcp` package, which is not installed.", advice)
        from forgeplan_lsp import mcp

        gc.enable()
        return mcp.serve(arguments.workspace, arguments.preset, arguments.as_of)
    if arguments.command == "copy-example":
        from forgeplan_lsp.cli.copy_example import copy_example

        copy_example(arguments.source, arguments.destination)
        return 0
    from forgeplan_lsp.cli.commands import run

    gc.set_threshold(100_000)  # a command keeps most of what it computes, so collections find little
    status = run(arguments)
    gc.freeze()  # Python would collect once more as it exits
    return status
