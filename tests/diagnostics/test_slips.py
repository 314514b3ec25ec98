"""Typos and conflicts that could raise a score without a diagnostic."""

import pytest

from forgeplan_lsp.features.diagnostics.registry import find_file_problems
from forgeplan_lsp.features.verdict.diagnostic import diagnose_closed_file
from forgeplan_lsp.lsp.settings import Settings
from tests.support import copy_case, copy_corpus
from tests.workspaces import artifact, check, cli, from_disk, in_memory, pack, path_of, problems, write

ADR, EVID = "ADR-001", "EVID-001"
LEVEL = "congruence_level: 3\n"
SUPPORTS = f"verdict: supports\n{LEVEL}"
CONFLICT = "<<<<<<< HEAD\nverdict: supports\n=======\nverdict: refutes\n>>>>>>> rerun\n"


def r_eff(files, name=ADR):
    return check(files, name)["artifact"]["r_eff"]


def with_pack(body):
    return artifact(ADR) | pack(EVID, ADR, body=body)


def errors(files, name=EVID):
    return [it.code for it in problems(files, path_of(name)) if it.severity == "error"]


@pytest.mark.parametrize(
    ("body", "score", "codes"),
    [
        (CONFLICT, 0, ["merge-conflict", "evidence-field-conflict"]),
        (f"```\n{CONFLICT}```\n", 0, ["evidence-field-conflict"]),
        ("verdict: supports\nverdict: refutes\n", 0, ["evidence-field-conflict"]),
        ("verdict: weakens\nverdict: supports\n", 0.5, ["evidence-field-conflict"]),
        ("verdict: supports\n\n| Verdict | weakens |\n", 0.5, ["evidence-field-conflict"]),
        ("- **Verdict**: supports\n- **Verdict**: refutes on ARM\n", 0, ["evidence-field-conflict"]),
        ("verdict: pending\nverdict: refutes\n", 0, []),
        ("verdict: supports\nverdict: refuets\n", 1, ["misspelled-value"]),
        ("verdict: supports\n- Verdict: supports\n", 1, []),
        ("```\nverdict: supports\n```\n\nverdict: refutes\n", 0, []),
        ("~~~\nverdict: supports\n~~~\n\n**Verdict:** refutes\n", 0, []),
        ("```\nverdict: refutes\n```\n\nverdict: supports\n", 1, []),
        ("```\nverdict: weakens\n```\n", 0.5, []),
        ("```\nevidence_type: test\n```\n\nverdict: supports\ntype: audit\n", 0.8, []),
        ("```\ncongruence_level: 0\n```\n\nverdict: supports\n", 1, []),
    ],
)
def test_the_weakest_verdict_outside_a_fence_counts(body, score, codes):
    files = with_pack(f"{body}\n{LEVEL}")
    assert (r_eff(files), errors(files)) == (score, codes)


def test_a_second_level_that_disagrees_is_reported():
    found = problems(with_pack(f"{SUPPORTS}congruence_level: 1\n"), path_of(EVID))
    assert "evidence-field-conflict" in [it.code for it in found]


def test_lint_fix_does_not_resolve_conflicting_results(tmp_path):
    files = with_pack(f"verdict: supports\nverdict: refutes\n{LEVEL}")
    cli(write(tmp_path, files), "lint", "--fix")
    assert (tmp_path / ".forgeplan" / path_of(EVID)).read_text() == files[path_of(EVID)]


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("<<<<<<< HEAD\na\n||||||| base\nb\n=======\nc\n>>>>>>> other\n" * 2, 2),
        ("a\n>>>>>>> other\n", 1),
        ("<!--\n<<<<<<< HEAD\n-->\n", 1),
        ("```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n```\n", 0),
        ("Heading\n=======\n\nLook for `<<<<<<<` in it.\n\n|||||||\n", 0),
    ],
)
def test_conflict_markers_are_an_error_in_any_artifact_open_or_not(body, count):
    workspace = in_memory(artifact(ADR, body=body))
    found = diagnose_closed_file(workspace, workspace.files[path_of(ADR)], Settings())
    assert [(it.code, it.severity) for it in found] == [("merge-conflict", "error")] * count


@pytest.mark.parametrize("is_from_pack", [True, False])
@pytest.mark.parametrize(
    ("relations", "score"),
    [
        (["contradicts"], 0),
        (["contradicts", "supports"], 0),
        (["references"], 1),
        (["references", "covers"], 0.5),
    ],
)
def test_a_relation_decides_how_a_pack_counts(relations, score, is_from_pack):
    def links(target):
        return [f"{relation} {target}" for relation in relations]

    files = artifact(ADR, *([] if is_from_pack else links(EVID))) | pack("EVID-002", ADR)
    files |= artifact(EVID, *(links(ADR) if is_from_pack else []), body=f"verdict: weakens\n{LEVEL}")
    assert r_eff(files) == score


