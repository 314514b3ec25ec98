"""Prompts that validate while the user types, and the lines that a rename leaves to fix."""

from playwright.sync_api import expect

from tests.workspaces import artifact, write


def test_prompts_object_while_typing_and_a_rename_lists_the_lines_to_fix(editor, tmp_path):
    write(tmp_path, artifact("ADR-001", valid_until="2098-01-15") | artifact("ADR-002"))
    (tmp_path / "main.py").write_text("import os\n\n# See ADR-001.\n")
    with editor.window(tmp_path) as window:
        objection = window.page.locator(".quick-input-message")
        window.open("ADR-001")
        window.run("Forgeplan: Renew")
        expect(window.quick_input).to_have_value("2098-07-15")
        window.submit("YYYY-MM-DD", "soon")
        expect(objection).to_contain_text("'soon' is not a date")
        window.page.keyboard.press("Escape")

        window.run("Forgeplan: Rename")
        expect(window.quick_input).to_have_value("ADR-001")
        window.quick_input.fill("ADR-002")
        expect(objection).to_contain_text("ADR-002")
        expect(window.notifications).to_have_count(0)
        window.answer("New id", "ADR-009")
        window.confirm("ADR-001 stays on 1 line", "Rename")
        window.notifications.get_by_role("button", name="Show Lines").click()
        window.row("main.py:3", "Fix by Hand").click()
        expect(window.active_tab).to_contain_text("main.py")
        expect(window.page.locator('[id="status.editor.selection"]')).to_contain_text("Ln 3,")
