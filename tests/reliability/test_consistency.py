"""After any sequence of edits, a running server shows the same as a newly started one."""

import json
import shutil
import sys
import tempfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from forgeplan_lsp.engine.rules.verdict import judge
from tests.editor_client import NEVER_POLLING, Editor, uri_of
from tests.support import wait_for
from tests.workspaces import artifact, in_memory, pack, path_of, write

NAMES = ["PROB-001", "PROB-002", "PROB-003", "EVID-001", "EVID-002"]
PATHS = [*map(path_of, NAMES), "problems/other.md", "notes/other.md"]
CONFIGS = [
    "",
    "fpf: {preset: forgeplan-cli}",
    "fpf: {cl_penalties: {cl3: 0.5}}",
    "fpf: {diagnostics: {duplicate-id: off, broken-link: error}}",
    "fpf: {preset: [",
]
pick = st.sampled_from


@st.composite
def texts(draw):
    links = draw(st.lists(st.tuples(pick(["informs", "refines"]), pick([*NAMES, "a-slug"])), max_size=3))
    keys = {"status": pick(["active", "active", "draft", "superseded"]), "slug": pick(["", "", "a-slug"])}
    keys["valid_until"] = pick(["", "", "2020-01-01"])
    keys["title"] = pick(["", "", "", "", "[half typed"])
    keys["body"] = pick(
        ["verdict: supports\ncongruence_level: 3", "verdict: weakens\nCL: 3", "# Related\n| PROB-002 |"]
    )
    return artifact(draw(pick(NAMES)), *map(" ".join, links), **draw(st.fixed_dictionaries(keys))).popitem()[
        1
    ]


contents = st.one_of(*[st.tuples(pick(PATHS), texts())] * 4, st.tuples(st.just("config.yaml"), pick(CONFIGS)))
paths = pick([*PATHS, "config.yaml"])


def show_folder(editor, folder, event):
    editor.folder = folder
    change = {"added": [], "removed": [], event: [{"uri": uri_of(folder), "name": "project"}]}
    editor.notify("workspace/didChangeWorkspaceFolders", event=change)


def view(editor):
    editor.settle()
    prefix = uri_of(editor.folder) + "/"
    shown = {
        uri: [editor.diagnostics.get(uri) or [], editor.rows.get(uri)]
        for uri in editor.diagnostics | editor.rows
    }
    ours = {uri: pair for uri, pair in shown.items() if uri.startswith(prefix) and any(pair)}
    return json.loads(json.dumps(ours).replace(prefix, ""))


