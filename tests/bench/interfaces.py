"""The command line and MCP, as their users call them. A call that fails raises, so it is never timed."""

import json
import subprocess
import sys
from itertools import count
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("forgeplan-lsp")


class Failed(Exception):
    pass


def run_command(folder, *words, program=PROGRAM):
    done = subprocess.run([program, *words], cwd=folder, capture_output=True, text=True)
    # These exit with 1 when they find problems.
    has_findings = words[0] in ("lint", "validate", "review") and done.returncode == 1 and done.stdout
    if done.returncode and not (has_findings and "Traceback" not in done.stderr):
        raise Failed(f"`{' '.join(words)}` exited with {done.returncode}: {done.stderr or done.stdout}")


class Agent:
    """An MCP client that does as little as it can, so that the time is the server's."""

    def __init__(self, folder, command=(PROGRAM, "mcp")):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process, self._ids = subprocess.Popen(command, cwd=folder, **pipes), count(1)
        client = {"name": "bench", "version": "1"}
        self._request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._write(method="notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self._process.kill()
        self._process.__exit__(*failure)

    def call(self, tool, **arguments):
        result = self._request("tools/call", name=f"forgeplan_{tool}", arguments=arguments)
        if result.get("isError"):
            raise Failed(f"{tool} {arguments}: {result['content'][0]['text']}")

    def _request(self, method, **params):
        number = next(self._ids)
        self._write(id=number, method=method, params=params)
        for reply in map(json.loads, self._process.stdout):
            if reply.get("id") == number:
                if "error" in reply:
                    raise Failed(f"{method} {params}: {reply['error']}")
                return reply["result"]
        raise Failed(f"The MCP server stopped during {method} {params}.")

    def _write(self, **message):
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()