def test_a_contradicting_pack_is_explained_and_still_supports_its_other_subject(tmp_path):
    files = artifact(ADR) | artifact("ADR-002")
    files |= artifact(EVID, f"contradicts {ADR}", "informs ADR-002", body=SUPPORTS)
    assert r_eff(files, "ADR-002") == 1
    assert "EVID-001, which refutes it because of its 'contradicts' link" in check(files, ADR)["limit"]
    assert "evidence-relation" in [it.code for it in problems(files, path_of(EVID))]
    step = cli(write(tmp_path, files), "next", ADR, "--json").json["steps"][0]
    assert ("contradicts ADR-001" in step["title"], step["r_eff"]) == (True, 1)


LINK = "\n- target: ADR-001\n  relation: informs"


@pytest.mark.parametrize(
    ("template", "wrong", "right", "severity"),
    [
        *((f"{{}}:{LINK}\n---", it, "links", "error") for it in ("link", "Lnks", "linsk", "linkss")),
        *(
            ("{}: 2020-01-01\n---", it, "valid_until", "error")
            for it in ("valid_untill", "validUntil", "vaild-until", "valid_till")
        ),
        ("{}: active\n---", "staus", "status", "error"),
        ("{}: critical\n---", "dpeth", "depth", "error"),
        ("{}: [security]\n---", "tag", "tags", "warning"),
        ("links:\n- {}: ADR-001\n  relation: informs\n---", "taget", "target", "error"),
        ("links: [{{target: ADR-001, {}: informs}}]\n---", "relations", "relation", "error"),
        ("---\nevidence_type: {}", "audti", "audit", "warning"),
        ("---\n- **Type**: {}", "benchmrak", "benchmark", "warning"),
        ("---\n{}: audit", "evidence_typ", "evidence_type", "error"),
        ("---\n- **{}**: 3", "source_teir", "source_tier", "error"),
        ("---\n{}: refutes", "verdcit", "verdict", "error"),
    ],
)
def test_a_typo_is_reported_and_its_fix_changes_only_that_word(template, wrong, right, severity):
    def text(word):
        return f"---\nid: {EVID}\n{template.format(word)}\n"

    files = artifact(ADR) | {path_of(EVID): text(wrong)}
    (problem,) = [it for it in problems(files, path_of(EVID)) if f"Did you mean '{right}'?" in it.message]
    (fix,) = problem.fixes
    assert (problem.severity, fix.change.files[0].after.decode()) == (severity, text(right))


def test_a_misspelled_key_beside_the_right_one_has_no_fix_that_repeats_it():
    files = artifact(ADR, "informs ADR-002", link="[{target: ADR-003, relation: refines}]")
    (problem,) = [it for it in problems(files, path_of(ADR)) if it.code == "misspelled-key"]
    assert (problem.severity, problem.fixes) == ("error", ())


def test_custom_keys_and_types_are_not_reported():
    own = {"link": "https://example.com/a", "lines": 12, "stats": "none", "dept": "sales", "subtitle": "A"}
    own |= {"valid_from": "2020-01-01", "validated": "2020-01-01", "state": "open", "tasks": "[a]"}
    for kind in ("audio", "test_result", "re-audit", "microbenchmark"):
        files = artifact(ADR) | pack(EVID, ADR, body=f"{SUPPORTS}evidence_type: {kind}\n", **own)
        assert [it for it in problems(files, path_of(EVID)) if it.code.startswith("misspelled")] == []


def test_the_corpus_has_no_false_alarm(tmp_path):
    workspace = from_disk(copy_corpus(tmp_path))
    codes = {it.code for file in workspace.artifacts() for it in find_file_problems(workspace, file)}
    new = {"misspelled-key", "misspelled-value", "merge-conflict", "affected-files-limit"}
    assert not codes & {*new, "evidence-field-conflict"}


def test_the_reference_case(tmp_path):
    workspace = from_disk(copy_case("slips-that-lift", tmp_path))
    named = {it.id: it for it in workspace.artifacts()}
    assert [workspace.scorer.trust(named[f"ADR-00{n}"].path).r_eff for n in range(1, 5)] == [0] * 4
    assert "error" in [it.severity for it in find_file_problems(workspace, named[EVID])]
    misspelled = [
        (name, it.severity, it.fixes[0].title)
        for name, file in named.items()
        for it in find_file_problems(workspace, file)
        if it.code.startswith("misspelled")
    ]
    assert misspelled == [
        ("EVID-005", "error", "Change to 'valid_until'"),
        ("EVID-006", "warning", "Change to 'audit'"),
        ("PRD-001", "error", "Change to 'links'"),
    ]
