"""Packs whose results a release recorded keep their scores, and recover."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.verify.test_verify import day, loaded, report
from tests.workspaces import cli

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def folder(tmp_path):
    """Recorded on 2027-01-01: EVID-001 and EVID-005 passed, 002 and 003 failed, and 004 recovered."""
    shutil.copytree(STORED, tmp_path / ".forgeplan")
    return tmp_path


def listed(folder, kind, *arguments):
    return cli(folder, "list", "--kind", kind, "--json", *arguments).json["artifacts"]


@pytest.mark.parametrize(
    ("as_of", "released_scores", "fourth_result"),
    [
        ("2027-01-02", [1, 0.1, 0.1, 1, 1], "supports, CL3"),
        ("2027-06-01", [1, 0.1, 0.1, 0.1, 1], "expired 2027-04-01"),
    ],
)
def test_the_scores_are_those_that_the_release_gave(folder, as_of, released_scores, fourth_result):
    assert [row["r_eff"] for row in listed(folder, "adr", "--as-of", as_of)] == released_scores
    results = [row["result"] for row in listed(folder, "evidence", "--as-of", as_of)]
    assert results[1:4] == ["checks failed, 2027-01-01", "checks failed, 2027-01-01", fourth_result]


@pytest.mark.skipif(datetime.now(UTC).year < 2027, reason="The clock is before the recorded failures.")
def test_failed_packs_recover_and_keep_their_text(folder):
    before = {name: loaded(folder, name).body for name in ("EVID-002", "EVID-003")}
    (folder / "app.py").write_text("steady broken healed")
    report(folder / "a.xml")
    assert cli(folder, "verify", "--record", "--junit", "a.xml").status == 0
    assert [row["r_eff"] for row in listed(folder, "adr")] == [1] * 5
    for name, body in before.items():
        recovered = loaded(folder, name)
        assert recovered.body.startswith(body)
        assert "## Checks Pass Again" in recovered.body
        assert recovered.valid_until.date() == day(90)  # the release did not keep the earlier expiry
