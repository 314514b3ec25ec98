"""The command score."""

from hypothesis import given
from hypothesis import strategies as st

from forgeplan_lsp.engine.vocabulary import DEPENDENCY_PENALTIES
from tests.workspaces import artifact, cli, in_memory, pack, path_of, write


def test_it_has_forgeplans_keys_and_agrees_with_check(tmp_path):
    files = artifact("PRD-001", "based_on RFC-001", title="Maps") | artifact("RFC-001")
    files |= pack("EVID-001", "PRD-001", level=2) | pack("EVID-002", "PRD-001", valid_until="2001-01-01")
    files |= pack("EVID-003", "RFC-001") | pack("EVID-004", "PRD-001", verdict="refutes", status="superseded")
    write(tmp_path, files)
    score, check = (cli(tmp_path, *words, "prd-1", "--json").json for words in (["score"], ["fpf", "check"]))
    stated = {"verdict": "supports", "checked": False, "basis": "stated"}
    assert score == {
        "id": "PRD-001",
        "title": "Maps",
        "r_eff": 0.1,
        "self_score": 0.1,
        "weakest_link": "RFC-001",
        **{key: check["score"][key] for key in ("formality", "granularity", "reliability")},
        "limit": check["limit"],
        "evidence": [
            {"id": "EVID-002", "congruence_level": 3, "score": 0.1, "expired": True, **stated},
            {"id": "EVID-001", "congruence_level": 2, "score": 0.9, "expired": False, **stated},
        ],
    }
    assert "EVID-002  supports, expired  CL3    0.10" in cli(tmp_path, "score", "PRD-001").out


def walk_recursively(scorer, path, seen):
    """Returns R_eff and the weakest dependency, without any cache."""
    if path in seen:
        return 1.0, None
    seen.add(path)
    lowest, weakest = 1.0, None
    for step in scorer.own(path).dependencies:
        value = max(0.0, round(walk_recursively(scorer, step.path, seen)[0] - step.cost, 9))
        if value < lowest:
            lowest, weakest = value, step
    return min(lowest, scorer.own(path).limit.score), weakest


_LINKS = st.lists(st.tuples(st.sampled_from(sorted(DEPENDENCY_PENALTIES)), st.integers(1, 5)), max_size=3)


@given(st.lists(st.tuples(st.sampled_from([None, 0, 1, 2, 3, 3]), _LINKS), min_size=5, max_size=5))
def test_the_weakest_link_is_that_of_a_plain_recursive_walk(shape):
    files = {}
    for number, (level, links) in enumerate(shape, 1):
        files |= artifact(f"ADR-00{number}", *(f"{relation} ADR-00{to}" for relation, to in links))
        files |= {} if level is None else pack(f"EVID-00{number}", f"ADR-00{number}", level=level)
    scorer = in_memory(files).scorer
    for path in (path_of(f"ADR-00{number}") for number in range(1, 6)):
        assert scorer.find_weakest_dependency(path) == walk_recursively(scorer, path, set())[1]
