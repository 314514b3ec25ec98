"""Files that cannot be read in full, and merge conflicts. The parsers define their own codes and fixes."""

import re
from collections.abc import Iterable

from forgeplan_lsp.engine import file_roles
from forgeplan_lsp.engine.diagnostic_family import Context, Family
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.rules import config
from forgeplan_lsp.engine.syntax import frontmatter
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import Code, File, Problem, once_per_file
from forgeplan_lsp.engine.syntax.text import Span

_CONFLICT = Code("merge-conflict", "error", "The file has merge conflict markers")
_MARKER_BYTES = (b"<" * 7, b"|" * 7, b">" * 7)
# Not `=======`, which also underlines a heading.
_MARKER = regex(r"^(?:<{7,}+|\|{7}(?= \w)|>{7,}+)(?:[ \t].*)?$", re.MULTILINE)
_CONFLICT_MESSAGE = "Unresolved merge conflict. Keep the correct version and delete the markers."


@once_per_file
def _find_conflicts(artifact: Artifact) -> list[Problem]:
    """Return one problem for each conflict in the body, including a partly resolved one."""
    raw = artifact.raw
    if not any(marker_bytes in raw for marker_bytes in _MARKER_BYTES):
        return []
    problems, is_inside = [], False
    for marker in _MARKER.finditer(artifact.text.value, artifact.body_start):
        if artifact.markdown.kind_at(marker.start()) == "fence":
            continue
        if not is_inside or marker[0].startswith("<"):
            problems.append(Problem(_CONFLICT.name, _CONFLICT_MESSAGE, Span(*marker.span())))
        is_inside = not marker[0].startswith(">")
    return problems


def _list_problems_of_other_file(_context: Context, file: File) -> Iterable[Problem]:
    # An error in a state file is shown on its artifact instead.
    if isinstance(file, Artifact) or file_roles.classify_file(file.path) == "state":
        return ()
    return file.problems


FILES = Family((*file_roles.CODES, *config.CODES), File, _list_problems_of_other_file, while_closed=True)
FRONTMATTER = Family(frontmatter.CODES, Artifact, lambda _, artifact: artifact.problems)
CONFLICTS = Family((_CONFLICT,), Artifact, lambda _, artifact: _find_conflicts(artifact), while_closed=True)
