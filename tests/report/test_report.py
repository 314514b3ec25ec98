"""The command report."""

import errno
import random
import re
import shutil
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import pytest

from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.features.advice.dependents import count_dependents, find_all_dependents
from forgeplan_lsp.features.history.trend import Trend
from forgeplan_lsp.features.report.figures import compute_figures
from forgeplan_lsp.features.report.loading.past import read_past
from forgeplan_lsp.features.table import list_operations
from forgeplan_lsp.store.disk.project import Project
from tests.editor_client import Editor
from tests.histories import branched, commit, git
from tests.workspaces import artifact, cli, in_memory, pack, path_of, snapshot, write

AS_OF = "--as-of", "2026-06-01"
CHECKED = {"checks": "[{file: README.md, contains: storage}]", "checked_at": "2026-05-22"}


@pytest.fixture
def project(tmp_path):
    files = artifact("ADR-001") | artifact("ADR-002", "depends_on ADR-001") | artifact("ADR-003")
    files |= artifact("ADR-004", status="draft") | artifact("ADR-005") | artifact("NOTE-001")
    files |= pack("EVID-001", "ADR-001", **CHECKED) | pack("EVID-003", "ADR-003", valid_until="2026-04-01")
    folder = branched(tmp_path / "project", files, date="2026-01-01")
    later = pack("EVID-002", "ADR-002") | artifact("ADR-004") | artifact("ADR-005", status="deprecated")
    commit(folder, later, "Settle storage", date="2026-05-02")
    return folder


def test_the_figures(project):
    before = snapshot(project)
    result = cli(project, "report", "--json", *AS_OF).json
    assert result["decisions"] == {"EXPLORE": 1, "INVESTIGATE": 1, "EXPLOIT": 2}
    assert (result["checked"], result["stated"]) == (1, 1)
    rows = {row["id"]: (row["dependents"], row["evidence_age_days"]) for row in result["artifacts"]}
    assert [rows[name] for name in ("ADR-001", "ADR-002", "ADR-004")] == [(1, 10), (0, 30), (0, None)]
    assert snapshot(project) == before


@pytest.mark.parametrize("since", ["main", "2026-02-01"])
def test_each_change_has_its_cause(project, since):
    changes = cli(project, "report", "--json", "--since", since, *AS_OF).json["changes"]
    expected = {
        "decided": ("ADR-004", "Settle storage"),
        "retired": ("ADR-005", "deprecated on 2026-05-02"),
        "lifted": ("ADR-002", "EVID-002 was added"),
        "dropped": ("ADR-003", "EVID-003 expired on 2026-04-01"),
    }
    for kind, (name, cause) in expected.items():
        [change] = changes[kind]
        assert change["id"] == name
        assert cause in change["cause"]


@pytest.mark.parametrize("since", ["nowhere", "2026-13-01", "--all"])
def test_a_bad_since_writes_nothing(project, since):
    run = cli(project, "report", "--out", "site", f"--since={since}")
    assert (run.status, since in run.err, (project / "site").exists()) == (1, True, False)


def test_two_clones_give_the_same_bytes_and_no_link_is_broken(project, tmp_path):
    sites = []
    for folder in (project, shutil.copytree(project, tmp_path / "other")):
        assert cli(folder, "report", "--out", "site", "--since", "main", *AS_OF).status == 0
        sites.append(snapshot(folder / "site"))
    assert sites[0] == sites[1]
    text = b"".join(sites[0].values()).decode()
    assert set(re.findall(r'(?:href|src)="([^"#:]+)"', text)) == sites[0].keys() - {".forgeplan-report"}


def test_pages_of_deleted_artifacts_are_removed(project):
    cli(project, "report", "--out", "site")
    assert (project / "site/NOTE-001.html").exists()
    (project / ".forgeplan" / path_of("NOTE-001")).unlink()
    assert cli(project, "report", "--out", "site").status == 0
    assert not (project / "site/NOTE-001.html").exists()


@pytest.mark.parametrize("has_report", [False, True])
def test_a_folder_with_other_files_is_refused(project, has_report):
    (project / "site").mkdir()
    if has_report:
        cli(project, "report", "--out", "site")
    (project / "site/mine.html").write_text("Mine")
    before = snapshot(project)
    run = cli(project, "report", "--out", "site")
    assert (run.status, "mine.html" in run.err, snapshot(project)) == (1, True, before)


