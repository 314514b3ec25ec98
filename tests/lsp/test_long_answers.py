"""An answer that rescores a large graph gives way, to a cancellation and to edits."""

import sys

import pytest

from forgeplan_lsp.editor.completion import completions
from forgeplan_lsp.editor.hover import hover
from forgeplan_lsp.editor.markup import Markup
from forgeplan_lsp.editor.settings import Settings
from forgeplan_lsp.editor.trust_map import trust_map
from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.operations.next_steps import for_artifact
from tests.editor_client import Editor, ErrorReply
from tests.workspaces import artifact, in_memory, pack, write

# However quick the machine, its answers take many slices.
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


def test_a_hover_yields_to_a_cancellation(tmp_path):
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
        assert "Answer EVID-001" in editor.request("textDocument/hover", **place)["contents"]["value"]


@pytest.mark.parametrize(
    "ask",
    [
        lambda workspace, it: hover(workspace, it, 5, Markup(True, lambda *_: "file:///"), Settings()),
        lambda workspace, it: trust_map(workspace, it, str),
        for_artifact,
        lambda workspace, it: completions(workspace, it, it.links[0].span.start + len("PRD-")),
    ],
    ids=["hover", "trust map", "next", "completion of a link"],
)
def test_an_answer_is_about_the_moment_of_the_question(ask):
    workspace = in_memory(chain(5))
    subject = workspace.graph["prds/PRD-5.md"]
    undisturbed, job = finish(ask(workspace, subject)), ask(workspace, subject)
    next(job)
    for path in list(workspace.files):
        workspace.put(path, None)
    assert finish(job) == undisturbed
