"""The server's lifecycle, from before `initialize` to after `shutdown`."""

import subprocess
import sys
from enum import EnumType
from typing import get_args

import attrs
import pytest
from lsprotocol import converters, types

from forgeplan_lsp.lsp import lifetime
from tests.editor_client import Editor, ErrorReply
from tests.workspaces import artifact, write

pytestmark = pytest.mark.usefixtures("unforked")

INVALID_REQUEST, NOT_INITIALIZED = -32600, -32002


class SilentEditor(Editor):
    """An editor that does not send `initialize` by itself."""

    def __init__(self, folder):
        self.request = self.notify = lambda *_, **__: None
        super().__init__(folder)
        del self.request, self.notify

    def initialize(self, **params):
        return self.request("initialize", **{"processId": None, "capabilities": {}} | params)

    def error_code(self, method, **params):
        with pytest.raises(ErrorReply) as failure:
            self.reply(self.send(method, **params), timeout=20)
        return failure.value.args[0]["code"]


@pytest.fixture
def editor(tmp_path):
    with SilentEditor(write(tmp_path, artifact("PROB-001"))) as editor:
        yield editor


@pytest.fixture
def parent():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


def test_requests_are_rejected_before_initialize(editor):
    editor.open("problems/PROB-001.md")
    for method in ("workspace/symbol", "textDocument/hover", "no/suchMethod", "shutdown"):
        assert editor.error_code(method, query="") == NOT_INITIALIZED
    editor.initialize()
    assert editor.request("workspace/symbol", query="") == []
    assert editor.received == []
    assert editor.error_code("initialize", processId=None, capabilities={}) == INVALID_REQUEST


def test_requests_are_rejected_after_shutdown(editor):
    editor.initialize()
    editor.request("shutdown")
    for method in ("workspace/symbol", "textDocument/hover", "no/suchMethod", "shutdown", "initialize"):
        assert editor.error_code(method, query="") == INVALID_REQUEST
    editor.notify("exit")
    assert editor.process.wait(20) == 0


@pytest.mark.parametrize("initialized", [False, True])
@pytest.mark.parametrize("params", [{}, {"params": None}, {"params": {}}])
def test_exit_without_shutdown(editor, initialized, params):
    if initialized:
        editor.initialize()
    editor.write({"method": "exit"} | params)
    assert (editor.process.wait(20), editor.log) == (1, "")


@pytest.mark.parametrize("collected", [True, False])
def test_the_server_ends_with_the_editor(editor, parent, collected):
    if not collected and sys.platform != "linux":
        pytest.skip("only Linux shows that a process is a zombie")
    editor.initialize(processId=parent.pid)
    editor.notify("initialized")
    editor.settle()
    parent.kill()
    if collected:
        parent.wait()
    assert (editor.process.wait(20), editor.log) == (1, "")


def test_a_process_that_cannot_be_seen_is_not_watched(parent):
    parent.kill()
    parent.wait()
    for pid in (parent.pid, None, 0, -1):
        # There is no event loop here, so an attempt to watch would raise.
        lifetime.watch_process(pid, on_end=pytest.fail)


def _leaves(annotation):
    return [leaf for part in get_args(annotation) for leaf in _leaves(part)] or [annotation]


def with_unknown_members(kind):
    """JSON for an lsprotocol class, with an unknown member wherever there is an enum."""
    given = {}
    for field in attrs.fields(kind):
        first, *rest = field.name.split("_")
        key, leaves = first + "".join(map(str.title, rest)), _leaves(field.type)
        is_list = "Sequence" in str(field.type)
        if enum := next((leaf for leaf in leaves if isinstance(leaf, EnumType)), None):
            known = next(iter(enum)).value
            unknown = 999 if isinstance(known, int) else "future"
            given[key] = [unknown, known] if is_list else unknown
        elif attrs.has(leaves[0]):
            given[key] = with_unknown_members(leaves[0])
        elif field.default is attrs.NOTHING:
            given[key] = [] if is_list else leaves[0]()
    return given


def test_unknown_members_of_every_enum_are_ignored(editor):
    converters.get_converter()  # resolves the annotations
    capabilities = with_unknown_members(types.ClientCapabilities)
    assert capabilities["workspace"]["symbol"]["symbolKind"] == {"valueSet": [999, 1]}
    result = editor.initialize(capabilities=capabilities, trace="future")
    assert result["capabilities"]["positionEncoding"] == "utf-8"


def test_the_known_members_still_count(tmp_path):
    capabilities = {"textDocument": {"hover": {"contentFormat": ["asciidoc", "markdown"]}}}
    with Editor(write(tmp_path, artifact("PROB-001")), capabilities=capabilities) as editor:
        editor.open("problems/PROB-001.md")
        editor.wait_for("problems/PROB-001.md", "unproven_explore")
        hover = editor.ask("hover", "problems/PROB-001.md", position={"line": 1, "character": 1})
        assert hover["contents"]["kind"] == "markdown"
