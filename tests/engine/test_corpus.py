"""A real workspace, against the results of Forgeplan's own scorer and validator."""

import json

from tests.support import CORPUS, copy_corpus
from tests.workspaces import cli

NOT_IN_THE_ROWS = {"body-links-drift", "prd-nfr-exist", "prd-nfr-measurable", "spec-requirement-has-scenario"}


def test_every_column_of_every_row(tmp_path):
    options = ("--json", "--preset", "forgeplan-cli", "--as-of", "2026-06-01")
    results = cli(copy_corpus(tmp_path), "fpf", "check", "--all", *options).json
    by_id = {result["artifact"]["id"]: result for result in results}
    rows = [json.loads(line) for line in (CORPUS / "expected.jsonl").read_text().splitlines()]
    assert len(rows) == 318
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
