"""`import`: which files are records, what their statuses are, and sources that change afterwards."""

import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from forgeplan_lsp.features.importing.planning import successors
from forgeplan_lsp.features.importing.reading.plain_adr import PlainAdr
from tests.applying import apply_on_disk
from tests.editor_client import Editor
from tests.histories import branched
from tests.importing.test_import import after_import, put, record, run
from tests.support import CORPUS
from tests.workspaces import cli, from_disk

RELEASED = Path(__file__).parents[1] / "released/stored/imported"


@pytest.mark.parametrize(
    ("name", "number", "day"),
    [
        ("0006-caché.md", 6, None),
        ("SHOP-ADR-Web-0007-carts.md", 7, None),
        ("S3-ADR12.md", 12, None),
        ("決定003.md", 3, None),
        ("ARCH-12.md", 12, None),
        ("décision-4-cache.md", 4, None),
        ("0003-2020-01-02-cache.md", 3, None),
        ("réunion-2020-01-02-phase-2-plan.md", None, "2020-01-02"),
        ("oauth2-guide.md", None, None),
    ],
)
def test_a_name_has_a_number_or_a_date_after_any_prefix(name, number, day):
    read = PlainAdr(name, b"")
    assert (read.number, read.date_in_name and str(read.date_in_name)) == (number, day)


def test_every_numbered_file_is_imported_and_every_other_is_listed(tmp_path):
    records = {"0001-a.md": "# Un\n\n## Statut\n\nAcceptée\n", "target/0002-b.md": "# 二\n\n本文\n"}
    others = dict.fromkeys([".old/0005-e.md", "0003-c.docx", "vendor/notes.md"], "Text\n")
    put(tmp_path / "docs/adr", records | others)
    result = run(tmp_path)
    assert [made["source"].removeprefix("docs/adr/") for made in result["imported"]] == list(records)
    assert [file["source"].removeprefix("docs/adr/") for file in result["skipped"]] == [
        ".old",
        "0003-c.docx",
        "vendor/notes.md",
    ]
    assert "ADR-001" in result["warnings"][0] and "'Acceptée'" in result["warnings"][0]
    assert "ADR-002" in result["warnings"][1]


@pytest.mark.parametrize(
    ("old", "new", "status", "successor", "quoted"),
    [
        (record("A"), "Accepted", "active", None, None),
        (record("A", "Accepted 2020-01-02\n\nAmended by [B](0002-b.md)"), "Accepted", "active", None, None),
        (record("A", "Superseded by [B](0002-b.md)"), "Accepted", "superseded", "ADR-002", None),
        (record("A", "Superseded"), "Accepted\n\nSupersedes ADR-1", "superseded", "ADR-002", None),
        ("---\nsuperseded_by: null\n---\n" + record("A"), "Accepted", "active", None, None),
        (record("A", "Accepted, but superseded by ADR-2"), "Accepted", "draft", None, "but superseded"),
        (record("A", "Accepted, then withdrawn"), "Accepted", "active", None, "then withdrawn"),
        (
            record("A", "Accepted\n\nA part was\nsuperseded by 2; no more."),
            "Accepted",
            "draft",
            None,
            "A part",
        ),
        (record("A", more="Superseded by [B](0002-b.md)"), "Accepted", "draft", None, "Superseded by [B]"),
        ("---\nsuperseded_by: 2\n---\n" + record("A"), "Accepted", "draft", None, "superseded_by: 2"),
        (record("A", more="It is superseded by\nADR-2."), "Accepted", "draft", None, "by ADR-2"),
        ("---\nsuperseded_by:\ndate: 2020-01-02\n---\n" + record("A"), "Accepted", "active", None, None),
        (record("A (deprecated)"), "Accepted", "active", None, "A (deprecated)"),
        (record("A"), "Accepted\n\nSupersedes [A](0001-a.md)", "superseded", "ADR-002", "Supersedes [A]"),
        (record("A"), "Accepted\n\nPartly supersedes ADR-1", "draft", None, "Partly supersedes"),
        (record("A"), "Proposed\n\nSupersedes ADR-1", "draft", None, "Supersedes ADR-1"),
        (record("A", "Superseded by ADR-3, not [B](0002-b.md)"), "Accepted", "superseded", "ADR-003", "not"),
        (
            record("A", "Superseded by [C](0003-c.md) [B](0002-b.md)"),
            "Accepted",
            "superseded",
            "ADR-003",
            None,
        ),
    ],
)
def test_a_status_is_plain_or_is_quoted_in_a_warning(old, new, status, successor, quoted):
    workspace, warnings = after_import(
        {"0001-a.md": old, "0002-b.md": record("B", new), "0003-c.md": record("C")}
    )
    [made] = workspace.graph.resolve("ADR-001")
    assert (made.status, [link.target for link in made.links]) == (status, [successor] if successor else [])
    own = [warning for warning in warnings if "ADR-001" in warning]
    assert [quoted in warning for warning in own] == ([True] if quoted else [])


def test_the_work_on_successors_grows_linearly(monkeypatch):
    calls, find_path_links = [], successors.find_path_links
    monkeypatch.setattr(
        successors, "find_path_links", lambda *given: calls.append(1) or find_path_links(*given)
    )
    files = {f"{n:04}-a.md": record("A", f"Superseded\n\nSupersedes ADR-{n - 1}") for n in range(1, 41)}
    workspace, _ = after_import(files)
    assert sum(len(made.links) for made in workspace.artifacts()) == 39
    assert len(calls) <= 2 * len(files)


