from hypothesis import given
from hypothesis import strategies as st

from forgeplan_lsp.engine.moves import rate
from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.features.gate.compare.comparison import Comparison
from tests.workspaces import artifact, in_memory, pack

NAMES = [f"PROB-00{number}" for number in range(4)]
statuses = st.sampled_from(["active", "active", "active", "draft", "superseded"])
links = st.lists(
    st.builds("{} {}".format, st.sampled_from(["refines", "based_on"]), st.sampled_from(NAMES)), max_size=2
)


def versions(name):
    if name.startswith("PROB"):
        return st.builds(
            lambda to, status, depth: artifact(name, *to, status=status, depth=depth),
            links,
            statuses,
            st.sampled_from(["standard", "critical"]),
        )
    return st.builds(
        lambda to, status, verdict, level: pack(
            name, *to, status=status, verdict=verdict, level=level, title=name[-1] * 3
        ),
        st.lists(st.sampled_from(NAMES), min_size=1, max_size=3),
        statuses,
        st.sampled_from(["supports", "supports", "weakens", "refutes", ""]),
        st.sampled_from([3, 3, 2, 1, ""]),
    )


@st.composite
def changes(draw):
    before, after = {}, {}
    for name in [*NAMES, "EVID-001", "EVID-002", "EVID-003", "EVID-004"]:
        old, fate = (
            draw(versions(name)),
            draw(st.sampled_from(["same", "same", "edit", "edit", "add", "delete"])),
        )
        before |= {} if fate == "add" else old
        after |= {} if fate == "delete" else draw(versions(name)) if fate == "edit" else old
    return Comparison(in_memory(before), in_memory(after))


@given(changes())
def test_every_score_change_is_found_and_its_causes_are_exact(comparison):
    def outcome(workspace, path):
        return workspace.graph[path].retired, rate(workspace, workspace.graph[path])

    score_changes = {it.artifact: it for it in finish(comparison.score_changes(comparison.affected()))}
    for later, earlier in comparison.sides.earlier_of.items():
        was, now = outcome(comparison.before, earlier.path), outcome(comparison.after, later.path)
        assert outcome(comparison.earlier, later.path) == was
        assert (later in score_changes) == (was != now)
        if later in score_changes:
            causes = score_changes[later].causes
            alone = {
                it for it in comparison.differences if outcome(comparison.without([it]), later.path) != now
            }
            assert set(causes) == alone if alone else outcome(comparison.without(causes), later.path) != now


def test_a_rename_that_fixes_a_broken_link_is_the_cause_of_the_lower_score():
    resting = artifact("PROB-003", "based_on PROB-000") | pack("EVID-001", "PROB-003")
    before, after = (in_memory(resting | artifact(name)) for name in ("PROB-002", "PROB-000"))
    comparison = Comparison(before, after)
    [score_change] = finish(comparison.score_changes(comparison.affected()))
    assert list(map(str, score_change.causes)) == ["PROB-003 edited: link based_on PROB-000 added"]
