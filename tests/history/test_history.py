from hypothesis import given
from hypothesis import strategies as st

from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.rules.verdict import judge
from forgeplan_lsp.engine.vocabulary import PRESETS
from forgeplan_lsp.features.advice.forecast import JUST_AFTER, forecast_expiries
from tests.histories import branched, commit, git
from tests.workspaces import artifact, cli, in_memory, pack, write


def test_history_follows_commits_merges_renames_and_expiry(tmp_path):
    project = write(tmp_path / "app", {})
    git(tmp_path, "init", "-b", "main")
    first = commit(project, artifact("PROB-001"), date="2026-01-01")
    git(project, "switch", "-c", "work")
    commit(project, pack("EVID-001", "PROB-001", level=1, valid_until="2026-03-01"), date="2026-01-02")
    commit(project, pack("EVID-001", "PROB-001", valid_until="2026-03-01"), date="2026-01-03")
    git(project, "switch", "main")
    git(project, "merge", "--no-ff", "--no-edit", "work", date="2026-02-01")
    merge = git(project, "rev-parse", "HEAD")
    cli(project, "rename", "PROB-001", "PROB-007")
    commit(project, date="2026-02-10")
    commit(project, {"config.yaml": "fpf: ["}, date="2026-02-11")
    commit(project, {"config.yaml": None}, date="2026-02-12")
    last = commit(project, pack("EVID-001", "PROB-007", valid_until="2026-05-01"), date="2026-04-01")
    points = cli(project, "history", "PROB-007", "--json", "--as-of", "2026-06-01").json["points"]
    assert [(it["date"], it["commit"], it["r_eff"], it["causes"]) for it in points] == [
        ("2026-01-01", first, 0, ["PROB-001 added"]),
        ("2026-02-01", merge, 1, ["EVID-001 added"]),
        ("2026-03-01", None, 0.1, ["EVID-001 expired"]),
        ("2026-04-01", last, 1, ["EVID-001 edited: valid_until 2026-03-01 -> 2026-05-01"]),
        ("2026-05-01", None, 0.1, ["EVID-001 expired"]),
    ]
    earlier = cli(project, "history", "PROB-007", "--json", "--as-of", "2026-02-20").json["points"]
    assert earlier == points[:2]


def test_an_artifact_that_is_not_committed_has_no_history(tmp_path):
    write(branched(tmp_path, artifact("PROB-001")), artifact("PRD-001"))
    assert cli(tmp_path, "history", "PRD-001").out == "PRD-001 has not been committed yet.\n"


def test_forecast_lists_each_day_with_the_scores_that_fall(tmp_path):
    files = artifact("PROB-001") | artifact("PROB-002", "refines PROB-001") | pack("EVID-003", "PROB-002")
    files |= pack("EVID-001", "PROB-001", valid_until="2026-06-10") | pack(
        "EVID-002", "PROB-001", valid_until="2026-06-20"
    )
    write(
        tmp_path,
        files | pack("EVID-004", valid_until="2027-01-01") | pack("EVID-005", valid_until="2026-01-01"),
    )
    events = cli(tmp_path, "forecast", "--json", "--as-of", "2026-06-01").json["events"]
    assert [(it["date"], it["expires"], [move["id"] for move in it["moved"]]) for it in events] == [
        ("2026-06-10", ["EVID-001"], ["EVID-001", "PROB-001", "PROB-002"]),
        ("2026-06-20", ["EVID-002"], ["EVID-002"]),
    ]
    assert (
        cli(tmp_path, "forecast", "--days", "8", "--as-of", "2026-06-01").out
        == "Nothing expires in that period.\n"
    )


@given(st.data())
def test_the_hovers_forecast_is_the_first_expiry_that_changes_the_bucket(data):
    days = st.integers(1, 9).map(lambda day: {"valid_until": f"2026-07-0{day}"}) | st.just({})
    files = {}
    for number in range(1, 5):
        targets = data.draw(st.sets(st.integers(1, 4), max_size=2))
        files |= artifact(f"PRD-{number}", *(f"refines PRD-{it}" for it in targets), **data.draw(days))
        verdict = data.draw(st.sampled_from(["supports", "weakens", "refutes"]))
        files |= pack(f"EVID-{number}", f"PRD-{number}", verdict=verdict, **data.draw(days))
    workspace = in_memory(files, preset=data.draw(st.sampled_from(list(PRESETS))))
    subject = workspace.graph["prds/PRD-1.md"]
    today = judge(workspace, subject)
    moments = sorted({it.valid_until for it in workspace.expiring()})
    changing = (it for it in moments if judge(workspace.at(it + JUST_AFTER), subject).bucket != today.bucket)
    found = finish(forecast_expiries(workspace, today))
    assert (found and found.moment) == next(changing, None)


def test_history_goes_on_past_a_time_when_the_file_was_unreadable(tmp_path):
    git(tmp_path, "init", "-b", "main")
    commit(tmp_path, artifact("PROB-001") | pack("EVID-002", valid_until="2026-01-20"), date="2026-01-01")
    commit(tmp_path, dict.fromkeys(artifact("PROB-001"), "---\nid: [\n"), date="2026-01-02")
    commit(tmp_path, artifact("PROB-001"), date="2026-01-03")
    commit(tmp_path, pack("EVID-001", "PROB-001", valid_until="2026-01-20"), date="2026-01-04")
    points = cli(tmp_path, "history", "PROB-001", "--json", "--as-of", "2026-02-01").json["points"]
    assert [(it["date"], it["causes"]) for it in points] == [
        ("2026-01-01", ["PROB-001 added"]),
        ("2026-01-04", ["EVID-001 added"]),
        ("2026-01-20", ["EVID-001 expired"]),
    ]
