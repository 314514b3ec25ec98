"""A long request can be cancelled, and an edit during it does not affect its result."""

import sys

import pytest

from tests.editor_client import Editor, ErrorReply
from tests.workspaces import artifact, pack, write

LAST = "prds/PRD-100.md"
# A server that splits every request into many slices, even on a fast machine.
PAUSING_AT_ONCE = [
    sys.executable,
    "-c",
    "from forgeplan_lsp.lsp import scheduler, server; "
    "scheduler._BUSY_FOR = 0; scheduler._IDLE_SLICE = 0.00005; server.serve()",
]


def chain(length):
    files = artifact("PRD-1") | pack("EVID-1", "PRD-1", verdict="refutes", valid_until="2999-01-01")
    for number in range(2, length + 1):
        files |= artifact(f"PRD-{number}", f"refines PRD-{number - 1}")
        files |= pack(f"EVID-{number}", f"PRD-{number}", valid_until="2999-01-01")
    return files


def test_a_hover_can_be_cancelled(tmp_path):
    with Editor(write(tmp_path, chain(100)), PAUSING_AT_ONCE) as editor:
        editor.open("prds/PRD-100.md")
        editor.request("forgeplan/ready")
        document = {"uri": editor.uri("prds/PRD-100.md")}
        place = {"textDocument": document, "position": {"line": 1, "character": 5}}
        editor.write(
            {"id": "first", "method": "textDocument/hover", "params": place},
            {"method": "$/cancelRequest", "params": {"id": "first"}},
        )
        with pytest.raises(ErrorReply, match="-32800"):
            editor.reply("first")
        assert (
            "Add follow-up evidence for EVID-001"
            in editor.request("textDocument/hover", **place)["contents"]["value"]
        )


@pytest.mark.parametrize(
    "ask",
    [
        lambda editor: editor.send(
            "textDocument/hover", textDocument={"uri": editor.uri(LAST)}, position={"line": 1, "character": 5}
        ),
        lambda editor: editor.send("forgeplan/trustMap", uri=editor.uri(LAST)),
        lambda editor: editor.send(
            "workspace/executeCommand", command="forgeplan.next", arguments=[{"id": "PRD-100"}]
        ),
    ],
    ids=["hover", "trust map", "next"],
)
def test_an_edit_during_a_request_does_not_mix_two_answers(tmp_path, ask):
    files, root_pack = chain(100), "evidence/EVID-1.md"
    with Editor(write(tmp_path, files), PAUSING_AT_ONCE) as editor:
        editor.open(LAST)
        editor.open(root_pack)
        editor.request("forgeplan/ready")
        before = editor.reply(ask(editor))
        request = ask(editor)
        editor.change(root_pack, files[root_pack].replace("refutes", "supports"))
        during = editor.reply(request)
        after = editor.reply(ask(editor))
        assert before != after
        assert during in (before, after)
