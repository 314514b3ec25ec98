"""How a long result is shortened for an agent."""

from typing import get_args, get_type_hints

import pytest

from forgeplan_lsp.features.table import list_operations
from forgeplan_lsp.mcp import abridge
from forgeplan_lsp.operations.operation import Limit

LIMITED = {it.name: it for it in list_operations("mcp") if it.agent_limits}


@pytest.mark.parametrize("name", LIMITED)
def test_each_limit_names_a_key_of_the_result(name):
    result = LIMITED[name].result
    for limit in LIMITED[name].agent_limits:
        assert any(has_key(form, limit.path) for form in get_args(result) or [result]), limit.path


def has_key(row, path):
    key, _, inner_path = path.partition(".")
    hints = get_type_hints(row)
    return key in hints and (not inner_path or has_key(get_args(hints[key])[0], inner_path))


def test_a_short_result_is_unchanged():
    result = {"files": [1, 2], "diff": "a\nb\n", "warnings": ["c"]}
    assert abridge(result, [Limit("files", 2), Limit("diff", 4), Limit("absent", 1)]) == result


def test_a_diff_is_cut_at_the_end_of_a_line():
    short = abridge({"files": [1], "diff": "one\ntwo\nthree\n"}, [Limit("files", 1), Limit("diff", 6)])
    assert short == {"files": [1], "diff": "one\n", "omitted": {"files": 0, "diff_lines": 2}}


def test_verify_keeps_the_worst_packs_and_checks():
    passing, failing = {"result": "pass"}, {"result": "fail"}
    packs = [passing | {"checks": [passing]}] * 25 + [failing | {"checks": [passing] * 12 + [failing]}]
    short = abridge({"packs": packs}, LIMITED["verify"].agent_limits)
    assert short["packs"][0] == failing | {"checks": [failing] + [passing] * 9}
    assert (len(short["packs"]), short["omitted"]) == (20, {"packs": 6, "checks": 3})
    assert len(packs[-1]["checks"]) == 13


def test_a_result_that_only_needs_sorting_omits_nothing():
    assert abridge({"rows": [2, 1]}, [Limit("rows", 5, rank=int)]) == {"rows": [1, 2]}
