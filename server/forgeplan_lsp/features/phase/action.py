"""The phase code action. Each action calls `phase advance`, which records the move in the state file."""

from collections.abc import Iterator
from contextlib import suppress

from forgeplan_lsp.engine.moves import Preview
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import PHASES, suggest_phase
from forgeplan_lsp.features.phase.advance import plan_advance
from forgeplan_lsp.operations.markup import Action, Call

_DONE = PHASES[-1]


def offer_likely_phases(preview: Preview, artifact: Artifact) -> Iterator[Action]:
    """Yields the actions that the light bulb lists directly: the next phase, and done."""
    current = preview.workspace.state(artifact).phase
    following = suggest_phase(current)
    if following and following != _DONE:
        yield from offer_phase(preview, artifact, following)
    if current != _DONE:
        yield from offer_phase(preview, artifact, _DONE)


def offer_every_phase(preview: Preview, artifact: Artifact) -> Iterator[Action]:
    """Yields an action for each phase but the current one, since phases can be skipped or revisited."""
    current = preview.workspace.state(artifact).phase
    for phase in PHASES:
        if phase != current:
            yield from offer_phase(preview, artifact, phase)


def offer_phase(preview: Preview, artifact: Artifact, to: str) -> Iterator[Action]:
    """Yields the action for one phase, unless planning it is refused."""
    workspace = preview.workspace
    current = workspace.state(artifact).phase
    title = _describe_move(current, to)
    with suppress(Refusal):
        if "phase" in workspace.config.fields_in_use:  # otherwise, a phase cannot change a verdict
            title = preview.labelled(title, plan_advance(workspace, artifact, to))
        yield Action(title, call=make_advance_call(artifact, current, to))


def make_advance_call(artifact: Artifact, current: str, to: str) -> Call:
    """The call is refused if someone else has moved the artifact from `current` by then."""
    return Call("forgeplan.phaseAdvance", {"id": artifact.handle, "to": to, "expected_phase": current})


def _describe_move(current: str, to: str) -> str:
    if to == _DONE:
        return "Mark phase done"
    if to == suggest_phase(current):
        return f"Advance phase to {to}"
    return f"Move phase to {to}"
