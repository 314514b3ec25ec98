"""Fills an agent's answer with the most specific decisions that fit, and says what was left out."""

import json
from collections import Counter

from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.code.decisions import Decision, rank
from forgeplan_lsp.features.code.rows import DecisionRow, DecisionsByFile, FileDecisions, build_decision_row

_ROOM_FOR_ADVICE = 700
_NAMED_IDS = 30

Pending = list[tuple[FileDecisions, Decision]]


def fill_within(
    budget: int, workspace: Workspace, result: DecisionsByFile, found: list[list[Decision]]
) -> None:
    """`found` has the decisions of each file in `result`. Only those that get a row are read."""
    omitted = Counter(decisions=0, checks=_cut_checks(result["files"], budget // 5))
    kept = _count_fitting(result["files"], budget // 2) or 1
    omitted["files"] = len(result["files"][kept:])
    del result["files"][kept:]
    pending = [
        (file, it) for file, decisions in zip(result["files"], found, strict=False) for it in decisions
    ]
    pending.sort(key=lambda pair: rank(pair[1]), reverse=True)
    room = budget - _measure(result)
    if not _add_all(workspace, pending, room):
        left = _add_most_specific(workspace, pending, room - _ROOM_FOR_ADVICE)
        omitted["decisions"] = len(left)
        rows = [row for file in result["files"] for row in file["decisions"]]
        omitted["invariants"] = sum(row.get("omitted_invariants", 0) for row in rows)
        partial = [row["id"] for row in rows if "omitted_invariants" in row]
        if ids := list(dict.fromkeys([*partial, *(decision.artifact.id for _, decision in left)])):
            result["omitted_ids"] = ids[:_NAMED_IDS]
    if omitted.total():
        result["omitted"] = dict(omitted)
        result["_next_action"] = _advise(omitted)


def _measure(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False)) + len(", ")


def _count_fitting(values: list[FileDecisions] | list[str], room: int) -> int:
    for count, value in enumerate(values):
        room -= _measure(value)
        if room < 0:
            return count
    return len(values)


def _cut_checks(files: list[FileDecisions], room: int) -> int:
    """Keeps each file's first check, then each one's second, and so on. Returns how many were cut."""
    turns = [(turn, file, check) for file in files for turn, check in enumerate(file.get("checks", []))]
    cut = 0
    for _, file, check in sorted(turns, key=lambda entry: entry[0]):
        room -= _measure(check)
        if room < 0:
            file["checks"].pop()
            cut += 1
    return cut


def _add_all(workspace: Workspace, pending: Pending, room: int) -> bool:
    """Adds every row in full, or none."""
    rows = []
    for file, decision in pending:
        row = build_decision_row(workspace, decision, quotes=True)
        room -= _measure(row)
        if room < 0:
            return False
        rows.append((file, row))
    for file, row in rows:
        file["decisions"].append(row)
    return True


def _add_most_specific(workspace: Workspace, pending: Pending, room: int) -> Pending:
    """Quotes each decision once. Returns those that did not fit."""
    quoted_under: dict[str, str] = {}
    for count, (file, decision) in enumerate(pending):
        first_path = quoted_under.get(decision.artifact.path)
        row = build_decision_row(workspace, decision, quotes=first_path is None)
        if first_path is not None:
            row["quoted_under"] = first_path
        is_whole = _measure(row) <= room
        if not is_whole:
            _cut_invariants(row, room)
        if _measure(row) > room:
            return pending[count:]
        file["decisions"].append(row)
        if not is_whole:
            return pending[count + 1 :]
        quoted_under.setdefault(decision.artifact.path, file["path"])
        room -= _measure(row)
    return []


def _cut_invariants(row: DecisionRow, room: int) -> None:
    """Keeps whole invariants only. Their notes stay, since a note can state an exception."""
    if invariants := row.get("invariants"):
        row["invariants"], row["omitted_invariants"] = [], len(invariants)
        kept = _count_fitting(invariants, room - _measure(row))
        row["invariants"], row["omitted_invariants"] = invariants[:kept], len(invariants) - kept


def _advise(omitted: Counter[str]) -> str:
    steps = []
    if omitted["decisions"] or omitted["invariants"]:
        steps.append(
            "More rules may apply. Before you edit, call again with `only` set to omitted_ids. "
            "If one decision is still cut, read its file. `forgeplan-lsp decisions PATH` cuts nothing."
        )
    if omitted["files"]:
        steps.append(f"Call again for the last {omitted['files']} paths.")
    if omitted["checks"]:
        steps.append("For more checks, pass one path, or `only` with a decision's id.")
    return " ".join(steps)
