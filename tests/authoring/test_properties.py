"""Random operations on random, untidy workspaces."""

import asyncio
import difflib
import json
import re
import shutil
import subprocess
from datetime import UTC, datetime
from types import SimpleNamespace
from unittest.mock import ANY

import yaml
from hypothesis import event, given, settings
from hypothesis import strategies as st
from lsprotocol.converters import get_converter

from forgeplan_lsp.engine.moves import rate
from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.diff import format_unified_diff
from forgeplan_lsp.features.consequences import foresee_consequences
from forgeplan_lsp.features.table import list_operations
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace
from forgeplan_lsp.lsp.positions import Positions
from forgeplan_lsp.lsp.workspace_edits import build_workspace_edit
from forgeplan_lsp.operations.operation import Writer
from forgeplan_lsp.store.disk.project import Project
from tests.applying import apply_on_disk
from tests.workspaces import from_disk, path_of, snapshot, write

NOW = datetime(2026, 6, 1, tzinfo=UTC)
NAMES = ["PRD-001", "PRD-002", "RFC-001", "ADR-001", "EVID-001", "EVID-002", "EVID-003"]
RELATIONS = ["informs", "based_on", "refines", "references"]
CONFIGS = [
    "",
    "fpf: {preset: forgeplan-cli}",
    "fpf: {extend: true, rules: [{name: r, priority: 1, action: EXPLOIT, when: {link_count: '>= 3'}}]}",
]
names, relations = st.sampled_from(NAMES), st.sampled_from(RELATIONS)
words = st.sampled_from(["It holds", "a: b # c", "🙂 «да»", "x <!-- y", "a | verdict: refutes"])


@st.composite
def link_entries(draw):
    links = draw(st.lists(st.tuples(names, relations), max_size=3))
    mark, indent = draw(st.sampled_from(["", "'", '"'])), draw(st.sampled_from(["", "  "]))
    flows = [f"{{target: {mark}{target}{mark}, relation: {relation}}}" for target, relation in links]
    blocks = [f"{indent}- target: {mark}{it}{mark}  # why\n{indent}  relation: {how}\n" for it, how in links]
    layouts = [
        f"links: [{', '.join(flows)}]  # flow\n",
        "links:\n" + "".join(f"{indent}- {flow}\n" for flow in flows),
        "links:  # block\n" + f"{indent}# between\n".join(blocks),
    ]
    return draw(st.sampled_from(layouts if links else [*layouts, "", "links: null\n"]))


@st.composite
def artifact_text(draw, name):
    status = draw(st.sampled_from(["draft", "active", "active", "active", "stale", "superseded"]))
    entries = [
        f"id: {name}  # mine\n",
        draw(st.sampled_from([f"status: {status}\n", f"status:   '{status}' # 🙂\n"])),
        draw(st.sampled_from(["", "valid_until: 2026-01-01\n", 'valid_until: "2027-01-01"\n'])),
        draw(st.sampled_from(["", "owner: {name: Ю, tags: [a, b]}\n", "note: |\n  two\n  lines\n"])),
        draw(link_entries()),
    ]
    body = f"# {name}: 🙂 title\n\nAfter 🙂 {draw(names)}.\n\n## Related\n\n| {draw(names)} | PRD-009 |\n"
    if name.startswith("EVID"):
        body += (
            f"\nverdict: {draw(st.sampled_from(['supports', 'supports', 'weakens']))}\ncongruence_level: 3\n"
        )
    body += draw(st.sampled_from(["", "No line end", "```\nPRD-001\n```\n", "\n```\nnever closed\n"]))
    text = f"---\n# top\n{''.join(draw(st.permutations(entries)))}---\n{body}"
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


workspaces = st.fixed_dictionaries(
    {path_of(name): artifact_text(name) for name in NAMES}
    | {
        "config.yaml": st.sampled_from(CONFIGS),
        "state/PRD-001.yaml": st.just("artifact_id: PRD-001\ncurrent_phase: code\n"),
    }
)


def call(name, **arguments):
    return st.tuples(st.just(name), st.fixed_dictionaries(arguments))


calls = st.one_of(
    call(
        "new",
        kind=st.sampled_from(["prd", "evidence"]),
        title=words,
        link=st.lists(names.map("informs:{}".format), max_size=2),
    ),
    call("link", id=names, target=names, relation=relations, replace=st.booleans()),
    call("unlink", id=names, target=names),
    call("activate", id=names, force=st.just(True)),
    call("supersede", id=names, by=names | st.lists(names, min_size=1, max_size=3)),
    call("deprecate", id=names, reason=words),
    call("renew", id=names, reason=words, until=st.just("2998-02-03")),
    call("rename", id=st.just("PRD-001"), new_id=st.just("PRD-009")),
    call("rename", id=st.just("EVID-002"), new_id=st.just("EVID-1000")),
)
# The frontmatter keys that each operation may change.
KEYS = {"link": {"links"}, "unlink": {"links"}, "activate": {"status"}, "deprecate": {"status"}}
KEYS |= {"supersede": {"status", "links"}, "renew": {"status", "valid_until"}}


