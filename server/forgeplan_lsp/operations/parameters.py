"""The base class of all parameters, and the lookup of an artifact by id."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from forgeplan_lsp.disk.locate import path_in_workspace
from forgeplan_lsp.engine.formatting import listing, quote
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import kind_of, name_key, possible_names, unknown_name
from forgeplan_lsp.engine.workspace import Workspace

Json = dict[str, Any]
ID = "An artifact's id (such as PRD-042), slug or file path. Ids and slugs ignore case."


@dataclass(frozen=True)
class Argument:
    """How a parameter is written on the command line, where that is not simply `--its-name TEXT`."""

    metavar: str | None = None
    positional: bool = False
    choices: tuple[str, ...] = ()  # any other value is a usage error
    read: Callable[[str], Any] = str


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)

    @classmethod
    def read(cls, given: Json) -> Self:
        try:
            return cls.model_validate({key: value for key, value in given.items() if value is not None})
        except ValidationError as failure:
            errors = "; ".join(
                f"{'.'.join(map(str, error['loc']))}: {error['msg']}" for error in failure.errors()
            )
            raise Refusal(f"Invalid parameters. {errors}.", f"Pass {', '.join(cls.model_fields)}.") from None


def from_current_folder(name: str) -> str:
    """Makes the path of an existing Markdown file absolute, so that --workspace does not affect it."""
    return os.path.abspath(name) if name.endswith(".md") and os.path.isfile(name) else name


class ArtifactParameters(Parameters):
    id: Annotated[str, Argument("ID", positional=True, read=from_current_folder)] = Field(description=ID)


def spelt_as(written: str, names: Collection[str]) -> str | None:
    return next((name for name in names if kind_of(name) == kind_of(written)), None)


def one_of(what: str, written: str, names: Collection[str]) -> str:
    chosen = spelt_as(written, names)
    if chosen is None:
        raise Refusal(unknown_name(what, written, names), f"Use one of: {', '.join(names)}.")
    return chosen


def find(workspace: Workspace, name: str) -> Artifact:
    """Finds an artifact by id, slug or file path."""
    found = workspace.graph.resolve(name)
    if len(found) == 1:
        return found[0]
    if found:
        names = listing(
            (
                f"{artifact.path} (key {artifact.key})" if artifact.key else artifact.path
                for artifact in found
            ),
            20,
        )
        raise Refusal(f"{name} is used by more than one file: {names}.", "Pass the key or the path of one.")
    root = Path(workspace.folder_contents.location)
    path = name if name in workspace.files else path_in_workspace(root, name)
    if path is None:
        raise Refusal(f"{name} is not in the workspace {root}.", "Run this in the workspace of that file.")
    if path in workspace.graph.artifacts:
        return workspace.graph[path]
    for other in sorted(workspace.unreadable):
        if other == path or any(name_key(name) == name_key(named) for named, _ in possible_names(other)):
            why = workspace.files[other].problems[0].message
            raise Refusal(f"{other} cannot be read. {why}", "Fix that file, then try again.")
    close = workspace.graph.nearest_ids(name)
    raise Refusal(
        f"No artifact has the id {quote(name)}." + (f" Similar ids: {', '.join(close)}." if close else ""),
        "List the artifacts with `forgeplan-lsp list`.",
    )


def require_rules(workspace: Workspace) -> None:
    if error := workspace.config_error:
        raise Refusal(error, "Fix .forgeplan/config.yaml. There are no verdicts until it is valid.")
