"""Every command, when its standard output cannot be written."""

import json
import os
import subprocess
import sys

import pytest

from tests.editor_client import COMMAND
from tests.support import posix_only


def request(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})


_LSP_HELLO = request("initialize", processId=None, capabilities={})
_CLIENT = {"name": "test", "version": "1"}
INPUTS = {
    "serve": f"Content-Length: {len(_LSP_HELLO)}\r\n\r\n{_LSP_HELLO}",
    "mcp": request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=_CLIENT) + "\n",
}
COMMANDS = ["--help", "--version", "schema", "lint", "fpf check NONE-1 --json", "--json --wrong", *INPUTS]


def outcome(folder, command, redirection="", stdout=None):
    """Returns the status and stderr. Input stays open, so a server must exit by itself."""
    shell = ["sh", "-c", f'exec "$@" {command} {redirection}', "sh", *COMMAND]
    reading, writing = os.pipe()
    with open(reading) as stdin, open(writing, "w") as feed:
        print(INPUTS.get(command, ""), end="", file=feed, flush=True)
        run = subprocess.run(
            shell, cwd=folder, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=60
        )
    return run.returncode, run.stderr


@posix_only
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("redirection", "cause"), [("> /dev/full", "No space left on device"), (">&-", "It is closed")]
)
def test_a_full_or_closed_output(example, command, redirection, cause):
    if "/dev/full" in redirection and not os.path.exists("/dev/full"):
        pytest.skip("there is no /dev/full")
    assert outcome(example, command, redirection) == (
        1,
        f"error: Cannot write to standard output: {cause}.\n",
    )


@posix_only
@pytest.mark.parametrize("command", COMMANDS)
def test_a_closed_pipe(example, command):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as stdout:
        assert outcome(example, command, stdout=stdout) == (1, "")


@posix_only
def test_a_closed_stdout_and_stderr(example):
    assert outcome(example, "--version", ">&- 2>&-") == (1, "")


def test_a_stray_print_does_not_corrupt_the_protocol():
    script = (
        "from forgeplan_lsp.standard_output import claim; wire = claim(); print('stray'); wire.write(b'x')"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("x", "stray\n")
