"""A real workspace, against the results of Forgeplan's own scorer and validator."""

import json

from tests.sample_workspace import sample_files
from tests.support import CORPUS, REPO, copy_corpus
from tests.workspaces import cli, write

NOT_IN_THE_ROWS = {"body-links-drift", "prd-nfr-exist", "prd-nfr-measurable", "spec-requirement-has-scenario"}


def test_the_corpus(tmp_path):
    assert_rows(copy_corpus(tmp_path), CORPUS / "expected.jsonl", 318)


def test_the_sample(tmp_path):
    """Its rows are those of the first release, less what the section names of 0.38 have cleared."""
    assert_rows(write(tmp_path, sample_files()), REPO / "tests/engine/sample_scores.jsonl", 70)


def assert_rows(folder, expected, count):
    options = ("--json", "--preset", "forgeplan-cli", "--as-of", "2026-06-01")
    results = cli(folder, "fpf", "check", "--all", *options).json
    by_id = {result["artifact"]["id"]: result for result in results}
    rows = [json.loads(line) for line in expected.read_text().splitlines()]
    assert len(rows) == count
    for row in rows:
        result = by_id[row["id"]]
        ours = {
            "id": row["id"],
            "r_eff": round(result["artifact"]["r_eff"], 6),
            "link_count": result["score"]["link_count"],
            "granularity": result["score"]["granularity"],
            "findings": sorted({finding["rule"] for finding in result["findings"]} - NOT_IN_THE_ROWS),
            "winning": result["winning_rule"] and result["winning_rule"]["name"],
        }
        assert {key: ours[key] for key in row} == row
