"""A label skips work that cannot change it. Each shortcut is compared with making the change."""

import random

import pytest

from forgeplan_lsp.engine.moves import Preview
from forgeplan_lsp.engine.rules.verdict import find_shown_verdict
from forgeplan_lsp.engine.vocabulary import PHASES
from forgeplan_lsp.features.advice.offers import SUCCESSORS_LABELLED, Offers
from forgeplan_lsp.features.authoring.lifecycle import plan_deprecate, plan_supersede
from forgeplan_lsp.features.phase.action import predict_phase
from forgeplan_lsp.features.phase.advance import plan_advance
from tests.workspaces import artifact, in_memory, pack, path_of

CONDITIONS = [
    "{field: r_eff, op: ge, value: 0.7}",
    "{field: link_count, op: ge, value: 3}",
    "{field: phase, op: in, value: [code, done]}",
    "{field: overall, op: ge, value: 0.3}",
]
each_workspace = pytest.mark.parametrize("seed", range(12))


def make_workspace(seed, **more_files):
    chance, names = random.Random(seed), [f"PRD-00{number}" for number in range(1, 8)]
    rule = f"{{name: ok, action: EXPLOIT, priority: 1, message: ok, condition: {CONDITIONS[seed % 4]}}}"
    files = {"config.yaml": f"fpf:\n  rules:\n  - {rule}\n"}
    for name in names:
        links = [f"{chance.choice(['based_on', 'refines'])} {it}" for it in chance.sample(names, 2)]
        files |= artifact(name, *links[: chance.randrange(3)], body="- [ ] One\n")
        files |= pack(name.replace("PRD", "EVID"), name, level=chance.choice([1, 2, 3, 3]))
    workspace = in_memory(files | more_files)
    assert workspace.config_error is None
    return workspace


def ratings(workspace):
    verdicts = filter(None, (find_shown_verdict(workspace, it) for it in workspace.artifacts()))
    return {it.artifact.path: (it.bucket, it.trust.r_eff) for it in verdicts}


def real_moves(workspace, change):
    before = ratings(workspace)
    return {path: it for path, it in ratings(workspace.after(change)).items() if it != before[path]}


def predicted_moves(effect):
    return {move.artifact.path: move.after for move in effect.moves if not move.artifact.retired}


@each_workspace
def test_a_preview_finds_every_move(seed):
    workspace = make_workspace(seed)
    for retired in workspace.artifacts():
        change = plan_deprecate(workspace, retired, "No longer needed").change
        assert predicted_moves(Preview(workspace).effect(change)) == real_moves(workspace, change)


@pytest.mark.parametrize("name", ["PRD-001", "PRD-002"])
@pytest.mark.parametrize("phase", PHASES)
def test_a_phase_has_its_predicted_effect(name, phase):
    twin = {"prds/PRD-001-b.md": artifact("PRD-001")[path_of("PRD-001")]}
    workspace = make_workspace(2, **twin)
    moved = workspace.graph[path_of(name)]
    expected = real_moves(workspace, plan_advance(workspace, moved, phase))
    assert predicted_moves(predict_phase(workspace, moved, phase)) == expected
    assert bool(expected) == (phase in ("code", "done"))


@each_workspace
def test_each_successor_is_labelled_with_its_own_effect(seed):
    workspace = make_workspace(seed)
    for old in (it for it in workspace.artifacts() if not it.is_evidence):
        offers = Offers(workspace)
        successors = offers.successors(old)[:SUCCESSORS_LABELLED]
        changes = {new.id: plan_supersede(workspace, old, new).change for new in successors}
        expected = [Preview(workspace).labelled(name, change) for name, change in changes.items()]
        titles = [action.title for action in offers.successions(old)]
        # The example in parentheses may be any of the artifacts that move.
        assert [it.partition(" (")[0] for it in titles] == [it.partition(" (")[0] for it in expected]
