"""A server that records its input, so that a test can wait for a request that shows nothing on screen."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import psutil


class RecordedServer:
    def __init__(self, folder: Path, is_held: bool = False) -> None:
        """A held server does not start until `release`."""
        self._hold = folder / "server-hold"
        if is_held:
            self._hold.touch()
        program = folder / "recorded-server"
        self.settings: dict[str, object] = {"forgeplan.server.path": str(program)}
        self._input, self._pid = folder / "server-input", folder / "server-pid"
        server = shlex.join([str(Path(sys.executable).with_name("forgeplan-lsp")), "serve"])
        tee = shlex.join([str(shutil.which("tee")), str(self._input)])
        # tee must not keep the error output open, or the extension would not see the server exit.
        program.write_text(
            f"#!/usr/bin/env bash\necho $$ > {shlex.quote(str(self._pid))}\n"
            f"while [ -e {shlex.quote(str(self._hold))} ]; do sleep 0.1; done\n"
            f"exec {server} < <(exec {tee} 2> /dev/null)\n"
        )
        program.chmod(0o755)

    def release(self) -> None:
        self._hold.unlink()

    @property
    def has_started(self) -> bool:
        return self._pid.exists()

    @property
    def process(self) -> psutil.Process:
        return psutil.Process(int(self._pid.read_text()))

    def requests(self, name: str) -> int:
        """How often the newest server was sent this method or command."""
        return self._input.read_bytes().count(f'"{name}"'.encode())

    def was_menu_request_cancelled(self) -> bool:
        sent = self._input.read_text()
        presses = re.findall(r'"id":(\d+),"method":"textDocument/codeAction".*"triggerKind":1', sent)
        return any(f'"$/cancelRequest","params":{{"id":{press}}}' in sent for press in presses)
