"""Tells the diagnostics that the base already had from those that the branch added."""

import re
from collections import Counter
from collections.abc import Mapping

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.features.gate.compare.comparison import Comparison

_NAME = regex(r"[\w-]++")
_INCIDENTAL = regex(
    r"""
      (?P<quoted> (?<!\w) '.*?' (?!\w) )                    # quoted text, which is kept
    | (?<![\w./-]) -? \d+ (?: [.:-] \d+ )* (?![\w-])        # a number or date that is not part of a name
    | (?<=[a-z]) s \b                                       # a plural ending
    | \b with (?=in \s) | (?<=in \s) a (?=\s day)           # "within a day" counts days too
    """,
    re.VERBOSE,
)


class OldProblems:
    """The base's diagnostics. Each can match one diagnostic of the branch."""

    def __init__(self, comparison: Comparison, base_config: Config) -> None:
        self._base_config = base_config
        self._config = comparison.after.config
        self._earlier_of = comparison.sides.earlier_of
        self._renames = {old.id: new.id for new, old in self._earlier_of.items() if old.id != new.id}
        self._unused: Counter[object] = Counter()

    def add(self, file: File, problem: Problem) -> None:
        self._unused[_owner(file, {}), identify_problem(self._base_config, file, problem, self._renames)] += 1

    def match(self, file: File, problem: Problem) -> bool:
        """Uses up the old diagnostic that matches this one. Returns False if there is none left."""
        key = _owner(file, self._earlier_of), identify_problem(self._config, file, problem)
        self._unused[key] -= 1
        return self._unused[key] >= 0


def identify_problem(
    config: Config, file: File, problem: Problem, renames: Mapping[str, str] | None = None
) -> tuple[str, str]:
    """Returns a key, unique within a file, that survives moved lines, changed numbers and renames."""
    if not isinstance(file, Artifact):
        marked = file.text.value[problem.span.start : problem.span.start + 200].partition("\n")[0]
        return problem.code, _normalized(f"{marked} {problem.message}")
    # These messages change with the score, or with the names of other files.
    named = (*(rule.name for rule in config.rules), *(policy.name for policy in config.policies))
    if problem.code in (*named, "duplicate-id", "file-name"):
        return problem.code, ""
    message = problem.message
    if renames:
        message = _NAME.sub(lambda name: renames.get(name[0], name[0]), message)
    return problem.code, _normalized(message)


def _owner(file: File, earlier_of: Mapping[Artifact, Artifact]) -> Artifact | None:
    """Returns the artifact's earlier version, or None for other files, which are matched by their text."""
    return earlier_of.get(file, file) if isinstance(file, Artifact) else None


def _normalized(text: str) -> str:
    return _INCIDENTAL.sub(r"\g<quoted>", text)
