"""Several successors, and links between the old pack and a new one."""

import pytest

from tests.workspaces import artifact, cli, from_disk, pack, snapshot, write


def links(folder, name):
    return [f"{it.relation} {it.target}" for it in from_disk(folder).graph.resolve(name)[0].links]


def test_several_packs_supersede_one(tmp_path):
    files = artifact("ADR-001") | pack("EVID-001", "ADR-001", verdict="refutes")
    write(tmp_path, files | pack("EVID-002") | pack("EVID-003"))
    cli(tmp_path, "supersede", "EVID-001", "--by", "EVID-002", "--by", "EVID-003", "--by", "evid-2")
    assert links(tmp_path, "EVID-002") == links(tmp_path, "EVID-003") == ["informs ADR-001"]
    body = from_disk(tmp_path).graph.resolve("EVID-001")[0].body
    assert (body.count("by EVID-002"), body.count("by EVID-003")) == (1, 1)


def test_a_decision_is_split_in_two(tmp_path):
    write(tmp_path, artifact("ADR-001") | artifact("ADR-002") | artifact("ADR-003"))
    cli(tmp_path, "supersede", "ADR-001", "--by", "ADR-002", "--by", "ADR-003")
    assert links(tmp_path, "ADR-001") == ["supersedes ADR-002", "supersedes ADR-003"]


@pytest.mark.parametrize(
    ("old", "new"), [(["EVID-002"], []), ([], ["EVID-001"]), (["EVID-002"], ["EVID-001"])]
)
def test_a_link_between_the_packs_is_removed(tmp_path, old, new):
    files = pack("EVID-001", "ADR-001", *old, verdict="refutes") | pack("EVID-002", *new)
    cli(write(tmp_path, files | artifact("ADR-001")), "supersede", "EVID-001", "--by", "EVID-002")
    assert links(tmp_path, "EVID-001") == links(tmp_path, "EVID-002") == ["informs ADR-001"]
    assert [
        it["r_eff"] for it in cli(tmp_path, "list", "--json").json["artifacts"] if it["id"] != "EVID-001"
    ] == [1, 1]


def test_a_flag_that_takes_one_value_is_not_repeated(tmp_path):
    before = snapshot(write(tmp_path, artifact("ADR-001")))
    outcome = cli(tmp_path, "deprecate", "ADR-001", "--reason", "a", "--reason", "b")
    assert (outcome.status, snapshot(tmp_path)) == (2, before)
    assert "--reason takes one value" in outcome.err
