"""This Branch has the verdict and the severities of `lint --gate`, or says that it does not know."""

import os
import random
import time
from collections import Counter
from itertools import count

import pytest

from tests.editor_client import Editor
from tests.gate.test_checks import BREAK, CODE, FUTURE, IMPORT, NO_PG, PAST, PROVEN, STRICT, TEST, checked
from tests.histories import branched, commit
from tests.workspaces import artifact, cli, pack, path_of, write

OTHER_TEST = {"test": "test_other"}
REPORT = "../junit.xml"
SETUP = {"config.yaml": "fpf: {test_reports: [junit.xml]}\n", "../.gitignore": "junit.xml\n"}
UNREADABLE = "---\nid: [\n---\n"


def junit(**results):
    cases = (f'<testcase name="{name}">{result}</testcase>' for name, result in results.items())
    return f'<testsuite name="s">{"".join(cases)}</testsuite>'


PASSING, FAILING = junit(test_evict="", test_other=""), junit(test_evict="<failure/>", test_other="")
TEST_RUNS = [PASSING, FAILING, junit(test_evict="", test_other="<failure/>"), junit(test_other="")]


class Branch:
    """A repository, and an editor that is told of each save. File times follow the order of the saves."""

    def __init__(self, editor):
        self.editor, self.folder = editor, editor.folder
        self._clock = count(int(time.time()) - 1000)
        for path in (*CODE, "../.gitignore"):
            self._stamp(path)

    def _stamp(self, path):
        moment = next(self._clock)
        os.utime(self.folder / ".forgeplan" / path, (moment, moment))

    def save(self, files):
        for path, text in files.items():
            if text is None:
                (self.folder / ".forgeplan" / path).unlink(missing_ok=True)
            else:
                write(self.folder, {path: text})
                self._stamp(path)
        self.editor.report_on_disk(*files)

    def view(self):
        return self.editor.command("changes", since="main")

    def gate(self, report):
        """Returns whether the command line passes with this report, and its errors and warnings."""
        file = self.folder.with_suffix(".xml")
        file.write_text(report)
        run = cli(self.folder, "lint", "--since", "main", "--gate", "--json", "--junit", file)
        found = [(it["severity"], it["file"].removeprefix(".forgeplan/")) for it in run.json]
        return run.status == 0, Counter(it for it in found if it[0] in ("error", "warning"))


def shown_problems(view):
    shown = Counter(("warning", it["path"]) for it in view["warnings_added"])
    for group in view["groups"]:
        if group["severity"] != "information":
            shown.update((group["severity"], it["path"]) for it in group["affected"])
    totals = Counter(severity for severity, _ in shown.elements())
    assert (view["error_count"], view["warning_count"]) == (totals["error"], totals["warning"])
    return shown


