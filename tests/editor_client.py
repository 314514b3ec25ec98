"""A minimal LSP client for tests. It runs the server as a real process."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from urllib.request import url2pathname

COMMAND = [sys.executable, "-m", "forgeplan_lsp"]
# A server that never polls the disk, so that polling cannot hide a mishandled file event.
NEVER_POLLING = [
    sys.executable,
    "-c",
    "import asyncio; from forgeplan_lsp.lsp import server; from forgeplan_lsp.lsp.disk_sync import DiskSync; "
    "DiskSync.run = lambda self: asyncio.sleep(0); DiskSync.watch = lambda self, opened: None; "
    "server.serve()",
]
WATCHING = {"didChangeWatchedFiles": {"dynamicRegistration": True}}
EDITING = {
    "workspace": {
        "applyEdit": True,
        "workspaceEdit": {"documentChanges": True, "resourceOperations": ["create", "rename"]},
    },
    "window": {"showDocument": {"support": True}},
}


BARE = object()  # a client with no capabilities


def _with_defaults(capabilities):
    literals = {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}}
    related = {"publishDiagnostics": {"relatedInformation": True}}
    capabilities = capabilities or {}
    return capabilities | {
        "textDocument": literals | related | capabilities.get("textDocument", {}),
        "window": {"showMessage": {}} | capabilities.get("window", {}),
    }


def uri_of(path):
    """The file URI of a path, with a lowercase drive letter as in VS Code."""
    return re.sub(r"^file:///[A-Z]:", lambda drive: drive[0].lower(), path.as_uri())


def path_of(uri):
    return Path(url2pathname(uri.removeprefix("file://")))


def _reading(pipe, take):
    def read():
        while chunk := os.read(pipe.fileno(), 1 << 16):
            take(chunk)
        take(b"")

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    return reader


def start_process(command, cwd, env):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, **pipes, cwd=cwd, env=env)


class ErrorReply(Exception):
    pass


class Editor:
    """Relative paths are relative to the folder's .forgeplan directory."""

    start = start_process

    def __init__(self, folder, command=COMMAND, capabilities=None, options=None, env=None):
        self.folder = Path(folder)
        self.diagnostics, self.rows, self.received = {}, {}, []
        self.settings = None
        self.on_edit = lambda edit: True
        self.on_question = lambda titles: None
        self.on_confirmation = lambda question: True
        self._replies, self._versions, self._ids, self._unread = {}, count(1), count(1), bytearray()
        self.process = Editor.start(command, folder, env)
        # Threads, since Windows cannot wait on a pipe with a timeout.
        self._chunks, self._log = SimpleQueue(), bytearray()
        self._readers = [
            _reading(self.process.stdout, self._chunks.put),
            _reading(self.process.stderr, self._log.extend),
        ]
        self.initialized = self.request(
            "initialize",
            processId=None,
            rootUri=uri_of(self.folder),
            workspaceFolders=[{"uri": uri_of(self.folder), "name": self.folder.name}],
            capabilities=_with_defaults(capabilities) if capabilities is not BARE else {},
            initializationOptions=options,
        )
        self.notify("initialized")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.process.kill()
        self.process.wait()
        for reader in self._readers:
            reader.join()
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            with suppress(OSError):
                pipe.close()
        assert failure or "Traceback" not in self.log, self.log

    @property
    def log(self):
        return self._log.decode(errors="replace")

    @property
    def messages(self):
        return [params["message"] for params in self.sent("window/showMessage")]

    def sent(self, method):
        """The parameters of every message with this method that the server has sent."""
        return [message.get("params") for message in self.received if message["method"] == method]

    def uri(self, path):
        return uri_of(self.folder / ".forgeplan" / path)

    def open(self, path, text=None):
        text = (self.folder / ".forgeplan" / path).read_bytes().decode() if text is None else text
        document = {"uri": self.uri(path), "languageId": "markdown", "version": next(self._versions)}
        self.notify("textDocument/didOpen", textDocument=document | {"text": text})

    def change(self, path, text, where=None):
        self.notify(
            "textDocument/didChange",
            textDocument={"uri": self.uri(path), "version": next(self._versions)},
            contentChanges=[{"text": text} | ({"range": where} if where else {})],
        )

    def close(self, path):
        self.notify("textDocument/didClose", textDocument={"uri": self.uri(path)})

    def report_on_disk(self, *paths):
        changes = [{"uri": self.uri(path), "type": 2} for path in paths]
        self.notify("workspace/didChangeWatchedFiles", changes=changes)

    def ask(self, feature, path, **params):
        return self.request(f"textDocument/{feature}", textDocument={"uri": self.uri(path)}, **params)

    def command(self, name, **argument):
        return self.request("workspace/executeCommand", command=f"forgeplan.{name}", arguments=[argument])

    def shown(self, path):
        return self.diagnostics.get(self.uri(path), [])

    def codes(self, path):
        return [diagnostic["code"] for diagnostic in self.shown(path)]

    def wait_for(self, path, code):
        self.wait(lambda: code in self.codes(path))
        return next(diagnostic for diagnostic in self.shown(path) if diagnostic["code"] == code)

    def settle(self):
        """Wait until the server has applied all messages to the open files. This does not scan the disk."""
        for _ in range(3):
            self.request("workspace/symbol", query="\0")

    def request(self, method, **params):
        return self.reply(self.send(method, **params))

    def send(self, method, **params):
        number = next(self._ids)
        self.write({"id": number, "method": method, "params": params})
        return number

    def is_answered(self, number):
        return number in self._replies

    def reply(self, number, timeout=60):
        self.wait(lambda: self.is_answered(number), timeout)
        reply = self._replies.pop(number)
        if "error" in reply:
            raise ErrorReply(reply["error"])
        return reply.get("result")

    def notify(self, method, **params):
        self.write({"method": method, "params": params})

    def write(self, *messages):
        for message in messages:
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait(self, holds, timeout=20):
        deadline = time.monotonic() + timeout
        while not holds():
            assert self._take_one(deadline), f"Timed out. Diagnostics: {self.diagnostics}\n{self.log}"

    def idle(self, seconds):
        deadline = time.monotonic() + seconds
        while self._take_one(deadline):
            pass

    def _take_one(self, deadline):
        while (message := self._parsed()) is None:
            try:
                chunk = self._chunks.get(timeout=max(0, deadline - time.monotonic()))
            except Empty:
                return False
            assert chunk, f"The server has stopped.\n{self.log}"
            self._unread += chunk
        if "method" in message:
            self._obey(message)
        else:
            self._replies[message["id"]] = message
        return True

    def _parsed(self):
        start = self._unread.find(b"\r\n\r\n") + 4
        if start < 4:
            return None
        headers = dict(line.split(b": ") for line in bytes(self._unread[:start]).strip().split(b"\r\n"))
        end = start + int(headers[b"Content-Length"])
        if len(self._unread) < end:
            return None
        message = json.loads(self._unread[start:end])
        del self._unread[:end]
        return message

    def _obey(self, message):
        method, params = message["method"], message.get("params")
        self.received.append(message)
        if method == "textDocument/publishDiagnostics":
            self.diagnostics[params["uri"]] = params["diagnostics"]
        elif method == "forgeplan/overview":
            self.rows.update((row["uri"], row) for row in params["changed"])
            for uri in params["removed"]:
                del self.rows[uri]
        elif method == "workspace/applyEdit":
            self.write({"id": message["id"], "result": {"applied": self.on_edit(params["edit"])}})
        elif method == "window/showMessageRequest" and self.on_question is None:
            self.write({"id": message["id"], "error": {"code": -32601, "message": "Method not found"}})
        elif method == "window/showMessageRequest" and params["actions"][-1]["title"] == "Cancel":
            answer = params["actions"][0 if self.on_confirmation(params["message"]) else -1]
            self.write({"id": message["id"], "result": answer})
        elif method == "window/showMessageRequest":
            title = self.on_question([action["title"] for action in params["actions"]])
            self.write({"id": message["id"], "result": title and {"title": title}})
        elif "id" in message:
            answers = {"workspace/configuration": [self.settings], "window/showDocument": {"success": True}}
            self.write({"id": message["id"], "result": answers.get(method)})