class Author(RuleBasedStateMachine):
    """`running` sees every step. After each, `witness` reads a new copy of the folder."""

    def __init__(self, base, running, witness):
        super().__init__()
        self.base, self.editor, self.witness, self.buffers = base, running, witness, {}
        self.folder = write(tempfile.mkdtemp(dir=base), {})
        self.root = self.folder / ".forgeplan"
        self.origins = {}  # each buffer's text when it last matched the disk

    @initialize(files=st.lists(contents, min_size=5, max_size=8))
    def start(self, files):
        write(self.folder, dict(files))
        show_folder(self.editor, self.folder, "added")

    @rule(content=contents)
    def type(self, content):
        path, text = content
        (self.editor.change if path in self.buffers else self.editor.open)(path, text)
        self.buffers[path] = text

    @rule(path=paths)
    def reload(self, path):
        if path in self.buffers and (self.root / path).exists():
            self.type((path, (self.root / path).read_text()))

    @rule(files=st.lists(contents, max_size=6))
    def switch_branch_with_every_tab_open(self, files):
        for path in PATHS:
            if path not in self.buffers:
                self.open_or_close(path)
        self._note_origins()
        self.editor.settle()
        for path in PATHS:
            (self.root / path).unlink(missing_ok=True)
        write(self.folder, dict(files))
        self.editor.report_on_disk(*PATHS, "config.yaml")

    @rule(content=contents)
    def put_a_copy_in_place_for_a_moment(self, content):
        folder = self.root / content[0].partition("/")[0]
        if folder.is_dir() and not self.buffers:
            aside = folder.rename(self.folder / "aside")
            write(self.folder, dict([content]))
            self.editor.report_on_disk(folder.name)
            self.editor.settle()
            shutil.rmtree(folder)
            aside.rename(folder)
            self.editor.report_on_disk(folder.name)

    @rule(path=paths)
    def open_or_close(self, path):
        if self.buffers.pop(path, None) is not None:
            self.origins.pop(path, None)
            self.editor.close(path)
        elif (self.root / path).exists():
            self.type((path, (self.root / path).read_text()))

    @rule()
    def save_all(self):
        write(self.folder, self.buffers)
        for path in self.buffers:
            self.editor.notify("textDocument/didSave", textDocument={"uri": self.editor.uri(path)})

    @rule(content=contents)
    def write_on_disk(self, content):
        write(self.folder, dict([content]))
        self.editor.report_on_disk(content[0])

    @rule(path=paths)
    def delete(self, path):
        (self.root / path).unlink(missing_ok=True)
        self.editor.report_on_disk(path)

    @rule(old=pick(PATHS), new=pick(PATHS))
    def rename(self, old, new):
        if (self.root / old).exists() and (self.root / new).parent.exists():
            (self.root / old).replace(self.root / new)
            self.editor.report_on_disk(old, new)

    @rule(names=st.permutations(["problems", "notes", "evidence", "trash"]))
    def move_folder(self, names):
        old, new = names[:2]
        if (self.root / old).exists() and not (self.root / new).exists():
            (self.root / old).rename(self.root / new)
            self.editor.report_on_disk(old, new)

    @rule(name=pick(NAMES), to=pick(["code", "done"]))
    def advance(self, name, to):
        self.editor.command("phaseAdvance", uri=uri_of(self.folder), id=name, to=to)

    @invariant()
    def equals_a_fresh_reading(self):
        copy = shutil.copytree(self.folder, tempfile.mkdtemp(dir=self.base), dirs_exist_ok=True)
        show_folder(self.witness, Path(copy), "added")
        self._note_origins()
        for path, text in self.buffers.items():
            if text != self.origins.get(path):
                self.witness.open(path, text)
            elif (self.root / path).exists():
                self.witness.open(path)  # a buffer with no edits follows the disk
        views = []

        def views_agree():
            views[:] = view(self.editor), view(self.witness)
            return views[0] == views[1]

        with suppress(TimeoutError):  # the assertion below shows the difference
            wait_for(views_agree, seconds=10)
        self._leave(self.witness)
        assert views[0] == views[1]

    def teardown(self):
        self._leave(self.editor)
        assert not any(shown for shown, _ in view(self.editor).values())

    def _note_origins(self):
        for path, text in self.buffers.items():
            if (self.root / path).exists() and (self.root / path).read_text() == text:
                self.origins[path] = text

    def _leave(self, editor):
        for path in self.buffers:
            editor.close(path)
        show_folder(editor, editor.folder, "removed")


def test_random_edits_give_the_same_result_as_a_new_server(tmp_path):
    (tmp_path / "empty").mkdir()
    options = {"command": NEVER_POLLING, "options": {"verdicts": {"scope": "workspace"}}}
    with Editor(tmp_path / "empty", **options) as running, Editor(tmp_path / "empty", **options) as witness:
        for editor in (running, witness):
            editor.notify("forgeplan/subscribe")
        effort = settings(max_examples=settings().max_examples // 15, stateful_step_count=25)
        run_state_machine_as_test(lambda: Author(tmp_path, running, witness), settings=effort)


def test_a_bare_date_expires_at_midnight():
    evening = datetime(2026, 6, 1, 23, 59, 59, tzinfo=UTC)
    workspace = in_memory(
        artifact("PRD-001") | pack("EVID-001", "PRD-001", valid_until="2026-06-01"), evening
    )
    subject = workspace.graph["prds/PRD-001.md"]
    assert judge(workspace, subject).trust.r_eff == 1
    workspace.set_time(evening + timedelta(seconds=1))
    assert judge(workspace, subject).trust.r_eff == 0.1


# A server whose clock moves two days ahead once the file `later` exists in its folder.
MOVABLE_CLOCK = """
import os
from datetime import datetime, timedelta
from unittest.mock import patch
from forgeplan_lsp.lsp import server

class Clock(datetime):
    @classmethod
    def now(cls, tz):
        return datetime.now(tz) + timedelta(days=2 if os.path.exists("later") else 0)

for module in ("disk_sync", "publisher"):
    patch(f"forgeplan_lsp.lsp.{module}.datetime", Clock).start()
server.serve()
"""


def test_an_idle_server_notices_an_expiry(tmp_path):
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    write(tmp_path, artifact("PROB-001") | pack("EVID-001", "PROB-001", valid_until=tomorrow))
    with Editor(tmp_path, [sys.executable, "-c", MOVABLE_CLOCK]) as editor:
        editor.open("problems/PROB-001.md")
        editor.wait_for("problems/PROB-001.md", "high_trust_exploit")
        editor.request("forgeplan/ready")
        (tmp_path / "later").touch()
        editor.wait_for("problems/PROB-001.md", "stale_investigate")
