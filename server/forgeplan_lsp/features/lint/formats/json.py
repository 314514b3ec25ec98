"""Lint results as JSON."""

from forgeplan_lsp.features.gate.command import cause_json, ratings_json
from forgeplan_lsp.features.gate.entries import Entry
from forgeplan_lsp.features.lint.result import LintResult, problem_json
from forgeplan_lsp.features.verify.results import Verified
from forgeplan_lsp.operations.parameters import Json
from forgeplan_lsp.operations.terminal import print_json


def write(result: LintResult) -> None:
    print_json([_entry_json(result, entry) for entry in result.problems() + result.findings()])


def _entry_json(result: LintResult, entry: Entry) -> Json:
    described: Json = {**problem_json(entry, result.prefix)}
    finding = entry.finding
    if finding is None:
        return described
    if finding.score_change:
        before, after = ratings_json(finding)
        described |= {"id": finding.score_change.artifact.id, "before": before, "after": after}
    return described | {
        "causes": [str(difference) for difference in finding.causes],
        "edits": [cause_json(difference) for difference in finding.causes],
        "accepted": finding.waiver.reason if finding.waiver else None,
        "rests_on": [_pack_json(verified) for verified in finding.rests_on],
    }


def _pack_json(verified: Verified) -> Json:
    checks = [
        {"check": it.check.written, "result": it.result, "matched": it.matched, "skipped": it.skipped}
        for it in verified.checks
    ]
    return {"id": verified.pack.id, "path": verified.pack.path, "checks": checks}
