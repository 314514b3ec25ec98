"""Merge conflict markers in an artifact's body. Markers in the frontmatter make the file unreadable."""

import re

from forgeplan_lsp.engine.diagnostic_family import Family
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import Code, Problem, once_per_file
from forgeplan_lsp.engine.syntax.text import Span

_CODE = Code("merge-conflict", "error", "The file has merge conflict markers")
_MARKER_BYTES = (b"<" * 7, b"|" * 7, b">" * 7)
# Not `=======`, which also underlines a heading.
_MARKER = regex(r"^(?:<{7,}+|\|{7}(?= \w)|>{7,}+)(?:[ \t].*)?$", re.MULTILINE)
_MESSAGE = "Unresolved merge conflict. Keep the correct version and delete the markers."


@once_per_file
def _conflicts(artifact: Artifact) -> list[Problem]:
    """Return one problem for each conflict, including a partly resolved one."""
    raw = artifact.raw
    if not any(marker_bytes in raw for marker_bytes in _MARKER_BYTES):
        return []
    problems, is_inside = [], False
    for marker in _MARKER.finditer(artifact.text.value, artifact.body_start):
        if artifact.markdown.kind_at(marker.start()) == "fence":
            continue
        if not is_inside or marker[0].startswith("<"):
            problems.append(Problem(_CODE.name, _MESSAGE, Span(*marker.span())))
        is_inside = not marker[0].startswith(">")
    return problems


FAMILY = Family((_CODE,), Artifact, lambda _, artifact: _conflicts(artifact), while_closed=True)
