"""A long request can be cancelled, and an edit during it does not affect its result."""

import sys
import time

import pytest

from tests.editor_client import Editor, ErrorReply
from tests.lsp import holding_server
from tests.lsp.holding_server import HELD, HOLD
from tests.workspaces import artifact, pack, write

LAST, FIRST_PACK = "prds/PRD-100.md", "evidence/EVID-1.md"


def chain(length):
    files = artifact("PRD-1") | pack("EVID-1", "PRD-1", verdict="refutes", valid_until="2999-01-01")
    for number in range(2, length + 1):
        files |= artifact(f"PRD-{number}", f"refines PRD-{number - 1}")
        files |= pack(f"EVID-{number}", f"PRD-{number}", valid_until="2999-01-01")
    return files


FILES = chain(100)


@pytest.fixture
def editor(tmp_path):
    with Editor(write(tmp_path, FILES), [sys.executable, holding_server.__file__]) as editor:
        editor.open(LAST)
        editor.open(FIRST_PACK)
        editor.request("forgeplan/ready")
        yield editor


def ask_for_hover(editor):
    position = {"line": 1, "character": 5}
    return editor.send("textDocument/hover", textDocument={"uri": editor.uri(LAST)}, position=position)


def ask_for_trust_map(editor):
    return editor.send("forgeplan/trustMap", uri=editor.uri(LAST))


def ask_for_next_steps(editor):
    return editor.send("workspace/executeCommand", command="forgeplan.next", arguments=[{"id": "PRD-100"}])


def start_and_hold(editor, ask):
    (editor.folder / HOLD).touch()
    request, deadline = ask(editor), time.monotonic() + 20
    while not (editor.folder / HELD).exists():
        assert not editor.is_answered(request), editor.reply(request)
        assert time.monotonic() < deadline
        editor.idle(0.01)
    return request


def test_a_hover_can_be_cancelled(editor):
    request = start_and_hold(editor, ask_for_hover)
    editor.notify("$/cancelRequest", id=request)
    with pytest.raises(ErrorReply, match="-32800"):
        editor.reply(request)
    assert "Add follow-up evidence for EVID-001" in editor.reply(ask_for_hover(editor))["contents"]["value"]


@pytest.mark.parametrize("ask", [ask_for_hover, ask_for_trust_map, ask_for_next_steps])
def test_an_edit_during_a_request_does_not_change_its_answer(editor, ask):
    before = editor.reply(ask(editor))
    held = start_and_hold(editor, ask)

    editor.change(FIRST_PACK, FILES[FIRST_PACK].replace("refutes", "supports"))
    assert editor.reply(ask(editor)) != before
    assert not editor.is_answered(held)

    (editor.folder / HELD).unlink()
    assert editor.reply(held) == before
