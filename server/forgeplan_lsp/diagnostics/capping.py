"""A bound on one file's diagnostics: past a few hundred, they only hide each other and slow the editor."""

from forgeplan_lsp.diagnostics.family import Family
from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.severities import gravity
from forgeplan_lsp.engine.syntax.records import Code, File, Problem

_CODE = Code("too-many-problems", "information", "The file has more diagnostics than are shown")


def capped(problems: list[Problem]) -> list[Problem]:
    """The gravest, in their order, and a note of the rest."""
    most = limits.PROBLEMS_PER_FILE
    if len(problems) <= most:
        return problems
    places = sorted(range(len(problems)), key=lambda place: -gravity(problems[place].severity))
    message = f"Only this file's {most} gravest diagnostics are shown. Left out: {len(problems) - most}."
    note = Problem(_CODE.name, message, problems[places[most]].span, severity=_CODE.severity)
    return [*(problems[place] for place in sorted(places[:most])), note]


FAMILY = Family((_CODE,), File, lambda _context, _file: (), is_file_fault=False)