def random_pack_edit(rng):
    name = rng.choice(["EVID-001", "EVID-001", "EVID-002"])
    checks = rng.sample([STRICT, NO_PG, TEST, OTHER_TEST], rng.randint(1, 3))
    dates = rng.choice([{}, {}, {"valid_until": PAST}, {"valid_until": FUTURE, "checked_at": PAST}])
    return rng.choice(
        [
            *[checked(*checks, name=name, **dates)] * 4,
            pack(name, "SPEC-001", verdict=rng.choice(["supports", "weakens"])),
            {path_of(name): None},
            {path_of(name): UNREADABLE},
            artifact("SPEC-001", *rng.choice([[], ["references ADR-404"]])),
        ]
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("BRANCH_VIEW_SEEDS", "2"))))
def test_random_edits_to_packs_source_files_and_reports(tmp_path, seed):
    rng = random.Random(seed)
    first = [checked(STRICT, TEST), checked(TEST, OTHER_TEST, valid_until=PAST)][seed % 2]
    base = SETUP | PROVEN | first | (pack("EVID-009", "SPEC-001", valid_until=PAST) if seed % 2 else {})
    verdicts, current_report = Counter(), None
    with Editor(branched(tmp_path, base)) as editor:
        branch = Branch(editor)
        for step in range(24):
            kind = rng.choice(["pack", "pack", "source", "report", "report", "no report", "undo"])
            if kind == "pack":
                branch.save(random_pack_edit(rng))
            elif kind == "undo":
                branch.save(first | {path_of("EVID-002"): None})
            elif kind == "source":
                texts = rng.choice([CODE, CODE, BREAK, {"../src/a.ts": IMPORT["../src/b.ts"]}])
                branch.save({path: f"{text}// {step}\n" for path, text in texts.items()})
                current_report = None
            elif kind == "report":
                current_report = rng.choice([PASSING, *TEST_RUNS])
                branch.save({REPORT: current_report})
            else:
                current_report = None
                branch.save({REPORT: rng.choice([None, "<testsuite"])})
            if rng.random() < 0.2:
                commit(tmp_path)

            view = branch.view()
            verdicts[view["passes"]] += 1
            assert current_report is None or "unverified" not in view
            assert view["passes"] is not None or view["unverified"]
            for report in [current_report] if current_report else TEST_RUNS:
                passes, problems = branch.gate(report)
                assert view["passes"] in (passes, None), (step, report)
                if "unverified" in view:
                    assert shown_problems(view) <= problems, (step, report)
                else:
                    assert shown_problems(view) == problems, (step, report)
    assert verdicts[True] + verdicts[False] >= verdicts.total() / 4


def test_a_test_decides_only_while_its_report_is_current(tmp_path):
    with Editor(branched(tmp_path, SETUP | PROVEN | checked(TEST))) as editor:
        branch = Branch(editor)
        assert branch.view()["passes"] is None
        branch.save({REPORT: PASSING})
        assert branch.view()["passes"] is True
        branch.save({"../src/a.ts": "let b\n"})
        view = branch.view()
        assert view["passes"] is None
        assert "junit.xml is out of date: src/a.ts changed" in view["unverified"]
        branch.save({REPORT: FAILING})
        assert branch.view()["passes"] is False


def test_a_recovery_is_never_shown_as_blocked(tmp_path):
    base = SETUP | CODE | artifact("SPEC-001") | checked(TEST, valid_until=PAST)
    with Editor(branched(tmp_path, base)) as editor:
        branch = Branch(editor)
        branch.save(checked(TEST, valid_until=FUTURE))
        view = branch.view()
        assert (view["passes"], view["error_count"]) == (None, 0)
        branch.save({REPORT: PASSING})
        assert branch.view()["passes"] is True


def test_a_save_is_announced_when_only_a_removed_check_covers_the_file(tmp_path):
    commit(branched(tmp_path, SETUP | PROVEN | checked(STRICT)), pack("EVID-001", "SPEC-001"))
    with Editor(tmp_path) as editor:
        branch = Branch(editor)
        editor.request("forgeplan/subscribe")
        assert branch.view()["passes"]
        editor.idle(0.5)
        announced = len(editor.sent("forgeplan/changed"))
        branch.save(BREAK)
        editor.wait(lambda: len(editor.sent("forgeplan/changed")) > announced)
        assert branch.view()["passes"] is False


def test_an_unsaved_edit_that_breaks_the_frontmatter_blocks(tmp_path):
    with Editor(branched(tmp_path, PROVEN)) as editor:
        editor.open(path_of("SPEC-001"))
        editor.change(path_of("SPEC-001"), UNREADABLE)
        unsaved = editor.command("changes")
        write(tmp_path, {path_of("SPEC-001"): UNREADABLE})
        assert unsaved["groups"] == editor.command("changes")["groups"]
    assert unsaved["passes"] is False


def test_an_edit_that_raises_nothing_is_not_said_to(tmp_path):
    base = artifact("SPEC-001") | pack("EVID-001", verdict="weakens")
    commit(branched(tmp_path, base), {path_of("EVID-001"): None})
    with Editor(tmp_path) as editor:
        [group] = editor.command("changes")["groups"]
    assert group["code"] == "unearned-lift"
    assert "raises" not in group["message"].lower()
    assert group["message"] in cli(tmp_path, "lint", "--since", "main", "--gate").out
