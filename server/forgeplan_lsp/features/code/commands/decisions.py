"""The command decisions: the artifacts that govern source files."""

import os
from collections.abc import Collection

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.code.affected import find_past_limits
from forgeplan_lsp.engine.code.patterns import Pattern
from forgeplan_lsp.engine.formatting import clip, listing, plural, quote
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.engine.vocabulary import RETIRED
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.new.drafts import find_subjects
from forgeplan_lsp.features.code.budget import fill_within
from forgeplan_lsp.features.code.decisions import Decision, Decisions
from forgeplan_lsp.features.code.rows import (
    CheckRow,
    DecisionRow,
    DecisionsByFile,
    build_check_row,
    build_decision_row,
    build_file_row,
)
from forgeplan_lsp.features.verify.file_checks import covers
from forgeplan_lsp.operations.formatter import format_rating, then_warnings
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import Parameters, find, parameter, require_rules
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.code_changes import list_changed_since
from forgeplan_lsp.store.git.repository import repository_around

_AGENT_CHARS = 6_000
_AGENT_CHARS_FOR_NAMED = 24_000


class DecisionsParameters(Parameters):
    paths: list[str] = parameter(
        "Source files. They need not exist. In MCP, relative to the repository.",
        metavar="PATH",
        positional=True,
        read=os.path.abspath,
        allows_empty=False,
    )


class EditorDecisionsParameters(DecisionsParameters):
    text: str | None = parameter("The unsaved text of the first file.", default=None)
    quotes: bool = parameter("Include each decision's statement and invariants.", default=True)


class AgentDecisionsParameters(DecisionsParameters):
    only: list[str] = parameter("Only these decisions, with room for a longer answer.", default=[])


def find_touched_decisions(snapshot: Snapshot, base: str | None) -> dict[Artifact, list[str]]:
    """Returns the current decisions that govern files changed since `base`, with those files.

    Decisions that list a file come before those that the file only cites.
    """
    with repository_around(snapshot.root) as repository:
        changed = list_changed_since(repository, base)
    decisions, own = Decisions(snapshot.workspace), f"{snapshot.sources.path_of(snapshot.root)}/"
    code = (path for path in changed if not path.startswith(own))
    found = [
        (decision, path) for path in code for decision in decisions.of(path, snapshot.sources.text(path))
    ]
    touched: dict[Artifact, list[str]] = {}
    for decision, path in sorted(found, key=lambda pair: pair[0].pattern is None):
        if not decision.artifact.retired:
            touched.setdefault(decision.artifact, []).append(path)
    return touched


def _decisions(
    snapshot: Snapshot, params: DecisionsParameters, unsaved: str | None = None, *, quotes: bool = True
) -> DecisionsByFile:
    result, found = _search(snapshot, params.paths, unsaved)
    for file, decisions in zip(result["files"], found, strict=True):
        file["decisions"] = [build_decision_row(snapshot.workspace, it, quotes=quotes) for it in decisions]
    return result


def _decisions_for_agent(snapshot: Snapshot, params: AgentDecisionsParameters) -> DecisionsByFile:
    only = {find(snapshot.workspace, name) for name in params.only}
    result, found = _search(snapshot, params.paths, only=only)
    fill_within(_AGENT_CHARS_FOR_NAMED if only else _AGENT_CHARS, snapshot.workspace, result, found)
    return result


def _search(
    snapshot: Snapshot, paths: list[str], unsaved: str | None = None, only: Collection[Artifact] = ()
) -> tuple[DecisionsByFile, list[list[Decision]]]:
    """Returns the result without the rows of decisions, and the decisions of each file."""
    workspace, sources = snapshot.workspace, snapshot.sources
    require_rules(workspace)
    index = Decisions(workspace)
    packs = workspace.packs_with_checks()
    if only:
        packs = [pack for pack in packs if any(it in only for it in find_subjects(workspace, pack))]
    result: DecisionsByFile = {"workspace": snapshot.root.as_uri(), "files": []}
    found = []
    for written in paths:
        path = None if "\0" in written else sources.path_of(sources.top / written)
        if path is None:
            raise Refusal(f"{quote(written)} is outside the repository.", f"Pass a path under {sources.top}.")
        is_unsaved = unsaved is not None and written == paths[0] and len(unsaved) <= limits.FILE_BYTES
        text = Text(unsaved or "") if is_unsaved else sources.text(path)
        checks = [(pack, check) for pack in packs for check in pack.checks if _is_about(check, path)]
        checked = [it for pack, check in checks for it in _list_checked(workspace, pack, check, path)]
        decisions = [it for it in index.of(path, text, checked) if not only or it.artifact in only]
        check_rows = [build_check_row(workspace, pack, check) for pack, check in checks]
        result["files"].append(build_file_row(path, decisions, check_rows))
        found.append(decisions)
    if cut_short := [
        artifact.id
        for artifact in workspace.artifacts()
        if find_past_limits(artifact) and not artifact.retired
    ]:
        result["warnings"] = [
            f"Decisions may be missing: Affected Files is past a limit in {listing(cut_short)}. Run `lint`."
        ]
    return result, found


