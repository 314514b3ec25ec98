"""Combining changes, and applying a change to a copy of a workspace."""

import pytest

from forgeplan_lsp.engine.rules.verdict import judge
from forgeplan_lsp.engine.syntax.change import Overlap, join_changes, plan_create, plan_edit, plan_move
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Edit, Span, insert_text
from tests.workspaces import artifact, in_memory, pack

A, B = File("a", "\ufeffone\r\ntwo".encode(), ()), File("b", b"other", ())


def test_changes_to_one_file_are_merged_and_keep_its_line_ends():
    parts = [
        plan_edit(A, Edit(Span(4, 7), "2\n")),
        plan_move(A, "c"),
        *(plan_edit(A, insert_text(0, it)) for it in "xy"),
    ]
    [file] = join_changes(parts).files
    assert (file.destination, file.after.decode()) == ("c", "\ufeffxyone\r\n2\r\n")


@pytest.mark.parametrize(
    "parts",
    [
        [plan_edit(A, Edit(Span(0, 3), "")), plan_edit(A, Edit(Span(2, 5), ""))],
        [plan_edit(A, Edit(Span(0, 3), "")), plan_edit(A, insert_text(1, "x"))],
        [plan_edit(A, insert_text(0, "x")), plan_edit(File("a", b"newer", ()), insert_text(3, "y"))],
        [plan_create("c", "x"), plan_create("c", "y")],
        [plan_create("a", "x"), plan_edit(A, insert_text(0, "y"))],
        [plan_create("c", "x"), plan_move(A, "c")],
        [plan_move(A, "c"), plan_move(B, "c")],
        [plan_move(A, "c"), plan_move(A, "d")],
    ],
)
def test_overlaps_are_refused(parts):
    with pytest.raises(Overlap):
        join_changes(parts)


def test_a_fork_and_its_source_are_independent():
    def r_eff(workspace):
        return workspace.scorer.trust("prds/PRD-001.md").r_eff

    source = in_memory(
        artifact("PRD-001", "refines RFC-001") | artifact("RFC-001") | pack("EVID-001", "PRD-001")
    )
    assert r_eff(source) == 0
    [proof], [doubt] = pack("EVID-002", "RFC-001").items(), pack("EVID-003", "RFC-001", level=1).items()
    trial = source.after(plan_create(*proof))
    assert (r_eff(source), r_eff(trial)) == (0, 1)
    source.make(plan_create(*doubt))
    assert (r_eff(source), r_eff(trial)) == (0.6, 1)


def test_a_verdict_does_not_change_with_its_workspace():
    rule = "{name: a, action: EXPLORE, when: {kind: prd}, message: '{link_count} {explore_reff}'}"
    workspace = in_memory(artifact("PRD-001") | {"config.yaml": f"fpf: {{rules: [{rule}]}}"})
    verdict = judge(workspace, workspace.graph["prds/PRD-001.md"])
    for path, text in (
        pack("EVID-001", "PRD-001") | {"config.yaml": "fpf: {thresholds: {explore_reff: 0}}"}
    ).items():
        workspace.make(plan_create(path, text))
    assert verdict.message == "0 0.33"
