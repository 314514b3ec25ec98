"""Standard output that ends the process, with status 1, as soon as it cannot be written.

An exception would not do: argparse and pygls swallow it, and the MCP SDK goes on waiting for input.
Files are replaced atomically, so none is damaged by the sudden end.
"""

import errno
import os
import sys
from contextlib import suppress
from io import BufferedIOBase, TextIOWrapper
from typing import Any, BinaryIO, NoReturn, cast

_STDOUT, _STDERR = 1, 2


class _Guarded(BufferedIOBase):
    name = "<stdout>"

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def write(self, data: Any) -> int:
        try:
            written = self._stream.write(data)
            self._stream.flush()
        except OSError as error:
            _give_up(error)
        return written

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._stream.fileno()

    def isatty(self) -> bool:
        return self._stream.isatty()


class _Claimed(TextIOWrapper):
    """Its buffer carries the protocol. Printed text goes to stderr."""

    def write(self, text: str) -> int:
        return sys.stderr.write(text)


def guard() -> None:
    """For a command that prints. A stream that the caller has put in stdout's place is left alone."""
    stream = sys.stdout
    if stream is None:
        _give_up(OSError(errno.EBADF, "It is closed"))
    if isinstance(stream, TextIOWrapper) and stream is sys.__stdout__:
        sys.stdout = TextIOWrapper(
            _Guarded(cast(BinaryIO, stream.buffer)),
            stream.encoding,
            stream.errors,
            line_buffering=stream.line_buffering,
            write_through=stream.write_through,
        )


def claim() -> BinaryIO:
    """For a server: keep the real stdout for the protocol, so that a stray print cannot corrupt it."""
    try:
        os.write(_STDOUT, b"")  # fails on a full device, even if no client ever asks anything
    except OSError as error:
        _give_up(error)
    wire = _Guarded(os.fdopen(os.dup(_STDOUT), "wb"))
    os.dup2(_STDERR, _STDOUT)
    sys.stdout = _Claimed(wire, "utf-8")
    return cast(BinaryIO, wire)


def _give_up(error: OSError) -> NoReturn:
    if not _reader_has_left(error):
        with suppress(OSError):
            os.write(_STDERR, f"error: Cannot write to standard output: {error.strerror}.\n".encode())
    os._exit(1)


def _reader_has_left(error: OSError) -> bool:
    """As under `| head`, which needs no message."""
    return isinstance(error, ConnectionError) or (sys.platform == "win32" and error.errno == errno.EINVAL)
