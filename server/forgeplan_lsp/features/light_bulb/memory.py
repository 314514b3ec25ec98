"""Keeps what the light bulb has worked out for a file, because editors ask again at every cursor move."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.offers import Offers
from forgeplan_lsp.operations.markup import Action

HeaderOffer = Callable[[Offers, Artifact], Iterator[Action]]


@dataclass
class Findings:
    header_actions: dict[HeaderOffer, list[Action]] = field(default_factory=dict)
    check_actions: dict[tuple[str, ...], list[Action]] = field(default_factory=dict)  # by the cited files
    renumbering_effects: dict[str, str] = field(default_factory=dict)  # by the new id


class Memory:
    def __init__(self) -> None:
        self._about: object = None
        self._findings = Findings()

    def recall(self, workspace: Workspace, file: File) -> Findings:
        """Returns the last request's findings if nothing has changed since, and empty ones otherwise."""
        # Nothing reports every change in git, so they also end with the minute.
        about = file, workspace.now.replace(second=0, microsecond=0), workspace.inputs
        if about != self._about:
            self._about, self._findings = about, Findings()
        return self._findings
