"""The contents of a .forgeplan folder other than artifacts, state files and the config."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from forgeplan_lsp.engine.syntax.records import File

TEMPLATE_FOLDER = "templates"


@dataclass(frozen=True)
class FolderContents:
    project_name: str = ""
    entries: frozenset[str] = frozenset()  # the names directly in the folder
    trash: tuple[str, ...] = ()
    templates: Mapping[str, File] = field(default_factory=dict)  # by kind; with problems if unreadable
    location: str = ""  # of the folder itself
