"""Lint results as SARIF 2.1.0."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from hashlib import sha256
from os import fsencode
from urllib.parse import quote

from forgeplan_lsp import __version__
from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.rules.wording import describe_condition
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.features.diagnostics.registry import CODES
from forgeplan_lsp.features.gate.compare.old_problems import identify_problem
from forgeplan_lsp.features.gate.entries import Entry
from forgeplan_lsp.features.lint.formats.line_hashes import LineHashes
from forgeplan_lsp.features.lint.result import LintResult
from forgeplan_lsp.operations.parameters import Json
from forgeplan_lsp.operations.terminal import note, print_json

MOST_RESULTS = 25_000  # GitHub rejects a run with more


def write(result: LintResult) -> None:
    entries = result.most_severe_first(result.findings() + result.problems())
    kept, left_out = entries[:MOST_RESULTS], entries[MOST_RESULTS:]
    config = result.workspace.config
    rules = [_rule(config, code) for code in sorted({entry.problem.code for entry in kept})]
    run: Json = {
        "tool": {"driver": {"name": "forgeplan-lsp", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(result, entry) | {"partialFingerprints": fingerprints}
            for entry, fingerprints in zip(kept, _fingerprints(config, kept), strict=True)
        ],
    }
    if left_out:
        warning = _omission(left_out)
        note(f"warning: {warning}")
        notification = {"level": "warning", "message": {"text": warning}}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [notification]}]
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    print_json({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _omission(left_out: list[Entry]) -> str:
    levels = Counter(map(_level, left_out))
    return (
        f"Only the most severe {MOST_RESULTS:,} of {MOST_RESULTS + len(left_out):,} results are included, "
        f"which is GitHub's limit. Left out: {', '.join(plural(n, level) for level, n in levels.items())}. "
        "Use --select, --ignore or --min-severity to choose what to keep."
    )


def _fingerprints(config: Config, entries: list[Entry]) -> Iterator[Json]:
    occurrences: Counter[object] = Counter()
    line_hashes = _line_hashes(entries)
    for entry in entries:
        owner = entry.file.handle if isinstance(entry.file, Artifact) else entry.file.path
        key = owner, *_identity(config, entry)
        occurrences[key] += 1
        yield {
            "primaryLocationLineHash": line_hashes[entry.file, entry.problem.span.start],
            "forgeplan/v1": sha256(json.dumps([*key, occurrences[key]]).encode()).hexdigest()[:32],
        }


def _line_hashes(entries: list[Entry]) -> dict[tuple[File, int], str]:
    """Returns line hashes by file and offset. Files are hashed one at a time to save memory."""
    offsets: defaultdict[File, set[int]] = defaultdict(set)
    for entry in entries:
        offsets[entry.file].add(entry.problem.span.start)
    found: dict[tuple[File, int], str] = {}
    for file, starts in offsets.items():
        hashes = LineHashes(file.text)
        found |= {(file, start): hashes.of(file.text.line_of(start)) for start in starts}
    return found


def _level(entry: Entry) -> str:
    return str(entry.problem.severity) if entry.problem.severity in ("error", "warning") else "note"


def _identity(config: Config, entry: Entry) -> tuple[str, str]:
    if entry.finding and entry.finding.score_change:  # its message changes with the score
        return entry.problem.code, ""
    return identify_problem(config, entry.file, entry.problem)


def _result(result: LintResult, entry: Entry) -> Json:
    file, problem, _ = entry
    place, end = result.place(file, problem.span), min(problem.span.end, len(file.text.value))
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
        "level": _level(entry),
        # In a SARIF message, [text](target) is a link.
        "message": {"text": text.replace("[", "\\[").replace("]", "\\]") if "](" in text else text},
        "locations": [{"physicalLocation": location}],
    }


def _rule(config: Config, code: str) -> Json:
    silencing = f"To change its severity, set `{code}` under fpf.diagnostics in .forgeplan/config.yaml."
    short = full = CODES[code].reason if code in CODES else "A policy is violated"
    advice = "Each result's message explains the cause and the fix."
    if code in CODES and CODES[code].has_safe_fix:
        advice += " `forgeplan-lsp lint --fix` fixes it."
    for rule in config.rules:
        if rule.name == code:
            short = f"The verdict {rule.action}"
            full = f"{short}, given when {describe_condition(rule.condition)}"
            advice = "`forgeplan-lsp next ID` lists the steps that would raise the artifact."
    for policy in config.policies:
        if policy.name == code:
            full = f"{short} when {describe_condition(policy.condition)}"
    return {
        "id": code,
        "shortDescription": {"text": f"{short}."},
        "fullDescription": {"text": f"{full}."},
        "help": {"text": f"{advice} {silencing}"},
    }