def _list_checked(workspace: Workspace, pack: Artifact, check: Check, path: str) -> list[Decision]:
    line, pattern = pack.text.line_of(check.span.start) + 1, check.pattern if check.file else Pattern(path)
    return [Decision(subject, line, pattern, pack) for subject in find_subjects(workspace, pack)]


def _is_about(check: Check, path: str) -> bool:
    """A test check is about a file only if its pattern starts with that file's path."""
    if check.file:
        return covers(check.pattern, path)
    return check.test.partition("::")[0].replace("\\", "/").removeprefix("./") == path


def print_decisions(out: Terminal, result: DecisionsByFile) -> None:
    quoted: set[str] = set()
    for number, file in enumerate(result["files"]):
        if number:
            out.line()
        checks = file.get("checks", [])
        counts = plural(file["count"], "decision") + (f", {plural(len(checks), 'check')}" if checks else "")
        out.line(Styled(file["path"], "bold"), f": {counts}")
        out.table([_format_decision(row) for row in file["decisions"]], clip_last=True)
        out.table([_format_check(row) for row in checks])
        for row in file["decisions"]:
            if row["status"] not in RETIRED and row["path"] not in quoted:
                quoted.add(row["path"])
                _print_quotes(out, row)


def _print_quotes(out: Terminal, row: DecisionRow) -> None:
    statement = row.get("statement")
    texts = [("", statement)] if statement else []
    texts += [("- ", invariant) for invariant in row.get("invariants", [])]
    texts += [("Note: ", note) for note in row.get("invariant_notes", [])]
    if texts:
        out.line()
        out.line("  ", Styled(f"{row['id']} {row['title']}", "bold"))
    for mark, text in texts:
        for number, line in enumerate(text.split("\n")):
            out.line("    ", " " * len(mark) if number else mark, line)


def _format_check(row: CheckRow) -> list[Part]:
    role = (
        f"{row['verdict'] or 'evidence for'} {listing(row['evidence_for'], 3)}" if row["evidence_for"] else ""
    )
    return [clip(row["id"], 24), Styled(role, "dim"), f"check: {row['label']}"]


def _describe_via(row: DecisionRow) -> str:
    if "pack" in row:
        return f"{clip(row['pack'], 24)} checks {row['pattern']}"
    return f"lists {row['pattern']}" if row["pattern"] else f"cited on line {row['line']}"


def _format_decision(row: DecisionRow) -> list[Part]:
    how = Styled(_describe_via(row), "dim")
    if row["status"] not in RETIRED:
        return [clip(row["id"], 24), *format_rating(row), how, row["title"]]
    successor = f"See {row['successor']}. " if row["successor"] else ""
    return [clip(row["id"], 24), Styled(row["status"], "dim"), "", how, successor + row["title"]]


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="decisions",
        summary="show the decisions that govern source files",
        parameters=DecisionsParameters,
        result=DecisionsByFile,
        output=then_warnings(print_decisions),
        run=_decisions,
        offered_by=("cli",),
    ),
    Read(
        name="decisions",
        summary="show the most specific decisions that govern source files",
        guidance="Get the decisions, invariants and checks for files. Paths start at the repository root.",
        parameters=AgentDecisionsParameters,
        result=DecisionsByFile,
        run=_decisions_for_agent,
        offered_by=("mcp",),
    ),
    Read(
        name="decisions",
        summary="show the decisions that govern source files, including unsaved citations",
        parameters=EditorDecisionsParameters,
        result=DecisionsByFile,
        run=lambda snapshot, params: _decisions(snapshot, params, params.text, quotes=params.quotes),
        offered_by=("editor",),
    ),
)
