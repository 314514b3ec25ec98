"""Evaluates the file checks that a save may have changed, and finds where each failed one points."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.features.verify.check_states import CheckStates
from forgeplan_lsp.features.verify.diagnostics import SourceLine
from forgeplan_lsp.features.verify.file_checks import (
    SourceFiles,
    UnreadableError,
    covers,
    evaluate_file_check,
)
from forgeplan_lsp.features.verify.loading.working_tree import open_working_tree
from forgeplan_lsp.features.verify.results import CheckResult
from forgeplan_lsp.store.disk.project import Project


def evaluate_due_checks(
    project: Project, packs: list[Artifact], earlier: CheckStates, saved: Iterable[Path] | None
) -> CheckStates:
    """Evaluates the checks that are new or that cover a saved file. With None, evaluates all of them."""
    paths = list(filter(None, map(project.sources.path_of, saved or ())))

    def is_due(check: Check) -> bool:
        is_new = saved is None or check not in earlier.results
        return is_new or any(covers(check.pattern, path) for path in paths)

    checks = {check for pack in packs for check in pack.checks if check.file}
    due = set(filter(is_due, checks))
    results = {check: earlier.results[check] for check in checks - due}
    places = {check: earlier.places[check] for check in results if check in earlier.places}
    files = open_working_tree(project.sources, packs if due else ())
    for check in due:
        result = evaluate_file_check(check, files)
        if result.result == "fail" and not result.file and check in earlier.results:
            # No file of several has the text. The one that had it is the place to look.
            result = result._replace(file=earlier.results[check].file)
        results[check] = result
        if result.result == "fail" and (place := _find_place(project, files, result)):
            places[check] = place
    return CheckStates(results, places)


def _find_place(project: Project, files: SourceFiles, result: CheckResult) -> SourceLine | None:
    if not (result.file and files.exists(result.file)):
        return None
    try:
        content = files.read(result.file)
    except UnreadableError:
        return None
    path = Path(os.path.relpath(project.sources.top / result.file, project.root)).as_posix()
    missing = result.check.contains
    line = result.line or (_find_similar_line(File(path, content, ()), missing) if missing else None)
    return SourceLine(path, content, line)


def _find_similar_line(file: File, text: str) -> int | None:
    lines = [line.strip() for line in file.text.value.split("\n")]
    similar = get_close_matches(text.strip().partition("\n")[0], lines, n=1)
    return lines.index(similar[0]) + 1 if similar else None
