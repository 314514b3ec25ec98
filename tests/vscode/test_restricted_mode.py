from playwright.sync_api import expect

from tests.histories import branched
from tests.workspaces import artifact


def test_this_branch_starts_when_the_folder_is_trusted(editor, tmp_path):
    editor.configure(
        {"security.workspace.trust.enabled": True, "security.workspace.trust.startupPrompt": "never"}
    )
    with editor.window(branched(tmp_path, artifact("PROB-001"))) as window:
        window.show_side_bar()
        expect(window.page.get_by_text("git is not run in Restricted Mode")).to_be_visible()
        window.page.locator('[id="status.workspaceTrust"]').click()
        window.page.locator(".workspace-trust-editor .monaco-button", has_text="Trust").first.click()
        expect(window.rows("This Branch")).to_contain_text(["Merge allowed", "No score changes"])
