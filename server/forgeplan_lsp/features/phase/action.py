"""The phase code action. Each action calls `phase advance`, which records the move in the state file."""

from collections.abc import Iterator

from forgeplan_lsp.engine.moves import Effect, Move, rate
from forgeplan_lsp.engine.rules.verdict import bucket_at, shows_verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.phase_state import state_path
from forgeplan_lsp.engine.vocabulary import PHASES, suggest_phase
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.markup import Action, Call

_DONE = PHASES[-1]


def offer_likely_phases(workspace: Workspace, artifact: Artifact) -> Iterator[Action]:
    """Yields the actions that the light bulb lists directly: the next phase, and done."""
    current = workspace.state(artifact).phase
    following = suggest_phase(current)
    if following and following != _DONE:
        yield from offer_phase(workspace, artifact, following)
    if current != _DONE:
        yield from offer_phase(workspace, artifact, _DONE)


def offer_every_phase(workspace: Workspace, artifact: Artifact) -> Iterator[Action]:
    """Yields an action for each phase but the current one, since phases can be skipped or revisited."""
    current = workspace.state(artifact).phase
    for phase in PHASES:
        if phase != current:
            yield from offer_phase(workspace, artifact, phase)


def offer_phase(workspace: Workspace, artifact: Artifact, to: str) -> Iterator[Action]:
    """Yields the action for one phase, unless the state file cannot be read."""
    state = workspace.state(artifact)
    if not state.error:
        title = predict_phase(workspace, artifact, to).label(_describe_move(state.phase, to))
        yield Action(title, call=make_advance_call(artifact, state.phase, to))


def predict_phase(workspace: Workspace, artifact: Artifact, to: str) -> Effect:
    """A phase changes no score, so only the rules are applied again, for those who share the state file."""
    stored, moves = workspace.state_file(artifact), []
    path = stored.path if stored else state_path(artifact.handle)
    for owner in dict.fromkeys([artifact, *workspace.graph.twins(artifact)]):
        if shows_verdict(workspace, owner) and path in workspace.state_paths(owner):
            before = rate(workspace, owner)
            after = before._replace(bucket=bucket_at(workspace, owner, before.r_eff, phase=to))
            if after != before:
                moves.append(Move(owner, before, after))
    return Effect(moves)


def make_advance_call(artifact: Artifact, current: str, to: str) -> Call:
    """The call is refused if someone else has moved the artifact from `current` by then."""
    return Call("forgeplan.phaseAdvance", {"id": artifact.handle, "to": to, "expected_phase": current})


def _describe_move(current: str, to: str) -> str:
    if to == _DONE:
        return "Mark phase done"
    if to == suggest_phase(current):
        return f"Advance phase to {to}"
    return f"Move phase to {to}"
