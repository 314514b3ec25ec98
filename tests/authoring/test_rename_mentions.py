"""Which mentions a rename changes, and that it lists all the others."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forgeplan_lsp.engine.syntax.diff import format_unified_diff
from forgeplan_lsp.features.authoring.rename.renaming import plan_rename
from forgeplan_lsp.features.diagnostics.registry import list_fixes
from tests.histories import git
from tests.support import copy_case
from tests.workspaces import artifact, cli, in_memory, problems, snapshot, write

ADR = "---\nid: ADR-002\ntitle: Cache\n---\n# ADR-002: Cache\n\n"
ADR += "Why `ADR-002`?\n---\n\n## 见ADR-002\n\n## 见ADR-002\n"
# {N} is the number that must change.
FOLLOWING = [
    "See ADR-{N}.",
    "**ADR-{N}**, _ADR-{N}_, `ADR-{N}` and ADR-{N}-based",
    "缓存方案见ADR-{N}的决定，修改main.py。ADR-{N}を参照 ADR-{N}에서",
    "ADR-001/ADR-{N}/RFC-004 and **ADR-{N}**/**ADR-001**",
    "ADR-{N}, 100 users; ADR-{N} — 3 reasons; ADR-{N}...and more",
    "- a list\n\n    with ADR-{N} in a second paragraph",
    "A paragraph\n    that goes on with ADR-{N}",
    "| ADR-{N}|ADR-001 |",
    "[ADR-{N}](../adrs/ADR-{N}-cache.md#adr-{N}-cache)",
    '[it](<../adrs/ADR-{N}-cache.md#why-adr-{N}> "ADR-{N}")',
    "[it](../adrs/ADR-{N}-cache.md#见adr-{N}-1) [it](../adrs/ADR-{N}-cache.md#%E8%A7%81adr-{N})",
    "[ADR-{N}]: ../../.forgeplan/adrs/ADR-{N}-cache.md",
    '<a href="../adrs/ADR-{N}-cache.md">it</a>',
    "`.forgeplan/adrs/ADR-{N}-cache.md:12`, adrs/ADR-{N}-cache.md and **ADR-{N}-cache.md**.",
    "见../adrs/ADR-{N}-cache.md的决定",
    "## After ADR-{N}\n\n[up](#after-adr-{N})",
]
STAYING = [
    "![plan](../adrs/ADR-002-plan.svg)",
    "[audit](../../docs/ADR-002-audit.md#adr-002-cache)",
    "[audit](<../my docs/the ADR-002 audit.pdf>)",
    "[broken](ADR-002-cache.md)",
    "../../../other/.forgeplan/adrs/ADR-002-cache.md",
    "`db/ADR-002-init.sql`",
    "`docs/the ADR-002 audit.md`",
    "docs\\ADR-002",
    "ADR-002/notes",
    "ADR-002.png",
    "ADR-002-缓存.md",
    "docs/审计ADR-002报告.md",
    "other/repo#ADR-002",
    "repo#ADR-002",
    "example.org/ADR-002",
    "example.org?q=ADR-002",
    "https://example.org/a,ADR-002",
    "[ADR-002](https://example.org/adr-002)",
    "ADR-002@other",
    "fix-adr-002-typo",
    '<a id="adr-002"></a>',
    "ADR-002..ADR-004",
    "`ADR-001`–`ADR-002`",
    "ADR-001..004",
    "ADR-002 through ADR-004",
    "ADR-002/007/009",
    "ADR-001/002/007",
    "ADR-001, 002",
    "Code:\n\n    grep ADR-002 log.txt",
    "Code:\n\n    cat ../adrs/ADR-002-cache.md",
    "> ~~~\n> ADR-002",
    "<pre>\nADR-002</pre>",
]
UNRELATED = ["ADR-0020, XADR-002 and ADR-001/003", "ADR-003..007", "🙂 plain"]


def rename(body):
    workspace = in_memory({"adrs/ADR-002-cache.md": ADR, "rfcs/RFC-001.md": body})
    proposal = plan_rename(workspace, workspace.graph["adrs/ADR-002-cache.md"], "ADR-1000", lambda *_: True)
    return workspace.after(proposal.change).files["rfcs/RFC-001.md"].raw.decode(), proposal


def assert_renames(parts, line_end="\n"):
    text, listed = "---\nid: RFC-001\n---\n", set()
    for part in parts:
        text += f"\n***\n\n{part}\n"
        if part in STAYING:
            listed.add(text.count("\n"))
    text = text.replace("\n", line_end)
    after, proposal = rename(text.replace("{N}", "002"))
    assert after == text.replace("{N}", "1000")
    assert {it.line for it in proposal.left} == listed


@pytest.mark.parametrize("part", FOLLOWING + STAYING + UNRELATED)
def test_each_mention_is_renamed_or_listed(part):
    assert_renames([part])


@settings(max_examples=settings().max_examples // 3)
@given(st.lists(st.sampled_from(FOLLOWING + STAYING + UNRELATED)), st.sampled_from(["\n", "\r\n"]))
def test_a_rename_changes_only_the_id(parts, line_end):
    assert_renames(parts, line_end)


@pytest.mark.parametrize("separator", ["\n\n", " "])
def test_ten_thousand_mentions(separator):
    text = "---\nid: RFC-001\n---\n" + separator.join(["ADR-{N} [it](../adrs/ADR-{N}-cache.md)"] * 10_000)
    after, proposal = rename(text.replace("{N}", "002"))
    assert after == text.replace("{N}", "1000")
    assert format_unified_diff(proposal.change).count("ADR-1000 [it]") == 10_000


def test_the_reference_case(tmp_path):
    file = copy_case("rename-mentions", tmp_path) / ".forgeplan/rfcs/RFC-001-sample.md"
    follows, heading, stays = file.read_text("utf-8").partition("## Must stay")
    result = cli(tmp_path, "rename", "ADR-002", "ADR-009", "--json").json
    assert file.read_text("utf-8") == follows.replace("-002", "-009") + heading + stays
    assert {"ADR-009-sample.md", "ADR-002-plan.svg"} <= snapshot(tmp_path / ".forgeplan/adrs").keys()
    place = {"path": ".forgeplan/rfcs/RFC-001-sample.md", "line": 20, "why": "in a range or shorthand"}
    assert place in result["left"]


@pytest.mark.parametrize("has_git", [True, False])
def test_other_files_are_listed_from_the_top_of_the_repository(tmp_path, has_git):
    project = write(tmp_path / "app", {"adrs/ADR-002-cache.md": ADR + "\nADR-001/002\n"})
    (project / "src").mkdir()
    (project / "src/main.py").write_text("\n# 见ADR-002的决定\n# ADR-001/002\n# ADR-003\n", "utf-8")
    if has_git:
        git(tmp_path, "init")
    [decision] = cli(project, "decisions", "src/main.py", "--json").json["files"][0]["decisions"]
    assert decision["id"] == "ADR-002"
    left, top = cli(project, "rename", "ADR-002", "ADR-009", "--json").json["left"], "app/" * has_git
    assert [(it["path"], it["line"]) for it in left] == [
        (f"{top}.forgeplan/adrs/ADR-009-cache.md", 14),
        (f"{top}src/main.py", 2),
        (f"{top}src/main.py", 3),
    ]


def test_a_path_to_a_file_that_keeps_its_name_stays(tmp_path):
    files = {"adrs/cache.md": ADR} | artifact(
        "RFC-001", body="[a](../adrs/cache.md#adr-002-cache) ADR-002.md"
    )
    cli(write(tmp_path, files), "rename", "ADR-002", "ADR-009")
    assert (tmp_path / ".forgeplan/rfcs/RFC-001.md").read_text().endswith("#adr-009-cache) ADR-002.md")


def test_the_file_name_fix_updates_paths():
    body = "[a](../adrs/{}#top) [b](../../docs/old%20name.md)"
    files = {"adrs/old name.md": ADR} | artifact("RFC-001", body=body.format("old%20name.md"))
    workspace = in_memory(files)
    [problem] = [it for it in problems(files, "adrs/old name.md") if it.code == "file-name"]
    [fix] = list_fixes(workspace, workspace.files["adrs/old name.md"], problem)
    graph = workspace.after(fix.change).graph
    assert graph["rfcs/RFC-001.md"].body == body.format("ADR-002-cache.md")
    assert graph["adrs/ADR-002-cache.md"].raw.decode() == ADR
