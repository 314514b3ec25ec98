"""All families of diagnostics. The editor, `lint`, silencing, SARIF and the docs test use this list."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from forgeplan_lsp.engine import limits, silencing
from forgeplan_lsp.engine.diagnostic_family import Context, Family, RuleReport
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.severities import severity_rank
from forgeplan_lsp.engine.syntax.change import Change, join_changes
from forgeplan_lsp.engine.syntax.records import Code, File, Fix, Problem
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.code import diagnostics as code_paths
from forgeplan_lsp.features.diagnostics import (
    config_binary,
    config_names,
    config_values,
    content,
    covers,
    evidence,
    gate_codes,
    identity,
    links,
    parsing,
    rules,
    spelling,
)
from forgeplan_lsp.features.importing import diagnostic as imported
from forgeplan_lsp.features.phase import diagnostics as state
from forgeplan_lsp.features.verify import diagnostics as failed_checks

FAMILIES: tuple[Family[Any], ...] = (
    silencing.FAMILY,
    parsing.FILES,
    parsing.FRONTMATTER,
    parsing.CONFLICTS,
    spelling.KEY_FAMILY,
    spelling.FIELD_FAMILY,
    identity.DUPLICATES,
    rules.POLICIES,
    links.FAMILY,
    state.FAMILY,
    state.ORPHANS,
    evidence.FAMILY,
    covers.FAMILY,
    failed_checks.FAMILY,
    identity.HINTS,
    content.FAMILY,
    code_paths.LIMITS,
    code_paths.FAMILY,
    imported.FAMILY,
    rules.NO_VERDICT,
    config_values.FAMILY,
    config_names.KEYS,
    config_names.PLACEHOLDERS,
    config_binary.FAMILY,
    rules.EFFECTS,
)
_TOO_MANY = Code("too-many-problems", "information", "The file has more diagnostics than are shown")
_DETECTED_CODES = [code for family in FAMILIES for code in family.codes]
CODES = {code.name: code for code in (*_DETECTED_CODES, *gate_codes.CODES, _TOO_MANY)}
_FAMILY_OF = {code.name: family for family in FAMILIES for code in family.codes}
WHILE_CLOSED = [family for family in FAMILIES if family.while_closed]
_FILE_PROBLEM_FAMILIES = [family for family in FAMILIES if family.is_file_problem]
_SAFELY_FIXED = [family for family in FAMILIES if any(code.has_safe_fix for code in family.codes)]


def find_file_problems(workspace: Workspace, file: File) -> list[Problem]:
    return detect_problems(_FILE_PROBLEM_FAMILIES, workspace, file)


def grade_problems(workspace: Workspace, file: File, problems: list[Problem]) -> list[Problem]:
    """Give each problem its configured severity, and remove the silenced ones."""
    return silencing.apply_levels(workspace, file, problems, CODES)


def cap_problems(problems: list[Problem]) -> list[Problem]:
    """Return the most severe problems in their original order, plus a note that counts the rest."""
    limit = limits.PROBLEMS_PER_FILE
    if len(problems) <= limit:
        return problems
    by_severity = sorted(range(len(problems)), key=lambda index: -severity_rank(problems[index].severity))
    message = f"Only the {limit} most severe of this file's {len(problems)} diagnostics are shown."
    note = Problem(_TOO_MANY.name, message, problems[by_severity[limit]].span, severity=_TOO_MANY.severity)
    return [*(problems[index] for index in sorted(by_severity[:limit])), note]


def list_fixes(workspace: Workspace, file: File, problem: Problem) -> list[Fix]:
    family = _FAMILY_OF.get(problem.code)
    if family and family.costly_fixes and isinstance(file, family.applies_to):
        with suppress(Refusal):  # the file's layout cannot be edited automatically
            return [*problem.fixes, *family.costly_fixes(workspace, file, problem)]
    return list(problem.fixes)


def list_safe_fixes(problems: list[Problem]) -> list[Fix]:
    """Return the safe fixes without duplicates. One fix can resolve several problems."""
    return list(dict.fromkeys(fix for problem in problems for fix in problem.fixes if fix.safe))


def join_safe_fixes(problems: list[Problem]) -> Change:
    return join_changes(fix.change for fix in list_safe_fixes(problems))


def plan_safe_fixes(workspace: Workspace, file: File) -> Change:
    """Return the change that `lint --fix` makes to a file, even one that cannot be read as an artifact."""
    return join_safe_fixes(detect_problems([*WHILE_CLOSED, *_SAFELY_FIXED], workspace, file))


def detect_problems(
    families: Iterable[Family[Any]], workspace: Workspace, file: File, report: RuleReport | None = None
) -> list[Problem]:
    context = Context(workspace, CODES, report)
    problems: list[Problem] = []
    for family in families:
        if isinstance(file, family.applies_to):
            problems += family.detect(context, file)
    return grade_problems(workspace, file, problems)
