"""Sample arguments for every operation, and the files that they need."""

import json
from datetime import date, timedelta

from forgeplan_lsp.engine.code.affected import read_affected_files
from tests.junit_xml import case, suite
from tests.workspaces import artifact, pack, write

_TARGET, _FAILING = "ADR-777777", "EVID-777778"
_JUNIT = {"junit": ["bench/junit.xml"]}
_CHECKS = {
    "test check": {"test": "tests.bench::test_case1*"},
    "text check": {"file": "bench/src/**/*.py", "contains": "def handle"},
    "pattern check": {"file": "bench/src/**/*.py", "lacks_pattern": r"^\s*import (pickle|marshal)\b"},
    "key check": {"file": "bench/packages/*.json", "key": "options.strict", "equals": True},
}
_PACKS = {kind: f"EVID-77776{number}" for number, kind in enumerate(_CHECKS)}
SOURCE_FILE = "bench/src/module0.py"


def add_sample_files(folder, cited):
    """A real workspace may have no checks, test report or plain ADRs. `cited` goes into source comments."""
    packs = artifact(_TARGET, title="Benchmark target")
    packs |= pack(_FAILING, _TARGET, checks=json.dumps([{"file": SOURCE_FILE, "contains": "absent"}]))
    for kind, check in _CHECKS.items():
        packs |= pack(_PACKS[kind], _TARGET, checks=json.dumps([check]))
    write(folder, packs)
    files = {"junit.xml": suite("pytest", *(case(f"tests.bench::test_case{n}") for n in range(1000)))}
    for number in range(200):
        files[f"src/module{number}.py"] = f"# {cited}\n" + "def handle(request):\n    return request\n" * 100
    for number in range(1, 21):
        files[f"packages/{number}.json"] = json.dumps({"options": {"strict": True}})
        files[f"adr/{number:04}-choice.md"] = (
            f"# {number}. Choice {number}\n\n## Status\n\nAccepted\n\n"
            "## Context\n\nOrders are lost.\n\n## Decision\n\nUse a queue.\n"
        )
    for path, text in files.items():
        (folder / "bench" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "bench" / path).write_text(text)


def make_unused_id(decision):
    return f"{decision.id.partition('-')[0]}-888888"


def _with_id(applies=lambda decision: True, **others):
    return lambda decision: {"id": decision.id, **others} if applies(decision) else None


def _is_live(decision):
    return not decision.retired


def _is_in_use(decision):
    return decision.status in ("active", "stale")


def _first_link(decision):
    return {"id": decision.id, "target": decision.links[0].target} if decision.links else None


def _affected_path(decision):
    bases = (pattern.base for _, readings in read_affected_files(decision) for pattern in readings)
    return {"paths": [next(filter(None, bases), SOURCE_FILE)]}


# By operation: its arguments for a decision, or None where it does not apply.
FOR_A_DECISION = {
    **dict.fromkeys(("fpf_check", "phase", "next", "score", "reason", "requirements"), _with_id()),
    **dict.fromkeys(("history", "review", "lint", "governed"), _with_id()),
    "list": lambda decision: {"rests_on": decision.id},
    "search": lambda decision: {"query": " ".join(decision.title.split()[:4]) or decision.id},
    "decisions": _affected_path,
    "phase_advance": _with_id(_is_live, to="audit"),
    "new": lambda decision: {"kind": "evidence", "title": "Trial", "link": [f"informs:{decision.id}"]},
    "link": _with_id(target=_TARGET, relation="depends_on"),
    "unlink": _first_link,
    "rename": lambda decision: {"id": decision.id, "new_id": make_unused_id(decision)},
    "activate": _with_id(lambda decision: decision.status == "draft", force=True),
    "supersede": _with_id(_is_in_use, by=_TARGET),
    "deprecate": _with_id(_is_live, reason="Over"),
    "renew": _with_id(_is_in_use, reason="Still true", until=str(date.today() + timedelta(days=3650))),
    "add_evidence": _with_id(_is_live),
}
# By operation: the arguments of each of its rows.
FOR_THE_WORKSPACE = {
    **{name: {"": {}} for name in ("fpf_check_all", "fpf_rules", "next", "list", "forecast", "drift")},
    **{name: {"": {}} for name in ("lint", "lint_fix")},
    "lint_report": {"": {}, "gate": {"since": "HEAD", "gate": True}},
    "changes": {"": {"since": "HEAD"}},
    "report": {"": {"out": "bench/site"}},
    "import": {"": {"folder": "bench/adr"}},
    "verify": {kind: {"ids": [name], "record": True, **_JUNIT} for kind, name in _PACKS.items()},
    "record_failure": {"": {"id": _FAILING}},
    "reported_tests": {"": _JUNIT},
}


def list_calls(operation, decisions, count, rounds):
    """Yields each call's row, arguments and decision, for the first `count` decisions that it applies to."""
    name = operation.name
    dry_run = {"dry_run": True} if "dry_run" in operation.parameters.declared() else {}
    if name in FOR_A_DECISION:
        sample = FOR_A_DECISION[name]
        for decision in list(filter(sample, decisions))[:count]:
            yield f"`{name}`", sample(decision) | dry_run, decision
    for variant, arguments in FOR_THE_WORKSPACE.get(name, {}).items():
        for decision in decisions[:rounds]:
            yield f"`{name}` ({variant or 'workspace'})", arguments | dry_run, decision


def require_samples(operations):
    if missing := {it.name for it in operations} - FOR_A_DECISION.keys() - FOR_THE_WORKSPACE.keys():
        raise SystemExit(f"No sample arguments for {', '.join(sorted(missing))}. Add them to {__file__}.")
