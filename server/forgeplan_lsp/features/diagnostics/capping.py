"""Limits the number of diagnostics for one file. Too many are hard to read and slow down the editor."""

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.diagnostic_family import Family
from forgeplan_lsp.engine.severities import severity_rank
from forgeplan_lsp.engine.syntax.records import Code, File, Problem

_CODE = Code("too-many-problems", "information", "The file has more diagnostics than are shown")


def cap_problems(problems: list[Problem]) -> list[Problem]:
    """Return the most severe problems in their original order, plus a note that counts the rest."""
    limit = limits.PROBLEMS_PER_FILE
    if len(problems) <= limit:
        return problems
    by_severity = sorted(range(len(problems)), key=lambda index: -severity_rank(problems[index].severity))
    message = f"Only the {limit} most severe of this file's {len(problems)} diagnostics are shown."
    note = Problem(_CODE.name, message, problems[by_severity[limit]].span, severity=_CODE.severity)
    return [*(problems[index] for index in sorted(by_severity[:limit])), note]


FAMILY = Family((_CODE,), File, lambda _context, _file: (), is_file_problem=False)
