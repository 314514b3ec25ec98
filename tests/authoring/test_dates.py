"""--as-of never changes a date that is written."""

from datetime import UTC, datetime

import pytest

from tests.workspaces import artifact, cli, pack, write

FILES = artifact("ADR-001") | pack("EVID-001") | pack("EVID-002") | {"templates/note.md": "Made {date}\n"}


@pytest.mark.parametrize(
    "command",
    [
        "new note x",
        "deprecate ADR-001 --reason x",
        "renew ADR-001 --until 2999-01-01 --reason x",
        "supersede EVID-001 --by EVID-002",
    ],
)
def test_today_is_written(tmp_path, command):
    started = datetime.now(UTC)
    diff = cli(write(tmp_path, FILES), *command.split(), "--as-of", "2001-02-03", "--json").json["diff"]
    assert any(str(moment.date()) in diff for moment in (started, datetime.now(UTC)))
    assert "2001" not in diff


def test_a_renewal_cannot_end_in_the_past(tmp_path):
    command = ("renew", "ADR-001", "--until", "2002-01-01", "--reason", "x", "--as-of", "2001-02-03")
    assert "in the past" in cli(write(tmp_path, FILES), *command).err
