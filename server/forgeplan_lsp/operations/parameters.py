"""What each operation takes, and how an id becomes an artifact."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.text import listing, quote
from forgeplan_lsp.engine.vocabulary import BUCKETS, PHASES, name_key, possible_names, unknown_name, word
from forgeplan_lsp.engine.workspace import Workspace

Json = dict[str, Any]
SOURCES = ("config", "default")
_ID = "An artifact's id, such as PRD-042, or its slug, in any case; or the path of its file."


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)

    @classmethod
    def read(cls, given: Json) -> Self:
        try:
            return cls.model_validate({key: value for key, value in given.items() if value is not None})
        except ValidationError as failure:
            faults = "; ".join(f"{'.'.join(map(str, it['loc']))}: {it['msg']}" for it in failure.errors())
            raise Refusal(f"Wrong parameters. {faults}.", f"Pass {', '.join(cls.model_fields)}.") from None


class ArtifactParameters(Parameters):
    id: str = Field(description=_ID)


class NextParameters(Parameters):
    id: str | None = Field(None, description=f"{_ID} Leave it out to cover the whole workspace.")


class AdvanceParameters(ArtifactParameters):
    to: str = Field(
        description="The new phase. Any jump is allowed.", json_schema_extra={"enum": list(PHASES)}
    )
    reason: str | None = Field(None, description="Why, for the history. At most 4096 bytes of UTF-8.")
    expected_phase: str | None = Field(None, description="Refuse if the phase has become another than this.")


class RulesParameters(Parameters):
    action: str | None = Field(None, description=f"Only rules that give this bucket: {', '.join(BUCKETS)}.")
    name: str | None = Field(None, description="Only the rule with this name.")
    summary: bool = Field(False, description="Give only each rule's name, priority and action.")
    source: str | None = Field(None, description="Only rules from this source: config or default.")


def one_of(what: str, written: str, names: tuple[str, ...]) -> str:
    chosen = next((name for name in names if word(name) == word(written)), None)
    if chosen is None:
        raise Refusal(unknown_name(what, written, names), f"Use one of: {', '.join(names)}.")
    return chosen


def find(workspace: Workspace, name: str) -> Artifact:
    """By id, slug or the path of its file."""
    found = workspace.graph.resolve(name)
    if len(found) == 1:
        return found[0]
    if found:
        names = listing((f"{it.path} (key {it.key})" if it.key else it.path for it in found), 20)
        raise Refusal(f"{name} is held by more than one file: {names}.", "Name one by its key or its path.")
    path = "/".join(name.replace("\\", "/").split("/")[-2:])
    if path in workspace.graph.artifacts:
        return workspace.graph[path]
    for other in sorted(workspace.unreadable):
        if other == path or any(name_key(name) == name_key(named) for named, _ in possible_names(other)):
            why = workspace.files[other].problems[0].message
            raise Refusal(f"{other} cannot be read. {why}", "Mend that file, then try again.")
    close = workspace.graph.nearest_ids(name)
    raise Refusal(
        f"No artifact has the id {quote(name)}." + (f" The nearest are {', '.join(close)}." if close else ""),
        f"Try {close[0]}." if close else "List the artifacts with `forgeplan-lsp fpf check --all`.",
    )


def require_rules(workspace: Workspace) -> None:
    if error := workspace.config_error:
        raise Refusal(error, "Mend .forgeplan/config.yaml. There are no verdicts until it is valid.")
