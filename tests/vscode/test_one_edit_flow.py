"""An edit asks the same question, writes the same bytes and ends up saved, wherever it is started.

The reference for the bytes is the same edit on the command line, in a copy of the workspace.
"""

import re
import shlex
from contextlib import suppress
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from tests.support import wait_for
from tests.vscode.workspaces import run_cli
from tests.workspaces import artifact, pack, path_of, snapshot, write

BODY = "# Title\n\nPlain text.\n"
FILES = (
    artifact("PRD-001", body=BODY)
    | pack("EVID-001", "PRD-001", verdict="refutes")
    | pack("EVID-002", title="On EVID-001")
    | artifact("PRD-002", body=BODY)
    | artifact("ADR-001", body=BODY)
    | artifact("ADR-002", body=BODY)
    | pack("EVID-003", "ADR-001", "ADR-002")
    | artifact("NOTE-001", body=BODY, status="draft")
    | artifact("NOTE-002", body=BODY)
)
FINAL = "This is final: a retired artifact cannot be activated again."
MENUS = {"palette", "side bar"}
STEPS = {"hover", "next steps", "map"}


class Edit(NamedTuple):
    subject: str
    command: str  # in the palette and the side bar
    prompts: dict[str, str]  # the command's answers, by placeholder
    command_line: str
    question: list[str] | None  # the dialog's message, its details and its button
    places: set[str]
    offer: tuple[str, ...] = ()  # in the light bulb: its label, then the choice that follows
    step: tuple[str, ...] = ()  # the same, as a next step
    unsaved: bool = False  # the subject has unsaved text


EDITS = [
    Edit(
        "PRD-001",
        "",
        {},
        "supersede EVID-001 --by EVID-002",
        [
            "Supersede EVID-001 by EVID-002?",
            "PRD-001: EXPLORE 0.00 → EXPLOIT 1.00",
            "Supersede",
        ],
        {"light bulb", *STEPS},
        offer=("Supersede EVID-001 by EVID-002",),
        step=("EVID-001", "Supersede EVID-001 by EVID-002"),
    ),
    Edit(
        "PRD-002",
        "Add Evidence",
        {},
        "new evidence 'Evidence for PRD-002' --link informs:PRD-002",
        None,
        {"light bulb", *MENUS, *STEPS},
        offer=("Add evidence for PRD-002",),
        step=("PRD-002",),
    ),
    Edit(
        "ADR-001",
        "Advance Phase",
        {"Pick the phase to move to": "shape", "Reason (optional)": ""},
        "phase advance ADR-001 --to shape",
        None,
        {"light bulb", "lens", "map", "status bar", *MENUS},
        offer=("Advance phase to shape",),
    ),
    Edit(
        "ADR-001",
        "Rename",
        {"New id": "ADR-009"},
        "rename ADR-001 ADR-009",
        [
            "Rename ADR-001 to ADR-009?",
            "This also saves your unsaved changes in adrs/ADR-001.md.",
            "Save and Rename",
        ],
        {"F2", *MENUS},
        unsaved=True,
    ),
    Edit(
        "NOTE-001",
        "Activate",
        {},
        "activate NOTE-001",
        [
            "Activate NOTE-001?",
            "This also saves your unsaved changes in notes/NOTE-001.md.",
            "Save and Activate",
        ],
        {"light bulb", *MENUS},
        offer=("Activate NOTE-001",),
        unsaved=True,
    ),
    Edit(
        "ADR-002",
        "Link",
        {"Pick the link's target": "PRD-001", "Pick the relation": "depends_on"},
        "link ADR-002 PRD-001 --relation depends_on",
        ["Link ADR-002 to PRD-001 (depends_on)?", "ADR-002: EXPLOIT 1.00 → EXPLORE 0.00", "Link"],
        MENUS,
    ),
    Edit(
        "ADR-002",
        "Unlink",
        {"Pick the link to remove": "PRD-001"},
        "unlink ADR-002 PRD-001",
        ["Unlink ADR-002 from PRD-001?", "ADR-002: EXPLORE 0.00 → EXPLOIT 1.00", "Unlink"],
        MENUS,
    ),
    Edit(
        "ADR-002",
        "Renew",
        {"YYYY-MM-DD": "2099-01-01", "Why it is still valid": "Checked"},
        "renew ADR-002 --until 2099-01-01 --reason Checked",
        ["Renew ADR-002 until 2099-01-01?", "ADR-002 had no expiry date.", "Renew"],
        MENUS,
    ),
    Edit(
        "NOTE-002",
        "Supersede",
        {"Pick its successor": "NOTE-001"},
        "supersede NOTE-002 --by NOTE-001",
        ["Supersede NOTE-002 by NOTE-001?", FINAL, "Supersede"],
        {"light bulb", *MENUS},
        offer=("Supersede by…", "NOTE-001"),
    ),
    Edit(
        "ADR-002",
        "Deprecate",
        {"Reason": "Unused"},
        "deprecate ADR-002 --reason Unused",
        ["Deprecate ADR-002?", FINAL, "Deprecate"],
        MENUS,
    ),
]


