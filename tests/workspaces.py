"""Helpers that build and query small workspaces."""

import contextlib
import io
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from forgeplan_lsp.cli.main import main
from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.verdict.commands.check import check as check_artifact
from forgeplan_lsp.features.verdict.diagnostic import diagnose_open_file
from forgeplan_lsp.lsp.settings import Settings
from forgeplan_lsp.operations.parameters import find
from forgeplan_lsp.store.disk.project import Project

NOW = datetime(2026, 6, 1, tzinfo=UTC)
_FOLDERS = {
    "PRD": "prds",
    "RFC": "rfcs",
    "ADR": "adrs",
    "EPIC": "epics",
    "SPEC": "specs",
    "PROB": "problems",
    "EVID": "evidence",
    "NOTE": "notes",
}


def path_of(name):
    return f"{_FOLDERS[name.partition('-')[0]]}/{name}.md"


def artifact(name, *links, body="", status="active", **keys):
    """One file, as {path: text}. A link is written "informs PRD-001"."""
    lines = [f"id: {name}", f"status: {status}", *(f"{key}: {value}" for key, value in keys.items())]
    if links:
        lines.append("links:")
        lines += ["- target: {1}\n  relation: {0}".format(*link.split(maxsplit=1)) for link in links]
    return {path_of(name): "\n".join(["---", *lines, "---", body])}


def pack(name, *targets, verdict="supports", level=3, body=None, **keys):
    result = f"Test run {name.partition('-')[2]} finished."
    body = f"verdict: {verdict}\ncongruence_level: {level}\n\n{result}\n" if body is None else body
    return artifact(name, *(f"informs {target}" for target in targets), body=body, **keys)


def encoded(content):
    return content if isinstance(content, bytes) else content.encode()


def write(folder, files):
    (Path(folder) / ".forgeplan").mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        target = Path(folder) / ".forgeplan" / path
        target.parent.mkdir(exist_ok=True)
        target.write_bytes(encoded(content))
    return Path(folder)


def snapshot(folder):
    """The bytes of every file except the lock file."""
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def in_memory(files, now=NOW, preset=None):
    workspace = Workspace(now, preset)
    for path, content in files.items():
        workspace.put(path, parse_file(path, encoded(content), preset))
    return workspace


def from_disk(folder, now=NOW, preset=None):
    project = Project(Path(folder) / ".forgeplan", now, preset)
    finish(project.sync())
    return project.workspace


def check(files, name, **options):
    workspace = in_memory(files, **options)
    return check_artifact(workspace, find(workspace, name))


def problems(files, path):
    workspace = in_memory(files)
    return diagnose_open_file(workspace, workspace.files[path], Settings())


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def cli(folder, *arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.chdir(folder), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return Run(status, out.getvalue(), err.getvalue())
