"""The watcher and the sweep each notice a change without the other, and without help from the client."""

import sys

import pytest

from tests.editor_client import Editor
from tests.workspaces import artifact, pack, write

PRD = "prds/PRD-001.md"
FILES = artifact("PRD-001") | pack("EVID-001", "PRD-001")
WITHOUT = {
    "sweep": "DiskSync.sweep = lambda self, opened: asyncio.sleep(0)",
    "watcher": "DiskSync.watch = lambda self, opened: None",
}


def server_without(part):
    imports = "import asyncio; from forgeplan_lsp.lsp import disk_sync, server; DiskSync = disk_sync.DiskSync"
    return [
        sys.executable,
        "-c",
        f"{imports}; disk_sync._TICK_SECONDS = 0.1; {WITHOUT[part]}; server.serve()",
    ]


@pytest.mark.parametrize("part", WITHOUT)
def test_a_change_on_disk_is_noticed_even_after_the_folder_is_replaced(tmp_path, part):
    with Editor(write(tmp_path, FILES), server_without(part)) as editor:
        editor.open(PRD)
        for turn in range(2):
            editor.wait_for(PRD, "high_trust_exploit")
            # A new watcher reads every file once, so only the later changes test its events.
            for verdict in ("refutes", "supports", "refutes"):
                write(tmp_path, pack("EVID-001", "PRD-001", verdict=verdict))
                editor.wait_for(PRD, "unproven_explore" if verdict == "refutes" else "high_trust_exploit")
            (tmp_path / ".forgeplan").rename(tmp_path / f"aside{turn}")
            write(tmp_path, FILES)
