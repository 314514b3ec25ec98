import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support import REPO, require_tool
from tests.workspaces import artifact, cli, pack, write


def run_neovim(folder, script):
    setup = folder.parent / "init.lua"
    setup.write_text(re.search(r"```lua\n(.*?)```", (REPO / "docs/editors.md").read_text(), re.DOTALL)[1])
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "SETUP": str(setup),
        "XDG_STATE_HOME": str(folder.parent),
    }
    command = [
        require_tool("nvim"),
        "--clean",
        "--headless",
        "-n",
        "-l",
        Path(__file__).with_name(script),
    ]
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=180)
    assert run.returncode == 0, run.stderr


def test_the_round_with_the_documented_set_up(tmp_path):
    files = artifact("PRD-001", status="draft", body="# 🙂 Оплата\n\nПривет 🙂🙂🙂🙂 TODO, см. EVID-001")
    files |= pack("EVID-001", "PRD-001", body="- verdict: refutes — нет 🙂\ncongruence_level: 3")
    folder = write(tmp_path / "проект (1)", files)
    run_neovim(folder, "neovim_round.lua")

    seen = json.loads((folder / "seen.json").read_text())
    assert seen["verdict"].startswith("EXPLORE: Trust (R_eff) is 0.00, below 0.33")
    assert seen["underlined"] == "TODO"
    assert seen["mention"].startswith("[EVID-001]")
    assert re.search(r"✓.*low_trust_explore.*Not matched.*high_trust_exploit", seen["hover"], re.S)
    assert {"verdict: supports", "- Note on verdict: нет 🙂"} < set(seen["fixed"])
    assert cli(folder, "phase", "show", "PRD-001", "--json").json["current_phase"] == "done"


def test_from_an_empty_file_to_a_superseded_decision(tmp_path):
    folder = tmp_path / "project"
    (folder / ".forgeplan/prds").mkdir(parents=True)
    run_neovim(folder, "neovim_journey.lua")
    checked = cli(folder, "fpf", "check", "PRD-001", "--json").json
    assert (checked["artifact"]["r_eff"], checked["retired"], checked["successor"]) == (1, True, "PRD-010")
    assert cli(folder, "phase", "show", "PRD-010", "--json").json["current_phase"] == "shape"