class Recording(Writer):
    async def apply(self, plan):
        self.change = plan.proposal.change
        await super().apply(plan)


def ratings(folder):
    workspace = from_disk(folder, NOW)
    return {it.path: (it.id, it.retired, rate(workspace, it)._asdict()) for it in workspace.artifacts()}


def parts(raw):
    _, header, body = re.split(r"(?m)^\ufeff?---\r?\n", raw.decode(), maxsplit=2)
    return yaml.safe_load(header), re.findall(r"#.*", header), body


def assert_only_named_parts_changed(operation, arguments, old, new):
    if operation == "rename":
        pattern = f"{arguments['id']}|{arguments['new_id']}".encode()
        assert re.sub(pattern, b"@", new) == re.sub(pattern, b"@", old)
        return
    (keys, comments, body), (new_keys, new_comments, new_body) = parts(old), parts(new)
    assert {key for key in keys | new_keys if keys.get(key) != new_keys.get(key)} <= KEYS[operation]
    assert (comments, old[:3], b"\r" in old) == (new_comments, new[:3], b"\r" in new)
    assert b"\r" not in old or new.count(b"\r\n") == new.count(b"\n")
    steps = difflib.SequenceMatcher(None, body, new_body, autojunk=False).get_opcodes()
    assert {step[0] for step in steps} <= {"equal", "insert"}
    if operation in ("link", "unlink", "activate"):
        assert body == new_body
    if operation in ("link", "unlink"):
        others = (
            [it for it in side.get("links") or () if it["target"] != arguments["target"]]
            for side in (keys, new_keys)
        )
        assert next(others) == next(others)


def assert_editor_and_patch_agree(change, start, expected):
    for_editor, for_git = (shutil.copytree(start, start.with_name(name)) for name in ("editor", "git"))
    client = SimpleNamespace(positions=Positions("utf-16"), can=lambda *_: False)
    edit = build_workspace_edit(client, OpenWorkspace(Project(for_editor / ".forgeplan", NOW)), change)
    apply_on_disk(json.loads(json.dumps(get_converter().unstructure(edit))))
    assert snapshot(for_editor / ".forgeplan") == expected
    if shutil.which("git"):  # Wine has none
        command, patch = ["git", "apply", "--whitespace=nowarn"], format_unified_diff(change).encode()
        subprocess.run(command, input=patch, cwd=for_git / ".forgeplan", check=True)
        assert snapshot(for_git / ".forgeplan") == expected


@settings(max_examples=settings().max_examples // 2)
@given(files=workspaces, script=st.lists(calls, min_size=3, max_size=6))
def test_an_operation_does_what_its_preview_says_and_no_more(tmp_path_factory, files, script):
    folder = write(tmp_path_factory.mktemp("run") / "disk", files)
    project = Project(folder / ".forgeplan", NOW)
    finish(project.sync())
    for name, arguments in script:
        operation, writer = (
            next(it for it in list_operations("cli") if it.name == name),
            Recording(project, foresee_consequences),
        )
        old, before = snapshot(project.root), ratings(folder)
        start = shutil.copytree(folder, tmp_path_factory.mktemp("step") / "start")
        try:
            preview = asyncio.run(operation.run(writer, operation.parameters(**arguments, dry_run=True)))
        except Refusal:
            preview = None
        assert snapshot(project.root) == old
        if not (preview and preview["files"]):
            continue
        event(name)
        assert asyncio.run(operation.run(writer, operation.parameters(**arguments))) == preview | {
            "written": True,
            "_next_action": ANY,
        }

        new, after = snapshot(project.root), ratings(folder)
        destinations = {path: path for path in old} | {
            it["path"]: it.get("to", it["path"]) for it in preview["files"]
        }
        pairs = [(was, after[destinations[path]]) for path, was in before.items()]
        moved = [
            {"id": now[0], "before": was[2], "after": now[2]}
            for was, now in pairs
            if was[2] != now[2] and not was[1]
        ]
        assert sorted(preview["moved"], key=str) == sorted(moved, key=str)

        assert new.keys() == set(destinations.values())
        changed = {path for path in old if (path, old[path]) != (destinations[path], new[destinations[path]])}
        assert changed == {it["path"] for it in preview["files"] if it["action"] != "create"}
        for path in changed:
            assert_only_named_parts_changed(name, arguments, old[path], new[destinations[path]])
        assert_editor_and_patch_agree(writer.change, start, new)
