"""What GitHub's code scanning needs from SARIF."""

import pytest

from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.features.lint.formats import sarif
from forgeplan_lsp.features.lint.formats.line_hashes import LineHashes
from tests.workspaces import artifact, cli, write


def hashes(source):
    text = Text(source)
    return [LineHashes(text).of(line) for line in range(len(text.line_starts))]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_line_hashes_are_those_of_githubs_upload_action(line_end):
    assert hashes("") == ["c129715d7a2bc9a3:1"]
    assert hashes(" a\nb\n  \t\tc\n d".replace("\n", line_end)) == [
        "271789c17abda88f:1",
        "54703d4cd895b18:1",
        "180aee12dab6264:1",
        "a23a3dc5e078b07b:1",
    ]


def test_equal_lines_are_numbered():
    first, second, *_ = hashes("😀 same\n" * 40)
    assert (first[-2:], second) == (":1", f"{first[:-2]}:2")


def test_each_result_has_the_hash_of_its_line(tmp_path):
    files = artifact("PRD-001", "refines PRD-404")
    [run] = cli(write(tmp_path, files), "lint", "--format", "sarif", "--select", "broken-link").json["runs"]
    [result] = run["results"]
    assert result["partialFingerprints"]["primaryLocationLineHash"] == hashes(*files.values())[4]


def test_results_past_the_limit_are_the_least_severe_and_are_counted(tmp_path, monkeypatch):
    write(tmp_path, artifact("ADR-001") | artifact("PRD-001") | {"rfcs/RFC-001.md": "---\nid: [\n---\n"})
    complete = cli(tmp_path, "lint", "--format", "sarif")
    levels = [it["level"] for it in complete.json["runs"][0]["results"]]
    assert (sarif.MOST_RESULTS, complete.err) == (25_000, "")

    monkeypatch.setattr(sarif, "MOST_RESULTS", 2)
    capped = cli(tmp_path, "lint", "--format", "sarif")
    [run] = capped.json["runs"]
    assert [it["level"] for it in run["results"]] == ["error", "warning"]
    [notice] = run["invocations"][0]["toolExecutionNotifications"]
    assert f"2 of {len(levels)} results" in notice["message"]["text"]
    assert (
        f"{levels.count('warning') - 1} warnings, {levels.count('note')} notes" in notice["message"]["text"]
    )
    assert (capped.status, capped.err) == (1, f"warning: {notice['message']['text']}\n")