def test_the_reference_case(tmp_path):
    case = CORPUS.parent / "cases/plain-adrs"
    if not case.is_dir():
        pytest.skip("the reference cases are not beside this checkout")
    shutil.copytree(case, tmp_path / "docs/adr")
    warnings = " ".join(run(tmp_path)["warnings"])
    made = from_disk(tmp_path).artifacts()
    statuses = ["draft", "draft", "superseded", "superseded", "active", "draft", "active", "active"]
    assert [artifact.status for artifact in made] == statuses
    assert [number for number in range(1, 9) if f"of ADR-00{number}" in warnings] == [1, 2, 3, 4, 6]
    assert [link.target for link in made[2].links] == ["ADR-005"]
    assert made[4].body.endswith((case / "0005-vector.md").read_text().partition("## Decision")[2])


def changed_sources(folder, *options):
    found = cli(folder, "lint", "--json", "--select", "import-source-changed", *options).json
    return [problem["message"] for problem in found]


def test_lint_names_the_artifact_of_a_source_that_was_edited(tmp_path):
    source = "docs/adr/0001-a.md"
    run(put(tmp_path, {source: record("A")}))
    assert not changed_sources(put(tmp_path, {source: "\ufeff" + record("A").replace("\n", "\r\n")}))
    [message] = changed_sources(put(tmp_path, {source: record("A", "Rejected")}))
    assert message.startswith(f"{source} changed after it was imported as ADR-001.")

    branched(tmp_path, {})
    assert "import-source-changed" not in cli(tmp_path, "lint", "--since", "HEAD").out
    put(tmp_path, {source: record("A", "Obsolete")})
    assert "import-source-changed" in cli(tmp_path, "lint", "--since", "HEAD").out

    [made] = from_disk(tmp_path).artifacts()
    advised = changed_sources(tmp_path)[0].split()[-1].rstrip(".")
    recorded = made.frontmatter().get("imported_digest").scalar
    assert recorded == "sha256-" + sha256(record("A").rstrip().encode()).hexdigest()[:16]  # a stored format
    assert not changed_sources(
        put(tmp_path, {f".forgeplan/{made.path}": made.text.value.replace(recorded, advised)})
    )
    (tmp_path / source).unlink()
    assert not changed_sources(tmp_path)


def test_the_editor_shows_an_edited_source(tmp_path):
    run(put(tmp_path, {"docs/adr/0001-a.md": record("A")}))
    with Editor(put(tmp_path, {"docs/adr/0001-a.md": record("B")})) as editor:
        editor.open("adrs/ADR-001-a.md")
        editor.wait_for("adrs/ADR-001-a.md", "import-source-changed")


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_quick_fix_marks_the_change_as_copied_and_edits_nothing_else(tmp_path, quote, newline):
    run(put(tmp_path, {"docs/adr/0001-a.md": record("A")}))
    [made] = from_disk(tmp_path).artifacts()
    old = made.frontmatter().get("imported_digest").scalar
    new = "sha256-" + sha256(record("B").rstrip().encode()).hexdigest()[:16]
    text, file = made.text.value.replace("\n", newline), f".forgeplan/{made.path}"
    put(tmp_path, {"docs/adr/0001-a.md": record("B"), file: text.replace(old, f"{quote}{old}{quote}")})
    with Editor(tmp_path) as editor:
        editor.open(made.path)
        editor.wait_for(made.path, "import-source-changed")
        [where] = [it["range"] for it in editor.shown(made.path) if it["code"] == "import-source-changed"]
        actions = editor.ask("codeAction", made.path, range=where, context={"diagnostics": []})
    [fix] = [it for it in actions if it["title"].startswith("Mark the source's change as copied")]
    apply_on_disk(fix["edit"])
    assert (tmp_path / file).read_bytes().decode() == text.replace(old, new)
    assert not changed_sources(tmp_path)


def test_a_released_import_opens_and_is_not_repeated(tmp_path):
    shutil.copytree(RELEASED / "adrs", tmp_path / ".forgeplan/adrs")
    shutil.copytree(RELEASED / "sources", tmp_path / "docs/adr")
    [made] = from_disk(tmp_path).artifacts()
    assert (made.id, made.status, made.problems) == ("ADR-009", "active", ())
    assert not changed_sources(tmp_path)
    result = run(tmp_path)
    assert not result["imported"] and result["skipped"][0]["reason"] == "already imported as ADR-009"


def test_the_message_and_the_blank_pack_show_a_check_that_works(tmp_path):
    message = run(put(tmp_path, {"docs/adr/0001-a.md": record("A"), "package.json": "postgres"}))[
        "_next_action"
    ]
    cli(tmp_path, "new", "evidence", "E", "--link", "informs:ADR-001")
    [pack] = tmp_path.glob(".forgeplan/evidence/*.md")
    blank = pack.read_text()
    in_pack = blank[blank.index("  checks:") :].partition("\n-->")[0].replace("\n  ", "\n").strip()
    for example in (message.split("`")[-2], in_pack):
        pack.write_text(blank.replace("links:", f"{example}\nlinks:", 1))
        assert [len(made.checks) for made in from_disk(tmp_path).packs_with_checks()] == [1]
        assert cli(tmp_path, "verify").status == 0
