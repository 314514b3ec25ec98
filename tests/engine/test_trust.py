"""Checks the optimized, caching scorer against a direct implementation of the definition."""

import weakref
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from forgeplan_lsp.engine.file_roles import parse_file
from tests.workspaces import artifact, check, in_memory, pack, path_of

NAMES = [*(f"PRD-00{number}" for number in range(7)), "NOTE-001", "EVID-001", "EVID-002"]
COSTS = {"informs": 0.1, "based_on": 0.1, "refines": 0, "depends_on": 0}
LEVEL_SCORES = {3: 1.0, 2: 0.9, 1: 0.6, 0: 0.1}
RETIRED = ("superseded", "deprecated")

entries = st.fixed_dictionaries(
    {
        "status": st.sampled_from(["active"] * 8 + ["draft", "superseded"]),
        "level": st.sampled_from([3, 3, 3, 2, 2, 1, 0]),
        "links": st.lists(
            st.tuples(st.sampled_from([*COSTS, "references"]), st.sampled_from(NAMES)), max_size=4
        ),
    }
)
models = st.fixed_dictionaries(dict.fromkeys(NAMES, entries))


def with_own_packs(model):
    """Add a pack for each PRD. Without evidence, nearly every score would be 0, which hides errors."""
    packs = {
        f"EVID-1{name[-2:]}": {"status": "active", "level": entry["level"], "links": [("informs", name)]}
        for name, entry in model.items()
        if name.startswith("PRD")
    }
    return model | packs


def as_files(model):
    files = {}
    for name, entry in model.items():
        links = (" ".join(link) for link in entry["links"])
        body = f"verdict: supports\ncongruence_level: {entry['level']}"
        files |= artifact(name, *links, status=entry["status"], body=body)
    return files


def by_definition(model, name, seen):
    if name in seen:
        return 1.0
    seen.add(name)
    links = [link for link in dict.fromkeys(model[name]["links"]) if link[1] != name]
    targets = {other: {t for how, t in it["links"] if how != "references"} for other, it in model.items()}
    linked = (targets[name] | {other for other in model if name in targets[other]}) - {name}
    packs = [model[other] for other in linked if other.startswith("EVID")]
    if name.startswith("EVID") and not packs:
        return LEVEL_SCORES[model[name]["level"]]
    result = min((LEVEL_SCORES[it["level"]] for it in packs if it["status"] not in RETIRED), default=0.0)
    for relation, target in links:
        counts = model[target]["status"] not in ("draft", *RETIRED) and not target.startswith("NOTE")
        if counts and relation in COSTS and not (name.startswith("EVID") and COSTS[relation]):
            result = min(result, max(0.0, by_definition(model, target, seen) - COSTS[relation]))
    return result


@given(models, st.lists(st.tuples(st.sampled_from(NAMES), entries), max_size=3), st.permutations(NAMES))
def test_scores_follow_the_definition_through_edits(model, edits, order):
    workspace = in_memory({})
    for edit in [{}, *({name: entry} for name, entry in edits)]:
        model = model | edit
        for path, text in as_files(with_own_packs(model)).items():
            if path not in workspace.files or workspace.files[path].raw != text.encode():
                workspace.put(path, parse_file(path, text.encode()))
        for name in order:
            expected = round(by_definition(with_own_packs(model), name, set()), 9)
            assert workspace.scorer.trust(path_of(name)).r_eff == expected, name


def test_the_order_of_links_matters_on_a_diamond():
    shared = artifact("RFC-001", "based_on ADR-001") | artifact("ADR-001")
    shared |= pack("EVID-001", "PRD-001", "RFC-001") | pack("EVID-002", "ADR-001", level=1)
    links = ["depends_on ADR-001", "based_on RFC-001"]
    assert check(shared | artifact("PRD-001", *links), "PRD-001")["artifact"]["r_eff"] == 0.6
    long_way_first = check(shared | artifact("PRD-001", *links[::-1]), "PRD-001")
    assert long_way_first["artifact"]["r_eff"] == 0.4
    assert long_way_first["score"]["limited_by"] == ["RFC-001", "ADR-001", "EVID-002"]


def test_a_chain_of_any_length():
    names = [f"PRD-{number:04}" for number in range(1000, 4000)]
    files = pack("EVID-001", *names) | pack("EVID-002", names[-1], verdict="weakens") | artifact(names[-1])
    for name, following in pairwise(names):
        files |= artifact(name, f"refines {following}")
    result = check(files, names[0])
    assert result["artifact"]["r_eff"] == 0.5
    assert result["score"]["limited_by"] == [*names[1:], "EVID-002"]


def test_a_link_to_a_duplicated_id_reaches_both():
    twin = {"evidence/again.md": pack("EVID-001", verdict="weakens")[path_of("EVID-001")]}
    result = check(artifact("PRD-001", "covers EVID-001") | pack("EVID-001") | twin, "PRD-001")
    assert (result["artifact"]["r_eff"], result["score"]["link_count"]) == (0.5, 1)


def test_links_that_do_not_count():
    links = [
        "informs PRD-001",
        "informs PRD-404",
        "informs ADR-001@other",
        "refines ADR-001",
        "refines adr-1",
    ]
    result = check(artifact("PRD-001", *links) | artifact("ADR-001"), "PRD-001")
    assert result["score"]["link_count"] == 1
    assert [it["code"] for it in result["problems"]] == ["self-link", "broken-link", "repeated-link"]


def test_a_discarded_fork_is_freed_without_the_garbage_collector():
    fork = in_memory(artifact("PRD-001") | pack("EVID-001", "PRD-001")).fork()
    assert fork.scorer.trust("prds/PRD-001.md").r_eff == 1
    graph = weakref.ref(fork.graph)
    del fork
    assert graph() is None
