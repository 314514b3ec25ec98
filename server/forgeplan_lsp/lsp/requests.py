"""Reads from a command's argument which workspace and file the command is about."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from forgeplan_lsp.engine.file_roles import classify_file
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace, identity, path_of
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.operations.parameters import Json
from forgeplan_lsp.store.disk.locate import find_root, find_root_or_new, find_roots_near, require_root


@dataclass
class Request:
    session: Session
    opened: OpenWorkspace
    path: str  # of the file that `uri` names, if any
    given: Json

    @property
    def workspace(self) -> Workspace:
        return self.opened.project.workspace

    def with_id(self) -> Json:
        """Returns the parameters. The file supplies a missing id, or selects among files that share one."""
        file, name = self.opened.project.shown(self.path), self.given.get("id")
        if name is not None:
            is_this_file = isinstance(name, str) and self.path in self.workspace.graph.holders(name)
            return self.given | {"id": self.path} if is_this_file else self.given
        if file is None and classify_file(self.path) == "artifact":
            raise Refusal(f"{self.path} is no longer on disk.", "Save it to restore it, or close it.")
        if file and not file.readable:
            raise Refusal(
                f"{file.path} cannot be read. {file.problems[0].message}", "Fix the file, then try again."
            )
        return self.given | {"id": file.path} if isinstance(file, Artifact) else self.given


def sole_argument(arguments: tuple[Any, ...]) -> Json:
    given = {} if arguments in ((), (None,)) else arguments[0]
    if arguments[1:] or not isinstance(given, dict):
        raise Refusal("The command takes one argument, an object.", 'Pass one such as {"id": "PRD-001"}.')
    return given


async def missing_root(session: Session, given: Json) -> Path | None:
    """Returns the path for a new workspace, if the argument refers to a folder without one."""
    if "uri" not in given:
        await session.discovery.until_searched()
    if "uri" in given:
        folder = path_of(str(given["uri"]))
    else:
        folder = None if session.discovery.workspaces else next(iter(session.discovery.folders), None)
    if folder is None or not folder.is_dir():
        return None
    return None if find_root(folder) else find_root_or_new(folder)


async def read_request(session: Session, given: Json) -> Request:
    uri, path = given.pop("uri", None), ""
    if uri is None:
        opened = await _only_workspace(session, given.get("id"))
    elif place := session.documents.place_of(str(uri)):
        opened, path = place
    elif governing := session.documents.workspace_for_source(str(uri)):
        opened = governing
    else:
        raise Refusal(f"{quote(str(uri))} is not in a Forgeplan workspace.", "Open a file under .forgeplan.")
    await session.disk.before_command(opened)  # a write looks at every file, under the lock
    return Request(session, opened, path, given)


async def _only_workspace(session: Session, name: Any) -> OpenWorkspace:
    if not session.discovery.workspaces:
        await session.discovery.until_searched()
    candidates = session.discovery.workspaces or [
        session.discovery.open(require_root((*session.discovery.folders, Path())[0]))
    ]
    if candidates[1:] and isinstance(name, str):
        for opened in candidates:
            await opened.ready.wait()
        candidates = [
            opened for opened in candidates if opened.project.workspace.graph.resolve(name)
        ] or candidates[:1]
    near = {identity(root) for folder in session.discovery.folders for root in find_roots_near(folder)}
    candidates = [
        opened for opened in candidates if opened.open or identity(opened.project.root) in near
    ] or candidates
    if candidates[1:]:
        raise Refusal(
            "Several Forgeplan workspaces are open.", "Add a `uri` that is inside the workspace to use."
        )
    return candidates[0]
