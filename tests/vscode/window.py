"""What a user does in a VS Code window. Each step waits for its own effect."""

import re
from pathlib import Path

from playwright.sync_api import FrameLocator, Locator, Page, expect

# A tree learns from a timer that it has lost the focus. A refresh before that timer takes the focus back.
_LEAVE_TREE = """async () => {
    while (document.activeElement.closest(".customview-tree")) {
        document.activeElement.blur();
        await new Promise((done) => setTimeout(done));
    }
}"""


class Window:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.status = page.locator('[id="forgeplan-lsp.forgeplan-lsp.verdict"]')
        self.notifications = page.locator(".notifications-toasts .notification-list-item")
        # A closed box keeps its placeholder and its rows, which would pass for those of the next one.
        box = page.locator(".quick-input-widget:visible")
        self.quick_input = box.locator(".quick-input-box input")
        self.choices = box.locator(".quick-input-list .monaco-list-row:visible")
        self.editor = page.locator(".editor-group-container .editor-instance > .monaco-editor").first
        self.bulb = self.editor.locator(".lightBulbWidget:visible, [class*='codicon-gutter-lightbulb']")
        self.active_tab = page.locator(".editor-group-container").first.locator(".tab.active")
        self.suggestions = page.locator(".suggest-widget.visible")
        self.dialog = page.locator(".monaco-dialog-box")
        self.unsaved_tabs = page.locator(".tab.dirty")
        self.webview: FrameLocator = page.frame_locator("iframe.webview:visible").frame_locator(
            "#active-frame"
        )

    def run(self, command: str) -> None:
        self._go_to(f">{command}", command)

    def _go_to(self, query: str, label: str) -> None:
        # The palette lists commands only when its text changes, so it would miss those registered later.
        self._wait_for_startup_step("didLoadExtensions")
        # The workbench moves the focus as it starts, which closes the palette.
        self._wait_for_startup_step("didStartWorkbench")
        self.page.evaluate(_LEAVE_TREE)
        self.page.keyboard.press("F1")
        # A webview passes F1 on late, and opening the palette overwrites what the box holds.
        expect(self.quick_input).to_have_value(">")
        expect(self.quick_input).to_be_focused()
        self.quick_input.fill(query)
        self.choose(label)
        self.page.mouse.move(0, 0)  # or the tooltip of a tab would cover the first line

    def _wait_for_startup_step(self, mark: str) -> None:
        self.page.wait_for_function("mark => performance.getEntriesByName(`code/${mark}`).length", arg=mark)

    def choose(self, label: str) -> None:
        labels = self.choices.locator(".label-name")
        labels.filter(has_text=re.compile(rf"^\s*{re.escape(label)}")).first.click()

    def answer(self, placeholder: str, text: str) -> None:
        """Waits until the answer is accepted. The question stays open while the server validates it."""
        self.submit(placeholder, text)
        expect(self.quick_input.and_(self.page.get_by_placeholder(placeholder, exact=True))).to_have_count(0)

    def submit(self, placeholder: str, text: str) -> None:
        expect(self.quick_input).to_have_attribute("placeholder", placeholder)
        self.quick_input.fill(text)
        self.quick_input.press("Enter")

    def pick(self, placeholder: str, label: str) -> None:
        expect(self.quick_input).to_have_attribute("placeholder", placeholder)
        self.choose(label)

    def confirm(self, text: str, button: str) -> None:
        expect(self.dialog).to_contain_text(text)
        self.dialog.get_by_role("button", name=button).click()
        expect(self.dialog).to_have_count(0)

    def save(self) -> None:
        self.page.keyboard.press("ControlOrMeta+s")
        expect(self.active_tab).not_to_have_class(re.compile("dirty"))

    def rename_at(self, line: str, name: str, key: str = "Enter") -> None:
        """F2 at the end of the line."""
        self.click_line(line)
        self.page.keyboard.press("End")
        self.page.keyboard.press("F2")
        box = self.editor.locator(".rename-box input")
        expect(box).to_be_focused()
        box.fill(name)
        box.press(key)

    def advance_to(self, phase: str, reason: str = "") -> None:
        """Answers the two questions of Advance Phase."""
        self.pick("Pick the phase to move to", phase)
        self.answer("Reason (optional)", reason)

    def open(self, name: str) -> None:
        """Opens the file whose name starts with `name`."""
        self._go_to(name, name)
        expect(self.active_tab).to_contain_text(name)
        expect(self.editor).to_have_attribute("data-uri", re.compile(re.escape(name)))
        expect(self.editor).to_have_class(re.compile(r"\bfocused\b"))

    def open_path(self, file: Path) -> None:
        """Opens a file by this very path, where a symlink gives it a second one."""
        self._go_to(str(file), file.name)
        expect(self.editor).to_have_attribute("data-uri", re.compile(re.escape(str(file))))

    def keep_tab(self) -> None:
        """Keeps the preview tab open, so that the next file does not replace it."""
        self.active_tab.dblclick()

    def line(self, text: str) -> Locator:
        # The editor draws spaces as U+00A0.
        pattern = re.compile(r"\s".join(map(re.escape, text.split(" "))))
        return self.editor.locator(".view-line").filter(has_text=pattern).first

    def click_line(self, text: str) -> None:
        self.line(text).click(position={"x": 2, "y": 8})

    def replace_line(self, old: str, new: str) -> None:
        """Pastes, because typing opens suggestions later, which takes the focus from the next step."""
        self.click_line(old)
        self.page.keyboard.press("Shift+End")
        self.page.evaluate("text => navigator.clipboard.writeText(text)", new)
        self.page.keyboard.press("ControlOrMeta+v")
        expect(self.line(new)).to_be_visible()

    def hover(self, text: str) -> Locator:
        """Shows the hover of the line that contains `text`, a few characters in."""
        self.click_line(text)
        for _ in range(6):
            self.page.keyboard.press("ArrowRight")
        return self.hover_here()

    def hover_here(self) -> Locator:
        self.page.keyboard.press("ControlOrMeta+k")
        self.page.keyboard.press("ControlOrMeta+i")
        return self.editor.locator(".monaco-hover:visible")

    def reload(self) -> None:
        with self.page.expect_event("load"):
            self.run("Developer: Reload Window")

    def resize_second_group(self, width: int) -> None:
        box = self.page.locator(".editor-group-container").nth(1).bounding_box()
        assert box
        middle = box["y"] + box["height"] / 2
        self.page.mouse.move(box["x"] - 1, middle)
        self.page.mouse.down()
        self.page.mouse.move(box["x"] - 1 + box["width"] - width, middle, steps=3)
        self.page.mouse.up()
        expect(self.webview.locator("html")).to_have_js_property(
            "ownerDocument.defaultView.innerWidth", width
        )

    def show_side_bar(self) -> None:
        self.page.locator('.activitybar .action-label[aria-label^="Forgeplan"]').click()
        expect(self.page.locator(".sidebar .title-label")).to_contain_text("Forgeplan")

    def rows(self, view: str) -> Locator:
        header = self.page.locator(".pane-header", has_text=view)
        return self.page.locator(".sidebar .pane", has=header).locator(".monaco-list-row")

    def row(self, label: str, view: str = "Artifacts") -> Locator:
        name = self.page.locator(".label-name", has_text=re.compile(f"^{re.escape(label)}$"))
        return self.rows(view).filter(has=name)

    def card(self, artifact_id: str) -> Locator:
        return self.webview.locator(f'.card[aria-label^="{artifact_id}:"]')

    def wait_for_late_starters(self) -> None:
        """VS Code drops a request for the menu, even an answered one, whenever code actions gain a provider.

        Two come seconds after the window is usable: the Markdown server, and the workbench's last phase.
        """
        if self.editor.get_attribute("data-uri").endswith(".md"):
            languages = self.page.locator('[id="status.languageStatus"]')
            expect(languages).to_have_attribute("aria-label", re.compile("Markdown link validation"))
        self._wait_for_startup_step("didCreateWorkbenchContributions/4")

    def press_quick_fix(self, line: str) -> None:
        """A click starts two timers in VS Code, which cancel a press that any provider is slow to answer."""
        self.wait_for_late_starters()
        self.click_line(line)
        for delay_ms in (250, 500):  # the page's own timers fire in order, however busy it is
            self.page.evaluate("delay => new Promise((done) => setTimeout(done, delay))", delay_ms)
        self.page.keyboard.press("ControlOrMeta+.")

    def open_light_bulb(self, line: str, line_without_one: str) -> None:
        """The bulb follows the cursor late, so only one that has gone and come back holds still."""
        self.wait_for_late_starters()
        expect(self.bulb.first).to_be_visible()
        self.click_line(line_without_one)
        expect(self.bulb).to_have_count(0)
        self.click_line(line)
        self.bulb.first.click()
        expect(self.page.locator(".action-widget .monaco-list-row.action").first).to_be_visible()

    def pick_action(self, text: str) -> None:
        """Picks from the light bulb's menu, which ignores the mouse until it has moved."""
        action = self.page.locator(".action-widget .monaco-list-row.action", has_text=text).first
        expect(action).to_be_visible()  # unlike the next step, this reports what the window shows instead
        action.hover(force=True)
        action.click()


def expect_verdict(window: Window) -> None:
    """Opens the example's PRD and waits for its verdict."""
    window.open("PRD-001")
    expect(window.status).to_contain_text("EXPLORE")
    expect(window.editor.locator(".squiggly-warning").first).to_be_attached()
