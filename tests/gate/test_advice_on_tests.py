"""What the gate advises about a test check that has no result."""

import pytest

from tests.gate.test_checks import CODE, DECISION, NEEDS_CHECKS, TODAY, checked
from tests.histories import branched, commit
from tests.junit_xml import case, suite
from tests.workspaces import cli

LOAD_ERROR = case("tests.test_disk", '<error message="collection failure"/>')


@pytest.mark.parametrize("options", [(), ("--partial",)])
def test_a_load_error_that_may_hide_tests_is_what_to_fix(tmp_path, options):
    branched(tmp_path, CODE | DECISION | NEEDS_CHECKS)
    commit(tmp_path, checked({"test": "test_evict*"}, checked_at=TODAY))
    (tmp_path / "junit.xml").write_text(suite("pytest", case("tests.test_cache::test_evict"), LOAD_ERROR))
    gate = cli(tmp_path, "lint", "--since", "main", "--gate", "--junit", "junit.xml", *options)
    assert "The gate has no result for 1 test check. Fix the error in tests.test_disk" in gate.out
    assert "--junit" not in gate.out
    assert "--partial" not in gate.out
