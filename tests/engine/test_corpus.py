"""Compares the results for real workspaces with those of Forgeplan's scorer and validator."""

import json

from tests.sample_workspace import sample_files
from tests.support import CORPUS, REPO, copy_corpus
from tests.workspaces import cli, write

NOT_COMPARED = {"body-links-drift", "prd-nfr-exist", "prd-nfr-measurable", "spec-requirement-has-scenario"}


def test_the_corpus(tmp_path):
    assert_rows(copy_corpus(tmp_path), CORPUS / "expected.jsonl", 318)


def test_the_sample(tmp_path):
    """The expected rows come from the first release, except findings that the 0.38 section names fix."""
    assert_rows(write(tmp_path, sample_files()), REPO / "tests/engine/sample_scores.jsonl", 70)


def assert_rows(folder, expected, count):
    options = ("--json", "--preset", "forgeplan-cli", "--as-of", "2026-06-01")
    results = cli(folder, "fpf", "check", "--all", *options).json
    by_id = {result["artifact"]["id"]: result for result in results}
    rows = [json.loads(line) for line in expected.read_text().splitlines()]
    assert len(rows) == count
    for row in rows:
        result = by_id[row["id"]]
        actual = {
            "id": row["id"],
            "r_eff": round(result["artifact"]["r_eff"], 6),
            "link_count": result["score"]["link_count"],
            "granularity": result["score"]["granularity"],
            "findings": sorted({finding["rule"] for finding in result["findings"]} - NOT_COMPARED),
            "winning": result["winning_rule"] and result["winning_rule"]["name"],
        }
        assert {key: actual[key] for key in row} == row
