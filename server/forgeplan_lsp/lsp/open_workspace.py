"""A workspace that the server has open, and its open documents."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pygls.uris import to_fs_path

from forgeplan_lsp import engine
from forgeplan_lsp.engine.diagnostic_family import RuleReport
from forgeplan_lsp.engine.file_roles import classify_file
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import FOLDER_KINDS
from forgeplan_lsp.features.authoring.undoing import PastEdit
from forgeplan_lsp.features.light_bulb.memory import Memory
from forgeplan_lsp.features.verify.loading.report_names import ReportNames
from forgeplan_lsp.lsp.disk_watch import DiskWatch
from forgeplan_lsp.store.disk.locate import FOLDER
from forgeplan_lsp.store.disk.project import Project


@dataclass(eq=False)
class Document:
    uri: str
    text: str
    version: int
    place: "tuple[OpenWorkspace, str] | None" = None  # None until it is known to be in a workspace


@dataclass(eq=False)
class OpenWorkspace:
    project: Project  # its root has the spelling that the client used first
    ready: asyncio.Event = field(default_factory=asyncio.Event)
    open: dict[str, Document] = field(default_factory=dict)  # by path
    # During the first scan of a large workspace: whether a computation already gives its final result.
    can_answer_early: Callable[[Callable[[], object]], bool] | None = None
    watch: DiskWatch | None = None
    sweep_due: float = 0.0  # by perf_counter
    refs: int = 0  # the last `refs_stamp`
    report: RuleReport | None = None
    reporting: asyncio.Task[None] | None = None
    test_names: ReportNames = field(default_factory=ReportNames)
    light_bulb: Memory = field(default_factory=Memory)
    past_edits: dict[str, PastEdit] = field(default_factory=dict)  # for Undo, by key, oldest first

    @property
    def is_watched(self) -> bool:
        return self.watch is not None and self.watch.is_listening

    def follow_case_renames(self) -> None:
        """Where case is ignored, a tab keeps its URI through a rename that changes only case."""
        for old, document in list(self.open.items()):
            if (new := self.project.spelt(old)) != old:
                document.place = self, new
                self.open[new] = self.open.pop(old)
                self.project.move_buffer(old, new)

    def uri(self, path: str) -> str:
        return self.open[path].uri if path in self.open else self.location(path).as_uri()

    def location(self, path: str) -> Path:
        base = Path(engine.__file__).parent if path.startswith("presets/") else self.project.root
        return Path(os.path.normpath(base / path))  # a source file's path starts with ..

    def url(self, file: File, span: Span) -> str:
        """Returns a URL for a Markdown link to the span."""
        uri = self.uri(file.path).replace("(", "%28").replace(")", "%29").replace(" ", "%20")
        return f"{uri}#L{file.text.line_of(span.start) + 1}"


def path_of(uri: str) -> Path | None:
    try:
        path = to_fs_path(uri.replace("file://localhost/", "file:///", 1))
    except ValueError:
        return None
    return Path(os.path.normpath(path)) if path and "\0" not in path else None


def split_at_root(file: Path) -> tuple[Path, str] | None:
    """Returns the .forgeplan folder that contains the file, and the path relative to it."""
    if FOLDER not in file.parts:
        return None
    depth = file.parts[::-1].index(FOLDER)
    return (file.parents[depth - 1], "/".join(file.parts[-depth:])) if depth else (file, ".")


def path_behind_link(root: Path, file: Path) -> str | None:
    """Returns the workspace path of a file that was opened by its real path, behind a symlink."""
    real = identity(file)
    for path in (file.name, *(f"{folder}/{file.name}" for folder in FOLDER_KINDS)):
        if classify_file(path) and identity(root / path) == real:
            return path
    return None


def identity(path: Path) -> str:
    """Returns a key that is equal for every path to the same file or folder."""
    return os.path.normcase(os.path.realpath(path))