def answer_prompts(window, edit):
    for placeholder, answer in edit.prompts.items():
        (window.pick if placeholder.startswith("Pick") else window.answer)(placeholder, answer)


def choose_each(window, labels):
    for label in labels:
        window.choose(label)


def from_palette(window, edit):
    window.run(f"Forgeplan: {edit.command}")
    answer_prompts(window, edit)


def from_side_bar(window, edit):
    window.row(edit.subject).click(button="right")
    window.page.get_by_role("menuitem", name=re.compile(f"^{edit.command}(?! from)")).hover()
    window.page.keyboard.press("Enter")
    answer_prompts(window, edit)


def from_status_bar(window, edit):
    window.status.click()
    answer_prompts(window, edit)


def from_light_bulb(window, edit):
    """Opens the bulb's menu with its key. Right after a change of file, VS Code may not draw the bulb."""
    window.press_quick_fix(f"id: {edit.subject}")
    window.pick_action(edit.offer[0])
    choose_each(window, edit.offer[1:])


def from_lens(window, _):
    window.editor.locator(".codelens-decoration a", has_text="Advance to shape").click()


def from_hover(window, edit):
    links = window.hover(f"id: {edit.subject}").locator('a[data-href^="command:forgeplan.takeStep"]')
    links.filter(has_text=edit.step[0]).click()
    choose_each(window, edit.step[1:])


def from_next_steps(window, edit):
    row = window.rows("Next Steps").filter(has_text=edit.step[0]).first
    row.hover()
    row.get_by_role("button", name="Take This Step").click()
    choose_each(window, edit.step[1:])


def from_map(window, edit):
    window.run("Forgeplan: Show Trust Map")
    expect(window.card(edit.subject)).to_be_visible()
    if edit.step:
        window.webview.locator(".next-step button", has_text=edit.step[0]).click()
        choose_each(window, edit.step[1:])
    else:
        window.webview.get_by_role("button", name="Advance…").click()
        answer_prompts(window, edit)


def from_f2(window, edit):
    window.rename_at(f"id: {edit.subject}", edit.prompts["New id"])


PLACES = {
    "palette": from_palette,
    "side bar": from_side_bar,
    "light bulb": from_light_bulb,
    "lens": from_lens,
    "status bar": from_status_bar,
    "hover": from_hover,
    "next steps": from_next_steps,
    "map": from_map,
    "F2": from_f2,
}
# Places that offer different edits share a window.
WINDOWS = [
    ("palette",),
    ("side bar",),
    ("light bulb",),
    ("hover", "lens", "F2"),
    ("next steps", "status bar"),
    ("map",),
]


def contents(folder):
    """Without the times in the phase history. None while a file is being moved."""
    with suppress(FileNotFoundError):
        return {path: re.sub(rb"T[\d:.]+Z", b"", raw) for path, raw in snapshot(folder).items()}
    return None


def type_unsaved_text(window, edit, reference):
    window.replace_line("Plain text.", "Plain text, unsaved.")
    file = reference / ".forgeplan" / path_of(edit.subject)
    file.write_text(file.read_text().replace("Plain text.", "Plain text, unsaved."))


@pytest.mark.parametrize("places", WINDOWS, ids=" + ".join)
def test_every_place_gives_the_same_question_bytes_and_saved_state(editor, tmp_path, places):
    project, reference = write(tmp_path / "project", FILES), write(tmp_path / "reference", FILES)
    cases = [(edit, place) for edit in EDITS for place in places if place in edit.places]
    with editor.window(project, size=(1440, 1200)) as window:
        window.show_side_bar()
        for edit, place in cases:
            window.open(edit.subject)
            expect(window.editor.locator(".codelens-decoration a").first).to_be_visible()
            if edit.unsaved:
                type_unsaved_text(window, edit, reference)
            before = contents(project)
            PLACES[place](window, edit)
            if edit.question:
                message, details, button = edit.question
                expect(window.dialog.locator(".dialog-message-text")).to_have_text(message)
                assert details in " ".join(window.dialog.inner_text().split())
                assert contents(project) == before
                window.confirm(message, button)
            assert run_cli(reference, *shlex.split(edit.command_line)).status == 0
            with suppress(TimeoutError):  # the assertion shows the difference
                wait_for(lambda: contents(project) == contents(reference), seconds=20)
            assert contents(project) == contents(reference), (place, edit.command_line)
            expect(window.unsaved_tabs).to_have_count(0)
            expect(window.page.locator(".tab", has_text=".yaml")).to_have_count(0)
            if edit.command == "Rename":
                expect(window.active_tab).to_contain_text("ADR-009")
                expect(window.page.locator(".tab", has_text=re.compile("ADR-001|EVID-003"))).to_have_count(0)
            if edit.command_line.startswith("new"):
                expect(window.active_tab).to_contain_text("EVID-004")
