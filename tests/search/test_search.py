"""The command search."""

import subprocess
import sys
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.features.search.query import build_expression
from forgeplan_lsp.features.search.ranking import find_best_lines, rank_artifacts
from tests.workspaces import artifact, cli, in_memory, pack, snapshot, write

FILES = (
    artifact("PRD-018", title="Offline maps", body="A hiker downloads a region.\n\nThe cache keeps tiles.\n")
    | artifact(
        "PRD-002", title="Routes", body="PRD-018 needs this. See PRD-018 and PRD-018.\n", status="draft"
    )
    | artifact("ADR-001", title="Tile cache", body="We call `load_tile_pack` in src/store.rs.\n")
    | artifact("ADR-002", title="Хранилище", body="Выбираем кэширование файлов, ещё надёжный способ.\n")
    | artifact("ADR-003", title="保存", body="地図のキャッシュはPostgreSQLに保存する。数据库迁移。\n")
    | artifact(
        "RFC-001", title="Plan", author="zebra", body="<!-- zebra -->\nWhy do we do what we do? How?\n"
    )
    | artifact("RFC-002", title="Other", body="---\nowner: zebra\n---\n\nA café.\n")
    | pack("EVID-001", "PRD-018")
)


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path, FILES)


def found(folder, query, *options):
    return [row["id"] for row in cli(folder, "search", "--json", *options, "--", query).json["results"]]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("prd-18", "PRD-018"),
        ("what depends on PRD‑018?", "PRD-018"),
        ("tile cache", "ADR-001"),
        ("why do we let hikers download regions on a train", "PRD-018"),
        ("load_tile_pack()", "ADR-001"),
        ("crates/src/store.rs", "ADR-001"),
        ('"offline AND -maps* NEAR(', "PRD-018"),
        ("title:routes", "PRD-002"),
        ("КЭШИРОВАНИЯ", "ADR-002"),
        ("еще", "ADR-002"),
        (normalize("NFD", "надёжный"), "ADR-002"),
        ("キャッシュ", "ADR-003"),
        ("如何迁移数据库", "ADR-003"),
        ("postgresql", "ADR-003"),
        ("cafe", "RFC-002"),
        ("why", "RFC-001"),
    ],
)
def test_the_best_result(folder, query, best):
    assert found(folder, query)[0] == best


@pytest.mark.parametrize("query", ["zebra", "informs", "PRD-999", "", "*", '"', "-", "?!…", "🙂"])
def test_comments_frontmatter_and_punctuation_match_nothing(folder, query):
    assert found(folder, query) == []


def test_a_result_is_a_list_row_with_its_lines(folder):
    before = snapshot(folder)
    result = cli(folder, "search", "hiker", "tiles", "--limit", "1", "--kind", "PRD", "--json").json
    [listed] = cli(folder, "list", "--search", "hiker", "--json").json["artifacts"]
    lines = ["6: A hiker downloads a region.", "8: The cache keeps tiles."]
    assert result == {"count": 1, "results": [listed | {"score": 1, "matched_lines": lines}]}
    assert snapshot(folder) == before
    assert f"  {lines[0]}\n" in cli(folder, "search", "hiker").out


def test_the_filters_also_apply_to_a_named_artifact(folder):
    assert found(folder, "prd-18") == ["PRD-018", "PRD-002"]
    assert found(folder, "prd-18", "--status", "draft") == ["PRD-002"]
    assert cli(folder, "search", "x", "--kind", "prdd").status == 1


def test_a_long_line_is_quoted_around_its_match(tmp_path):
    write(tmp_path, artifact("ADR-001", body="地図" * 200 + " needle " + "hay " * 200))
    [line] = cli(tmp_path, "search", "needle", "--json").json["results"][0]["matched_lines"]
    assert "地図 needle hay" in line
    assert len(line) < 170


@given(st.text(st.characters() | st.sampled_from('"*^-+:(){} \0\x1f\ud800aя地'), max_size=40))
def test_any_text_is_a_valid_query(query):
    artifacts = in_memory(FILES).artifacts()
    if expression := build_expression(query):
        matches = finish(rank_artifacts(artifacts, expression, ()))
        assert all(0 < match.score <= 1 for match in matches)
        assert all(len(find_best_lines(it, expression)) <= 2 for it in artifacts)


def test_the_servers_start_without_sqlite():
    script = (
        "import sys; from forgeplan_lsp.features.table import list_operations; "
        "list_operations('editor'); sys.exit('sqlite3' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
