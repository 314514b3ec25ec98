"""The paths that an evidence pack cites in backticks."""

from forgeplan_lsp.engine.code.patterns import Pattern
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact

_ONE_WORD = regex(r"[^\s`]{1,300}")
_MOST_PATHS = 200


def find_cited_paths(pack: Artifact) -> list[str]:
    """Returns each code span that could be a path from the repository root, without its line number.

    It leaves out files in .forgeplan, which are renamed with their titles.
    """
    spans = (pack.text.value[start:end] for start, end, kind, _ in pack.markdown.regions if kind == "code")
    patterns = (Pattern(word) for word in (span.strip("` ") for span in spans) if _ONE_WORD.fullmatch(word))
    paths = (pattern.path for pattern in patterns if pattern.path and pattern.is_literal)
    return list(dict.fromkeys(path for path in paths if ".forgeplan" not in path.split("/")))[:_MOST_PATHS]
