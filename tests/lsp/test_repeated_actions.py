"""The header's actions are kept between requests, but never past a change."""

from tests.lsp.test_editing import PRD, bulb, editor_on
from tests.workspaces import artifact, pack, path_of


def test_labels_follow_an_edit_to_another_file(tmp_path):
    evidence = path_of("EVID-001")
    with editor_on(tmp_path, artifact("PRD-001") | pack("EVID-001", "PRD-001")) as editor:

        def adding():
            return [title for title in bulb(editor, PRD, "id") if title.startswith("Add evidence")]

        assert "R_eff 1.00 →" in adding()[0]
        editor.open(evidence)
        editor.change(evidence, pack("EVID-001", "PRD-001", level=2)[evidence])
        assert "R_eff 0.90 →" in adding()[0]
