"""A server with the benchmark's two files open, and timers."""

import os
import shutil
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from statistics import quantiles
from time import perf_counter

import psutil

from tests.bench.layouts import EVIDENCE, SUBJECT, evidence_text
from tests.editor_client import EDITING, WATCHING, Editor

_AS_IN_VS_CODE = {
    "workspace": WATCHING,
    "window": {"workDoneProgress": True},
    "textDocument": {"hover": {"contentFormat": ["markdown"]}},
}
# Without followsDisk, a rename is only returned, and not written.
_EXTENSION_OPTIONS = dict.fromkeys(("clientCommands", "picker", "confirmDialog", "placeList"), True)


class Ours:
    name = "forgeplan-lsp"
    texts = (evidence_text(False), evidence_text(True))

    def __init__(self, folder):
        self.editor, self.flipped = Editor(folder, capabilities=_AS_IN_VS_CODE), True
        self.evidence = EVIDENCE
        self.editor.open(SUBJECT)
        self.editor.open(EVIDENCE, self.texts[True])

    def is_current(self):
        return ("unproven_explore" if self.flipped else "high_trust_exploit") in self.editor.codes(SUBJECT)

    def wait(self):
        self.editor.wait(self.is_current, 300)

    def finish_reading(self):
        self.editor.reply(self.editor.send("forgeplan/ready"), 300)

    def edit(self):
        self.flipped = not self.flipped
        self.editor.change(self.evidence, self.texts[self.flipped])
        self.wait()

    def hover(self):
        return self.editor.ask("hover", SUBJECT, position={"line": 1, "character": 1})

    def complete(self):
        """At the end of `- target: PRD-` in the pack's link."""
        self.items = self.editor.ask("completion", EVIDENCE, position={"line": 4, "character": 14})["items"]

    def select(self):
        return self.editor.request("completionItem/resolve", **self.items[0])

    def subscribe(self, rows):
        self.editor.notify("forgeplan/subscribe")
        self.editor.wait(lambda: len(self.editor.rows) >= rows, 300)

    def megabytes(self):
        return psutil.Process(self.editor.process.pid).memory_info().rss / 2**20


class Marksman(Ours):
    name = "marksman"
    texts = ("# Note\n\n[[PRD-999999]]\n", "# Note\n\n[[missing]]\n")

    def __init__(self, folder):
        program = Path(shutil.which("marksman")).resolve()
        # conda-forge's build needs to be told where its runtime is.
        runtime = {
            "CONDA_PREFIX": str(program.parents[1]),
            "DOTNET_ROOT": str(program.parents[1] / "lib/dotnet"),
        }
        environment = os.environ | (runtime if os.path.isdir(runtime["DOTNET_ROOT"]) else {})
        plain = plain_copy(folder)
        self.editor, self.flipped = Editor(plain, [program, "server"], env=environment), True
        self.evidence = plain / "note.md"
        self.editor.open(self.evidence, self.texts[True])

    def is_current(self):
        return any("missing" in it["message"] for it in self.editor.shown(self.evidence)) == self.flipped

    def finish_reading(self):
        """It has, before its first diagnostic."""


@cache
def plain_copy(folder):
    """Marksman's fastest configuration: no hidden folder, and one short file to edit."""
    copy = shutil.copytree(folder / ".forgeplan", folder.with_name(f"{folder.name}-plain"))
    (copy / "note.md").write_text(Marksman.texts[False])
    return copy


@contextmanager
def ready(folder, rows):
    """Our server, scanned, with the side bar subscribed."""
    server = Ours(folder)
    with server.editor:
        server.wait()
        server.subscribe(rows)
        yield server


class _AgreeingEditor(Editor):
    def _obey(self, message):
        if message["method"] == "forgeplan/confirm":
            self.write({"id": message["id"], "result": True})
        else:
            super()._obey(message)


@contextmanager
def scanned_editor(folder, has_menus=True):
    """Our server, scanned, with no file open, for a client that can do what the extension can."""
    capabilities = _AS_IN_VS_CODE | {"workspace": WATCHING | EDITING["workspace"]}
    options = _EXTENSION_OPTIONS if has_menus else {}
    with _AgreeingEditor(folder, capabilities=capabilities, options=options) as editor:
        editor.reply(editor.send("forgeplan/ready"), 600)
        yield editor


def ask_for_actions(editor, path, position):
    cursor = {"start": position, "end": position}
    return editor.ask("codeAction", path, range=cursor, context={"diagnostics": []})


def milliseconds(action):
    started = perf_counter()
    action()
    return (perf_counter() - started) * 1000


def p95(samples):
    return quantiles(samples, n=20, method="inclusive")[-1] if samples[1:] else samples[0]


def table(title, header, rows):
    def cell(value):
        return f"{value:,.{2 if value < 10 else 0}f}" if isinstance(value, float) else str(value)

    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(cell, row))} |", flush=True)
