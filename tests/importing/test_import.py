"""`import`: plain ADRs become artifacts."""

import json
import re
import shlex
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from forgeplan_lsp.features.importing.planning.records import Import
from forgeplan_lsp.features.importing.reading.plain_adr import PlainAdr
from forgeplan_lsp.features.importing.reading.selection import reject_by_name
from tests.cli.test_mcp import call, converse
from tests.workspaces import artifact, cli, from_disk, in_memory, write

SECTIONS = "## Context\n\nWhy.\n\n## Decision\n\nWhat.\n"


def record(title, status="Accepted", more=""):
    return f"# {title}\n\nDate: 2020-01-02\n\n## Status\n\n{status}\n\n{SECTIONS}\n{more}\n"


def put(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def run(folder, *options):
    return json.loads(cli(folder, "import", str(folder / "docs/adr"), *options, "--json").out)


def after_import(files, existing=None):
    workspace = in_memory(existing or {})
    records = [PlainAdr(f"docs/adr/{name}", text.encode()) for name, text in files.items()]
    planned = Import(workspace, ".forgeplan", records, "draft", ())
    return workspace.after(planned.change(move=False)), list(planned.warnings())


def destinations(file):
    blocks = MarkdownIt().parse(file.read_text(encoding="utf-8"))
    parts = [part for block in blocks for part in block.children or ()]
    return [unquote(link) for part in parts if (link := part.attrGet("href") or part.attrGet("src"))]


@pytest.mark.parametrize(
    ("top", "status"),
    [
        ("# T\n\n## Status\n\nAccepted\n\nSupersedes [1. A](0001-a.md)", "active"),
        ("# T\n\n## Status\n\nAccepted\n\nSuperceded by [3. C](0003-c.md)", "superseded"),
        ("# T\n\n## Status\n\n~~Accepted~~ Rejected", "deprecated"),
        ("# T\n\n## Status\n\n- 2020-01-01 Proposed\n- 2020-02-01 Accepted", "active"),
        ("# T\n\n## Status\n\n- [ ] Proposed\n- [x] Accepted\n- [ ] Rejected", "active"),
        ("# T\n\n## Status\n\nAccepted (partly superseded by ADR-3)", None),
        ("# T\n\n## Status\n\nAccepted, later deprecated", None),
        ("# T\n\n## Status\n\nAccepted\n\nAmends [Deprecated API](0001-draft.md)", "active"),
        ("# T\n\n| Date | Status |\n|---|---|\n| 2020 | Accepted |\n| 2021 | Rejected |", "deprecated"),
        ("---\nstatus: accepted\n---\n# T\n\n## Status\n\nDeprecated", "deprecated"),
        ("# T\n\n## ステータス\n\nAccepted", "active"),
        ("# T\n\n### **Status:** APPROVED on 3 May", "active"),
        ("T\n=\n\nStatus\n------\n\n<!-- pick one -->\n✅ 'Obsolete'", "deprecated"),
        ("# T\n\n* Status: [accepted] <!-- optional -->", "active"),
        ("# T\n\n**Status**: On hold, until May", "draft"),
        ("# T\n\n| Status | Accepted |\n|---|---|\n| Date | 2020 |", "active"),
        ("# T\n\n| Status | Date |\n|---|---|\n| Rejected | 2020 |", "deprecated"),
        ('---\nStatus: "{accepted}"\n---\n# T', "active"),
        ("---\nstatus: [deprecated]\n---\n# T", "deprecated"),
        ("---\nstatus: accepted\ndeciders: @ann\n---\n# T", "active"),
        ("#\xa0T\n\n##\xa0Status\n\nOn\xa0hold", "draft"),
        ("# T\n\n## Status\n\nPartly superseded", None),
        ("# T\n\n## Status\n\nSuperseded in part by ADR-3", None),
        ("# T\n\n## Status\n\nNot accepted", None),
        ("# T\n\n* Status: [proposed | rejected | accepted]", None),
        ("# T\n\n```\nStatus: accepted\n```", None),
        ("# T\n\n## Options\n\n* Status: accepted\n\n### Status\n\nAccepted", None),
        ("---\n# status: accepted\n---\n# T", None),
    ],
)
def test_status(top, status):
    assert PlainAdr("0002-t.md", f"{top}\n\n{SECTIONS}".encode()).status == status


@pytest.mark.parametrize(
    "successor",
    ["[it](./0003-c.md#context)", "ADR-0003", "adr 3. See ADR-1", "0003-c", "\n[3](0003-c.md)", "Use C"],
)
def test_a_superseded_record_links_to_its_successor(successor):
    files = {"0001-a.md": record("A"), "0002-b.md": record("B", f"Superseded by {successor}")}
    workspace, warnings = after_import(files | {"0003-c.md": record("3. Use C")})
    [old] = workspace.graph.resolve("ADR-002")
    assert [(link.target, link.relation) for link in old.links] == [("ADR-003", "supersedes")]
    assert old.status == "superseded"
    assert all(warning.startswith("Check the status of ADR-002") for warning in warnings)


def test_ids_come_from_names_and_a_taken_number_displaces_no_other_record():
    names = ["0001-a.md", "ADR-002-b.md", "2021-03-04-late.md", "20200101-early.md"]
    workspace, warnings = after_import({name: record("9. T") for name in names}, artifact("ADR-001"))
    sources = {made.id: made.imported_from.removeprefix("docs/adr/") for made in workspace.artifacts()}
    assert [sources[f"ADR-00{number}"] for number in range(1, 6)] == [
        "",
        names[1],
        names[0],
        names[3],
        names[2],
    ]
    assert len(warnings) == 1 and "ADR-001 is taken" in warnings[0]


def test_only_templates_and_indexes_are_skipped_by_name():
    skipped = [
        "README.md",
        "index.md",
        "adr-template.md",
        "0000-template.md",
        "NNNN-title.md",
        "my-template.md",
    ]
    records = [
        "0007-pull-request-template.md",
        "0008-index-the-logs.md",
        "0000-use-madr.md",
        "0009-summary.md",
    ]
    assert [name for name in skipped + records if reject_by_name(name)] == skipped


PIECES = st.sampled_from(
    [
        *(
            "\n",
            "\n\n",
            "\r\n",
            " ",
            "    ",
            "```",
            "`",
            "---",
            "# ",
            "## Status",
            "> ",
            "- ",
            "<!--",
            "-->",
            "\\",
        ),
        *(
            "[label](img/pic.png)",
            "![alt](<my pic.png> 'tip')",
            "[ref]: ../other.md#part",
            "](",
            "'",
            '"',
            ": ",
        ),
        *(
            "status: accepted",
            "id: seven",
            "links: [one]",
            "title: yes",
            "valid_until: soon",
            "слово",
            "{",
            "@",
        ),
    ]
)
TEXTS = st.lists(PIECES | st.from_regex(r" [a-z]{3,8} ", fullmatch=True), max_size=25).map("".join)


@given(st.none() | TEXTS, TEXTS)
def test_every_word_is_kept_in_order(header, body):
    source = body if header is None else f"---\n{header}\n---\n{body}"
    workspace, _ = after_import({"0001-a.md": source})
    [made] = workspace.artifacts()
    kept = iter(re.findall(r"[^\W_]+", made.text.value))
    assert all(word in kept for word in re.findall(r"[^\W_]+", source))
    assert not made.problems


# Each block as it is written, with `@` where a path's folder changes.
BLOCKS = [
    "[a](@pic.png) and ![é 🙂](<@my pic.png> 'tip')",
    "[![a](@in.png)](@out.md#part)",
    '> - [a](\n>   @a_(b).md "[t](u.md)")',
    "[name]: @other.md?raw=1",
    "| a |\n|---|\n| [b](@c.md) |",
    '<p><img alt=\'src="a"\' src=@a.png> src="b"</p>',
    'Use <a id="x" href="@a.md">this</a>.',
    "Set src=\"auto\" or href='none'.",
    "$f[x](y)$ and\n$$\ng[x](z)\n$$",
    "handlers](name) and \\[a](b) and [c](d e)",
    "`[a](b.md)` and ``<img src='a.png'>``",
    "```\n[a](b.md)\n```",
    "Code:\n\n    [a](b.md)",
    "<!-- [a](b.md) <img src='a.png'> -->",
    "[^1]: remark",
    "[Note]: this is not a definition",
    "[a](https://example.com/b.md) [c](#d) [e]() [f](/g.md)  ",
]


@given(st.lists(st.sampled_from(BLOCKS), max_size=8, unique=True), st.sampled_from(["\n", "\r\n"]))
def test_no_byte_changes_outside_a_destination(blocks, line_end):
    body = ("# T\n\n" + "\n\n***\n\n".join(blocks)).replace("\n", line_end)
    workspace, _ = after_import({"0001-a.md": body.replace("@", "")})
    [made] = workspace.artifacts()
    after_header = made.raw.partition(f"{line_end}---{line_end}{line_end}".encode())[2]
    assert after_header == body.replace("@", "../../docs/adr/").encode()


LINKS = (
    "[b](0002-b.md#context) ![p](<img/my pic.png>) [up][] [web](https://example.com/a.md) [here](#status)\n"
    '`[code](0002-b.md)` <a id="mark"></a> <img src="img/my%20pic.png">\n\n[up]: ../../README.md\n\n'
    "```\n[example](0002-b.md)\n```"
)


@pytest.fixture
def project(tmp_path):
    files = {
        "docs/adr/0001-a.md": record("1. A", more=LINKS),
        "docs/adr/0002-b.md": "\ufeff" + record("2. B", "Unclear").replace("\n", "\r\n"),
        "docs/adr/img/my pic.png": b"\x89PNG",
        "docs/adr/index.md": "[A](0001-a.md)\n",
        "README.md": "See [0002-b.md](docs/adr/0002-b.md#decision).\r\n",
        "main.py": "# docs/adr/0001-a.md\n",
    }
    return put(tmp_path, files)


@pytest.mark.parametrize("options", [(), ("--move",)])
def test_links_still_resolve(project, options):
    result = run(project, *options)
    assert [(made["id"], made["status"]) for made in result["imported"]] == [
        ("ADR-001", "active"),
        ("ADR-002", "draft"),
    ]
    assert result["skipped"] == [{"source": "docs/adr/index.md", "reason": "an index"}]
    made = project / ".forgeplan/adrs/ADR-001-a.md"
    assert destinations(made) == [
        "ADR-002-b.md#context",
        "../../docs/adr/img/my pic.png",
        "../../README.md",
        "https://example.com/a.md",
        "#status",
    ]
    for text in (
        "`[code](0002-b.md)`",
        "[example](0002-b.md)",
        'id="mark"',
        'src="../../docs/adr/img/my%20pic',
    ):
        assert text in made.read_text()
    assert (project / "docs/adr/0001-a.md").exists() == (not options)
    assert "adr-" not in {problem["code"][:4] for problem in json.loads(cli(project, "lint", "--json").out)}


def test_move_updates_links_to_the_records_and_lists_other_mentions(project):
    result = run(project, "--move")
    readme = b"See [0002-b.md](.forgeplan/adrs/ADR-002-b.md#decision).\r\n"
    assert (project / "README.md").read_bytes() == readme
    assert destinations(project / "docs/adr/index.md") == ["../../.forgeplan/adrs/ADR-001-a.md"]
    in_examples = [".forgeplan/adrs/ADR-001-a.md"] * 2
    assert [place["path"] for place in result["left"]] == [*in_examples, "main.py"]


def test_a_dry_run_writes_nothing_and_a_second_run_imports_only_what_is_new(project):
    before = contents(project)
    assert len(run(project, "--dry-run", "--move")["imported"]) == 2
    assert contents(project) == before
    run(project, "--default-status", "active")
    before = contents(project)
    put(project, {"docs/adr/0003-c.md": record("C", "Superseded by [B](0002-b.md)")})
    assert [made["id"] for made in run(project)["imported"]] == ["ADR-003"]
    assert before.items() <= contents(project).items()
    graph = from_disk(project).graph
    assert (graph.resolve("ADR-002")[0].status, graph.resolve("ADR-003")[0].links[0].target) == (
        "active",
        "ADR-002",
    )
    assert not run(project)["written"]


@pytest.mark.parametrize(
    ("files", "folder", "error"),
    [
        ({}, "missing", "does not exist"),
        ({"adr/0001-a.md": record("A"), "adr/0002-b.md": record("é").encode("cp1252")}, "adr", "not UTF-8"),
        ({"guide/intro.md": "# Intro\n\n## Install\n"}, "guide", "looks for"),
        ({"../adr/0001-a.md": record("A")}, "../adr", "outside the repository"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, files, folder, error):
    project = put(tmp_path / "project", {"README.md": "", **files})
    before = contents(tmp_path)
    done = cli(project, "import", str(project / folder), "--move", "--json")
    assert done.status == 1 and error in json.loads(done.out)["error"]
    assert contents(tmp_path) == before


def test_a_title_can_have_any_level():
    read = PlainAdr("0001-a.md", b"## ADR 1: Use `X`\n\n### Status\n\nAccepted\n\n### Decision\n")
    assert (read.title, read.status) == ("Use X", "active")


def test_a_second_run_warns_about_a_source_that_was_retired(project):
    run(project)
    result = run(put(project, {"docs/adr/0001-a.md": record("A", "Superseded by ADR-2")}))
    [warning] = result["warnings"]
    assert "ADR-001 is active" in warning and not result["written"]


def test_an_interrupted_move_is_finished_by_the_next_run(project, monkeypatch):
    def fail(source, destination):
        raise OSError(28, "No space left on device", str(destination))

    with monkeypatch.context() as patched:
        patched.setattr("forgeplan_lsp.store.disk.journal.move", fail)
        assert "No space left" in run(project, "--move")["error"]
    assert "finished first" in " ".join(run(project, "--move")["warnings"])
    assert sorted(made.id for made in from_disk(project).artifacts()) == ["ADR-001", "ADR-002"]
    assert not list(project.glob("docs/adr/000*")) and "ADR-002-b.md" in (project / "README.md").read_text()


def test_an_agent_imports_a_folder_relative_to_the_project(project):
    async def script(client):
        return await call(client, "forgeplan_import", folder="docs/adr")

    result = converse(write(project, artifact("PRD-001")), script)
    assert [made["id"] for made in result["imported"]] == ["ADR-001", "ADR-002"]


def test_the_printed_commands_lead_to_a_checked_and_trusted_decision(project):
    def follow(output):
        command = re.search(r"`forgeplan-lsp ([^`]+)`", output)[1]
        return cli(project, *shlex.split(command)).out

    created = follow(run(project)["_next_action"])
    [pack] = project.glob(".forgeplan/evidence/*.md")
    pack.write_text(pack.read_text().replace("links:", "checks:\n- file: main.py\nlinks:", 1))
    without_verdict = follow(created)
    filled = pack.read_text().replace("verdict:", "verdict: supports", 1)
    pack.write_text(filled.replace("congruence_level:", "congruence_level: 3", 1))
    assert "forgeplan-lsp report" in follow(without_verdict)
    assert "checked_at" in pack.read_text()
    assert json.loads(cli(project, "next", "ADR-001", "--json").out)["bucket"] == "EXPLOIT"


def test_a_count_in_a_status_is_not_a_record():
    files = {f"000{number}-x.md": record(f"Choice {number}") for number in (2, 3)}
    files["0001-x.md"] = record("Old", "Superseded by 2 newer records, starting with ADR-0003")
    workspace, _ = after_import(files)
    linking = [it.id for it in workspace.artifacts() if it.links]
    assert "ADR-002" not in linking
    assert "ADR-002" not in workspace.artifacts()[0].text.value


def test_a_renamed_source_is_not_imported_again(tmp_path):
    put(tmp_path, {"docs/adr/0001-old.md": record("Cache")})
    run(tmp_path)
    (tmp_path / "docs/adr/0001-old.md").rename(tmp_path / "docs/adr/0001-new.md")
    again = run(tmp_path)
    assert again["imported"] == []
    assert again["skipped"] == [{"source": "docs/adr/0001-new.md", "reason": "already imported as ADR-001"}]


def test_each_image_of_a_srcset_still_resolves():
    workspace, _ = after_import({"0001-x.md": record("Cache", more='<img srcset="a.png 1x, b.png 2x">')})
    (imported,) = workspace.artifacts()
    assert 'srcset="../../docs/adr/a.png 1x, ../../docs/adr/b.png 2x"' in imported.text.value
