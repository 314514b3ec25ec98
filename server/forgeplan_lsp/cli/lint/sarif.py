"""Lint results as SARIF 2.1.0."""

import json
from collections import Counter
from hashlib import sha256
from os import fsencode
from urllib.parse import quote

from forgeplan_lsp import __version__
from forgeplan_lsp.cli.lint.report import Report
from forgeplan_lsp.diagnostics.registry import CODES
from forgeplan_lsp.engine.rules.conditions import as_json, as_words
from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.operations.lint import Entry
from forgeplan_lsp.operations.parameters import Json
from forgeplan_lsp.review.old_problems import identity


def write(report: Report) -> None:
    entries, results = report.problems() + report.findings(), []
    occurrences: Counter[object] = Counter()
    for entry in entries:
        holder = entry.file.handle if isinstance(entry.file, Artifact) else entry.file.path
        key = holder, *_identity(report.workspace.config, entry)
        occurrences[key] += 1
        fingerprint = sha256(json.dumps([*key, occurrences[key]]).encode()).hexdigest()[:32]
        results.append(_result(report, entry) | {"partialFingerprints": {"forgeplan/v1": fingerprint}})
    rules = [_rule(report.workspace.config, code) for code in sorted({it.problem.code for it in entries})]
    run = {
        "tool": {"driver": {"name": "forgeplan-lsp", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    print(json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2))


def _identity(config: Config, entry: Entry) -> tuple[str, str]:
    if entry.finding and entry.finding.shift:  # its wording moves with the score
        return entry.problem.code, ""
    return identity(config, entry.file, entry.problem)


def _result(report: Report, entry: Entry) -> Json:
    file, problem, _ = entry
    place, end = report.place(file, problem.span), min(problem.span.end, len(file.text.value))
    region = {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": file.text.line_of(end) + 1,
        "endColumn": end - file.text.line_span(end).start + 1,
    }
    location = {"artifactLocation": {"uri": quote(fsencode(place.file))}, "region": region}
    text = problem.message
    return {
        "ruleId": problem.code,
        "level": problem.severity if problem.severity in ("error", "warning") else "note",
        # In a SARIF message, [text](target) is a link.
        "message": {"text": text.replace("[", "\\[").replace("]", "\\]") if "](" in text else text},
        "locations": [{"physicalLocation": location}],
    }


def _rule(config: Config, code: str) -> Json:
    silencing = f"To change its severity, set `{code}` under fpf.diagnostics in .forgeplan/config.yaml."
    short = full = CODES[code].reason if code in CODES else "A policy of the team is broken"
    cure = "Each result's message names the cause and the cure."
    if code in CODES and CODES[code].has_safe_fix:
        cure += " `forgeplan-lsp lint --fix` mends it."
    for rule in config.rules:
        if rule.name == code:
            short = f"The verdict {rule.action}"
            full = f"{short}, given when {as_words(as_json(rule.condition))}"
            cure = "`forgeplan-lsp next ID` gives the steps that would lift the artifact."
    for policy in config.policies:
        if policy.name == code:
            full = f"{short} when {as_words(as_json(policy.condition))}"
    return {
        "id": code,
        "shortDescription": {"text": f"{short}."},
        "fullDescription": {"text": f"{full}."},
        "help": {"text": f"{cure} {silencing}"},
    }