@pytest.mark.parametrize("method", ["write_bytes", "replace"])
def test_a_failed_write_keeps_the_earlier_report(project, monkeypatch, method):
    cli(project, "report", "--out", "site", *AS_OF)
    before, original = snapshot(project), getattr(Path, method)

    def fail_on_one_page(path, argument):
        if path.parts[-2:] == ("new", "ADR-003.html"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return original(path, argument)

    monkeypatch.setattr(Path, method, fail_on_one_page)
    for out in ("site", "fresh/site"):
        run = cli(project, "report", "--out", out, "--as-of", "2026-07-01")
        assert (run.status, "No space" in run.err, snapshot(project)) == (1, True, before)
    assert not (project / "fresh").exists()


def test_any_id_gets_its_own_page_inside_the_folder(tmp_path):
    ids = ["../../escape", "index", "INDEX", "ADR-001", "ADR-001", "nul", "x" * 400]
    files = {f"adrs/{n}.md": f"---\nid: {name}\nstatus: active\n---\n" for n, name in enumerate(ids)}
    result = cli(write(tmp_path, files), "report", "--out", "a/b/site", "--json").json
    pages = list(tmp_path.rglob("*.html"))
    assert {page.parent for page in pages} == {tmp_path / "a/b/site"}
    assert len({page.name.lower() for page in pages}) == len(ids) + 1
    assert "not committed to git" in Path(tmp_path, result["index"]).read_text(encoding="utf-8")


def test_only_images_inside_the_repository_are_copied(tmp_path):
    addresses = ["../../in%20side.png", "../../../outside.png", "../../link.png", "../../.env", "%00.png"]
    body = " ".join(f"![]({address})" for address in [*addresses, tmp_path / "outside.png"])
    folder = write(tmp_path / "project", artifact("ADR-001", body=body))
    (folder / "in side.png").write_text("inside")
    (folder / ".env").write_text("private")
    (tmp_path / "outside.png").write_text("outside")
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    cli(folder, "report", "--out", "site")
    assert [image.read_text() for image in folder.glob("site/image-*")] == ["inside"]


def test_an_editor_gets_the_path_of_the_first_page(project, tmp_path):
    with Editor(project) as editor:
        result = editor.command("report", out=str(tmp_path / "site"))
    assert Path(result["index"]) == tmp_path / "site/index.html"
    assert "2 of 4 decisions" in Path(result["index"]).read_text(encoding="utf-8")


def test_a_body_keeps_its_code_and_links_but_hides_comments(tmp_path):
    body = "<!-- hidden\n\nnote -->\n\n```\n<!-- code -->\n```\n\n## Why not\n\n[Old](ADR-002.md#why)"
    cli(write(tmp_path, artifact("ADR-001", body=body) | artifact("ADR-002")), "report", "--out", "site")
    page = (tmp_path / "site/ADR-001.html").read_text(encoding="utf-8")
    assert "hidden" not in page
    for kept in ("&lt;!-- code --&gt;", '<h2 id="why-not">', '<a href="ADR-002.html#why">Old</a>'):
        assert kept in page


def test_agents_cannot_write_a_report():
    assert "report" not in [operation.name for operation in list_operations("mcp")]


def random_artifact(chance):
    number, status = chance.randint(1, 6), chance.choice(["active"] * 4 + ["draft", "deprecated"])
    targets = [f"ADR-00{other}" for other in chance.sample(range(1, 7), 2)]
    if chance.random() < 0.5:
        links = [f"depends_on {target}" for target in targets[: chance.randint(0, 2)]]
        return artifact(f"ADR-00{number}", *links, status=status)
    expiry, verdict = f"2026-01-{chance.randint(2, 28):02}", chance.choice(["supports"] * 3 + ["weakens"])
    return pack(f"EVID-00{number}", *targets, verdict=verdict, status=status, valid_until=expiry)


@pytest.mark.parametrize("seed", range(4))
def test_the_trend_equals_scoring_each_commit_afresh(tmp_path, seed):
    chance, files, expected = random.Random(seed), {}, {}
    git(tmp_path, "init")
    for day in (date(2026, 1, 1) + timedelta(days=days) for days in range(25)):
        change = random_artifact(chance) | random_artifact(chance)
        if files and chance.random() < 0.3:
            change[chance.choice(sorted(files))] = None
        files = {path: text for path, text in (files | change).items() if text}
        commit(tmp_path, change, date=day)
        workspace = in_memory(files, datetime.combine(day + timedelta(days=1), time(), UTC))
        expected[day] = finish(compute_figures(workspace, Trend())).buckets
        graph = workspace.graph
        assert count_dependents(graph) == {
            path: len(find_all_dependents(graph, graph[path])) for path in graph.artifacts
        }
    project = Project(tmp_path / ".forgeplan", datetime(2026, 3, 1, tzinfo=UTC))
    finish(project.sync())
    counts = finish(read_past(project.snapshot())).trend.counts
    assert {day: counts[max(known for known in counts if known <= day)] for day in expected} == expected
