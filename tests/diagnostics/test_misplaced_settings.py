"""A verdict that ignores a misplaced setting says so."""

import pytest

from tests.editor_client import Editor
from tests.workspaces import artifact, cli, write

CONFIG = "fpff: {thresholds: {explore_reff: 0.5}}\n"
WARNING = "In config.yaml, 'fpff' is ignored at the top level. Did you mean 'fpf'?"


@pytest.mark.parametrize("command", ["fpf check ADR-001", "fpf check --all", "list", "next"])
def test_a_command_warns_unless_the_code_is_silenced(tmp_path, command):
    write(tmp_path, artifact("ADR-001") | {"config.yaml": CONFIG})
    assert cli(tmp_path, *command.split()).out.count(WARNING) == 1
    write(tmp_path, {"config.yaml": f"# forgeplan-lsp: misplaced-key=off\n{CONFIG}"})
    assert "fpff" not in cli(tmp_path, *command.split()).out


def test_the_editor_warns_while_the_config_is_closed(tmp_path):
    with Editor(write(tmp_path, artifact("ADR-001") | {"config.yaml": CONFIG})) as editor:
        editor.wait_for("config.yaml", "misplaced-key")
        assert editor.command("list")["warnings"] == [WARNING]
