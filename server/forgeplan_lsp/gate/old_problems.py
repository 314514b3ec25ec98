"""Tells a diagnostic that the base already had from one that the branch added."""

import re
from collections import Counter
from collections.abc import Mapping

from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.gate.comparison import Comparison

_NAME = re.compile(r"[\w-]++")
_INCIDENTAL = re.compile(
    r"""
      (?P<quoted> (?<!\w) '.*?' (?!\w) )                    # the author's words, which stay
    | (?<![\w./-]) -? \d+ (?: [.:-] \d+ )* (?![\w-])        # a number or date that is no part of a name
    | (?<=[a-z]) s \b                                       # a plural ending
    | \b with (?=in \s) | (?<=in \s) a (?=\s day)           # "within a day" counts days too
    """,
    re.VERBOSE,
)


class OldProblems:
    """The base's diagnostics, each of which excuses one of today's."""

    def __init__(self, comparison: Comparison, base_config: Config) -> None:
        self._base_config = base_config
        self._config = comparison.after.config
        self._earlier_of = comparison.sides.earlier_of
        self._renames = {old.id: new.id for new, old in self._earlier_of.items() if old.id != new.id}
        self._unused: Counter[object] = Counter()

    def add(self, file: File, problem: Problem) -> None:
        self._unused[_holder(file, {}), identity(self._base_config, file, problem, self._renames)] += 1

    def excuse(self, file: File, problem: Problem) -> bool:
        """Uses up the old diagnostic that this one repeats. False if none is left."""
        key = _holder(file, self._earlier_of), identity(self._config, file, problem)
        self._unused[key] -= 1
        return self._unused[key] >= 0


def identity(
    config: Config, file: File, problem: Problem, renames: Mapping[str, str] | None = None
) -> tuple[str, str]:
    """Within its file: what stays the same when lines shift, a count changes or an artifact is renamed."""
    if not isinstance(file, Artifact):
        marked = file.text.value[problem.span.start : problem.span.start + 200].partition("\n")[0]
        return problem.code, _gist(f"{marked} {problem.message}")
    # The wording of these moves with the score, or with the names of other files.
    named = (*(it.name for it in config.rules), *(it.name for it in config.policies))
    if problem.code in (*named, "duplicate-id", "file-name"):
        return problem.code, ""
    message = problem.message
    if renames:
        message = _NAME.sub(lambda name: renames.get(name[0], name[0]), message)
    return problem.code, _gist(message)


def _holder(file: File, earlier_of: Mapping[Artifact, Artifact]) -> Artifact | None:
    """None for any file that is no artifact, whose faults are known by their text wherever it moves."""
    return earlier_of.get(file, file) if isinstance(file, Artifact) else None


def _gist(text: str) -> str:
    return _INCIDENTAL.sub(r"\g<quoted>", text)
