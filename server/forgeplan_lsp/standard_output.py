"""Standard output for the two servers, and the exit for any command that cannot write to it."""

import errno
import os
import sys
from contextlib import suppress
from io import BufferedWriter, FileIO
from typing import Any, NoReturn

_STDOUT, _STDERR = 1, 2


class _ProtocolStream(FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:  # pygls would ignore it, and the MCP SDK would keep waiting for input
            exit_unwritable(error)


def claim() -> BufferedWriter:
    """Reserves the real stdout for a protocol, so that a stray print cannot corrupt it."""
    stream = _ProtocolStream(os.dup(_STDOUT), "wb")
    stream.write(b"")  # fails on a full device, even if no client ever sends a request
    os.dup2(_STDERR, _STDOUT)
    return BufferedWriter(stream)


def exit_unwritable(error: OSError) -> NoReturn:
    """Exits at once, since a normal exit would try to write again. Files are replaced atomically."""
    is_closed_pipe = isinstance(error, ConnectionError) or (
        sys.platform == "win32" and error.errno == errno.EINVAL
    )
    if not is_closed_pipe:  # `| head` needs no message
        with suppress(OSError):
            os.write(_STDERR, f"error: Cannot write to standard output: {error.strerror}.\n".encode())
    os._exit(1)
