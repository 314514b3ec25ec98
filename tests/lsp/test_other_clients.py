"""Clients and systems that differ from VS Code on Linux."""

import asyncio
import os
import platform
from types import SimpleNamespace

import pytest
import watchfiles.main

from forgeplan_lsp.lsp.disk_watch import DiskWatch
from tests.editor_client import BARE, COMMAND, Editor
from tests.workspaces import artifact, write

PID = str(os.getpid())
CAPABLE = {"textDocument": {"completion": {"completionItem": {"labelDetailsSupport": True}}}}


@pytest.mark.parametrize(
    "flags",
    [
        ["--clientProcessId", PID],
        ["--stdio", f"--clientProcessId={PID}"],
        ["serve", "--clientProcessId", PID],
    ],
    ids=["two words", "one word", "after serve"],
)
def test_the_clients_process_id_is_accepted(tmp_path, flags):
    with Editor(tmp_path, [*COMMAND, *flags]) as editor:
        assert editor.initialized["serverInfo"]["name"] == "forgeplan-lsp"


@pytest.mark.parametrize("is_capable", [True, False])
def test_optional_fields_go_only_to_a_client_that_supports_them(tmp_path, is_capable):
    [text] = artifact("PRD-001", body="See PRD-\n").values()
    write(tmp_path, {"prds/a.md": text, "prds/b.md": text} | artifact("PRD-002", title="Other"))
    with Editor(tmp_path, capabilities=CAPABLE if is_capable else BARE) as editor:
        editor.open("prds/a.md")
        assert ("relatedInformation" in editor.wait_for("prds/a.md", "duplicate-id")) == is_capable
        position = {"line": text.splitlines().index("See PRD-"), "character": 8}
        items = editor.ask("completion", "prds/a.md", position=position)["items"]
        item = next(item for item in items if "detail" in item)
        assert ("labelDetails" in item) == is_capable


def test_the_disk_is_not_polled_on_wsl(tmp_path, monkeypatch):
    wsl = SimpleNamespace(system="Linux", release="6.6.87.2-microsoft-standard-WSL2")
    monkeypatch.setattr(platform, "uname", lambda: wsl)
    real, polls = watchfiles.main.RustNotify, []

    def recording(paths, debug, force_polling, *rest):
        polls.append(force_polling)
        return real(paths, debug, force_polling, *rest)

    async def watch_until_listening():
        listening = asyncio.Event()
        watch = DiskWatch(tmp_path, lambda paths: listening.set())
        await asyncio.wait_for(listening.wait(), 60)
        watch.stop()

    monkeypatch.setattr(watchfiles.main, "RustNotify", recording)
    asyncio.run(watch_until_listening())
    assert polls == [False]
