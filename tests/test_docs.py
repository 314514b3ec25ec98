"""Checks that the docs match the code."""

import re

import pytest

from forgeplan_lsp.engine.content.table import ALL_CHECKS
from forgeplan_lsp.engine.rules.config import load_preset_rules
from forgeplan_lsp.engine.vocabulary import PRESETS
from forgeplan_lsp.features.diagnostics.registry import CODES
from tests.support import REPO
from tests.workspaces import artifact, check, in_memory

PAGES = [REPO / "README.md", *sorted(REPO.glob("docs/*.md"))]


def page(name):
    return (REPO / "docs" / name).read_text(encoding="utf-8")


def yaml_blocks(name):
    return re.findall(r"```yaml\n(.*?)```", page(name), re.DOTALL)


def test_every_code_has_one_entry_with_its_severity():
    severities = {it.name: it.severity for it in [*CODES.values(), *ALL_CHECKS]}
    entries = re.findall(r"^\| `([\w-]+)` \| (\S+) \| [^|]+ \| [^|]+ \|$", page("diagnostics.md"), re.M)
    assert sorted(entries) == sorted(severities.items())


def test_every_preset_rule_has_its_entry():
    rules = [(str(it.priority), it.name, it.action) for name in PRESETS for it in load_preset_rules(name)]
    assert sorted(re.findall(r"^\| (\d+) \| `(\S+)` \| (\w+) \|", page("rules.md"), re.M)) == sorted(rules)


def test_the_documented_defaults_are_the_defaults():
    workspace = in_memory({"config.yaml": yaml_blocks("rules.md")[0]})
    assert (workspace.config_error, workspace.config.fpf) == (
        None,
        in_memory({}).config.fpf,
    )


def test_the_example_rule_works():
    files = artifact("PRD-001", tags="[launch]", depth="deep") | {"config.yaml": yaml_blocks("rules.md")[1]}
    assert check(files, "PRD-001")["winning_rule"]["message"] == "PRD-001 ships at 0.00, short of 0.76."


@pytest.mark.parametrize("source", PAGES, ids=lambda it: it.name)
def test_link_targets_exist(source):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", source.read_text(encoding="utf-8"))
    assert [target for target in targets if not (source.parent / target).exists()] == []
