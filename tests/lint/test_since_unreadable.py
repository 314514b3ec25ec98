import pytest

from tests.histories import branched, commit
from tests.workspaces import artifact, cli, pack


@pytest.mark.parametrize("style", ["text", "markdown", "github", "json", "sarif"])
def test_score_changes_mention_a_file_that_the_base_could_not_read_either(tmp_path, style):
    branched(tmp_path, artifact("PRD-001") | {"evidence/EVID-002.md": "---\nid: [\n---\n"})
    commit(tmp_path, pack("EVID-001", "PRD-001"))
    run = cli(tmp_path, "lint", "--since", "main", "--format", style)
    assert (run.out if style in ("text", "markdown") else run.err).count("evidence/EVID-002.md") == 1
