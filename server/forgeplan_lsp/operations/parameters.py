"""The base class of all parameters, and the lookup of an artifact by id."""

import os
from collections.abc import Callable, Collection
from dataclasses import MISSING, Field, dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple, dataclass_transform

from forgeplan_lsp.engine.formatting import listing, quote
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import describe_unknown_name, kind_of, name_key, possible_names
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.store.disk.locate import path_in_workspace

Json = dict[str, Any]
ID = "An artifact's id (such as PRD-042), slug or file path. Ids and slugs ignore case."
AS_JSON = "as_json"  # every command has --json; an operation that needs to know declares this parameter


class Usage(NamedTuple):
    """What a parameter means, which values it accepts, and how it is written on the command line."""

    description: str = ""
    minimum: int | None = None
    maximum: int | None = None
    allows_empty: bool = True
    known_values: tuple[str, ...] = ()  # shown to an agent; the operation checks the value itself
    metavar: str | None = None
    positional: bool = False
    joins_words: bool = False  # a positional text, which needs no quotes around its words
    choices: tuple[str, ...] = ()  # on the command line, any other value is a usage error
    read: Callable[[str], Any] = str

    def objection(self, value: Any) -> str | None:
        if self.minimum is not None and value < self.minimum:
            return f"must be at least {self.minimum}"
        if self.maximum is not None and value > self.maximum:
            return f"must be at most {self.maximum}"
        return "must not be empty" if not self.allows_empty and value in ("", []) else None


def parameter(description: str, *, default: Any = MISSING, **usage: Any) -> Any:
    metadata = {"usage": Usage(description, **usage)}
    if isinstance(default, list):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def usage_of(declared: Field[Any]) -> Usage:
    usage: Usage = declared.metadata.get("usage", Usage())
    return usage


def is_required(declared: Field[Any]) -> bool:
    return declared.default is MISSING and declared.default_factory is MISSING


@dataclass_transform(kw_only_default=True, field_specifiers=(parameter,))
@dataclass(kw_only=True, eq=False, repr=False)
class Parameters:
    """Each subclass is a dataclass. Importing pydantic would take longer than most commands run."""

    def __init_subclass__(cls) -> None:
        dataclass(kw_only=True, eq=False, repr=False)(cls)

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            if objection := usage_of(declared).objection(getattr(self, name)):
                raise Refusal(f"The parameter {name} {objection}.", "Change it, then try again.")

    @classmethod
    def declared(cls) -> dict[str, Field[Any]]:
        return {declared.name: declared for declared in fields(cls)}


def from_current_folder(name: str) -> str:
    """Makes the path of an existing Markdown file absolute, so that --workspace does not affect it."""
    return os.path.abspath(name) if name.endswith(".md") and os.path.isfile(name) else name


class ArtifactParameters(Parameters):
    id: str = parameter(ID, metavar="ID", positional=True, read=from_current_folder)


def spelt_as(written: str, names: Collection[str]) -> str | None:
    return next((name for name in names if kind_of(name) == kind_of(written)), None)


def one_of(what: str, written: str, names: Collection[str]) -> str:
    chosen = spelt_as(written, names)
    if chosen is None:
        error = describe_unknown_name(what, written, names, most_listed=0)
        raise Refusal(error, f"Use one of: {', '.join(names)}.")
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
        advice = "Pass the path of one of them" + (", or its key." if any(it.key for it in found) else ".")
        raise Refusal(f"{name} is used by more than one file: {names}.", advice)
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
        "Find it with `forgeplan-lsp search`, or list the artifacts with `forgeplan-lsp list`.",
    )


def require_rules(workspace: Workspace) -> None:
    if error := workspace.config_error:
        raise Refusal(error, "Fix .forgeplan/config.yaml. There are no verdicts until it is valid.")
