"""A result that is given before all files are read equals the result after they are read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.skim import skim
from forgeplan_lsp.features.verdict.commands.check import check
from forgeplan_lsp.features.verdict.diagnostic import diagnose_open_file
from forgeplan_lsp.lsp.first_scan import LARGE
from forgeplan_lsp.lsp.settings import Settings
from forgeplan_lsp.store.disk import head_start
from forgeplan_lsp.store.disk.project import Project
from tests.editor_client import Editor
from tests.workspaces import NOW, artifact, cli, from_disk, pack, write

PIECES = [
    *(
        "PRD-1",
        "prd-001",
        "a-slug",
        "null",
        "NULL",
        "~",
        "x",
        "я",
        "1",
        " ",
        " ",
        "  ",
        ":",
        ": ",
        "#",
        " #",
        "-",
        "- ",
    ),
    *("'", "''", '"', "\\x2d", "[", "]", ", ", "{", "}", "&a ", "*a", "!t ", "|", ">", "?", "@", "%", "`"),
    *(
        "\t",
        "\r",
        "\xa0",
        "\x85",
        "\x7f",
        "\u2028",
        "\ufeff",
        "\uffff",
        "\U0001f600",
        "\n",
        "\n  ",
        "id: ",
        "---",
    ),
]
values = st.one_of(
    st.sampled_from(["PRD-2", "'x-y'", "[a, b]"]), st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
)
keys = st.sampled_from(["id", "slug", "target", "title", "links", "relation", "ID", "tags"])
leads = st.sampled_from(["", "", "", "- ", "  ", "  - ", "    ", " "])
lines = st.one_of(st.builds("{}{}: {}".format, leads, keys, values), st.builds("{}{}:".format, leads, keys))
links = st.builds(
    "links:\n{0}- target: {1}\n{0}  relation: informs".format, st.sampled_from(["", "  "]), values
)
bodies = st.sampled_from(["", "---\nslug: second-block\n---\n", "slug: prose\n"])


@given(st.lists(st.one_of(lines, links), max_size=3), st.integers(0, 3), bodies)
def test_a_skimmed_file_is_an_artifact_with_no_other_names(written, place, body):
    written.insert(place, "id: PRD-007")
    raw = "\n".join(["---", *written, "---", body]).encode()
    if (skimmed := skim(raw)) is not None:
        parsed = parse_file("prds/x.md", raw)
        assert isinstance(parsed, Artifact)
        assert {*parsed.names, *(link.key for link in parsed.links)} <= skimmed


@pytest.mark.parametrize("transform", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_ordinary_frontmatter_is_skimmed(transform):
    [text] = artifact("PRD-001", "refines 'EPIC-1'", title="'Касса: fix #2'", tags="[a, b]").values()
    assert skim(transform(text).encode()) == {"prd-001", "epic-001"}


def test_every_early_answer_is_final(tmp_path, copy_large):
    folder = copy_large(tmp_path)
    write(folder, {"notes/broken.md": "---\nid: [\n---\n", "notes/odd.md": '---\n{id: "PRD\\x2d001"}\n---\n'})

    def answers(workspace, path):
        found = diagnose_open_file(workspace, workspace.files[path], Settings())
        shown = [(it.code, it.message, it.span, [note.message for note in it.related]) for it in found]
        return shown, check(workspace, workspace.graph[path])

    whole, spared = from_disk(folder), 0
    for path in sorted(whole.graph.artifacts)[::7]:
        project = Project(folder / ".forgeplan", NOW)
        early = finish(head_start.HeadStart.prepare(project, finish(project.listed())))
        project.refresh(path)
        assert early.covers(lambda workspace=project.workspace, path=path: answers(workspace, path))
        assert answers(project.workspace, path) == answers(whole, path)
        spared += len(whole.files) - len(project.saved)
    assert spared


def large(folder, files):
    for number in range(LARGE):
        files = files | artifact(f"NOTE-{number:03}")
    return write(folder, files)


def chain(length):
    files = pack("EVID-000", "PRD-001", verdict="refutes")
    for number in range(1, length + 1):
        files |= artifact(f"PRD-{number:03}", *[f"refines PRD-{number - 1:03}"] * (number > 1))
        files |= pack(f"EVID-{number:03}", f"PRD-{number:03}")
    return files


@pytest.mark.parametrize("length", [3, 60])
def test_the_first_verdict_of_a_large_workspace_has_its_distant_cause(tmp_path, length):
    folder, name = large(tmp_path, chain(length)), f"PRD-{length:03}"
    assert cli(folder, "fpf", "check", name, "--json").json["score"]["limited_by"][-1] == "EVID-000"
    assert "Similar ids: PRD-001" in cli(folder, "fpf", "check", "PDR-001").err
    with Editor(folder) as editor:
        editor.open(f"prds/{name}.md")
        editor.request("forgeplan/ready")
        published = editor.sent("textDocument/publishDiagnostics")
    assert all(it == published[0] for it in published)
    assert "Limited by evidence EVID-000" in published[0]["diagnostics"][0]["message"]
