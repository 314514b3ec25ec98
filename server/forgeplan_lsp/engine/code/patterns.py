"""A path or glob pattern under Affected Files, relative to the repository root."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import cached_property

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.regex import regex

_PLACE_IN_FILE = regex(r"(?::L?[0-9][0-9L,:–-]*+|#L[0-9][0-9L-]*+|::[\w:()]++)$")
_MARKDOWN_ESCAPE = regex(r"\\(?=_)|(?<=[/*])\\(?=\*)")
_ONE_SEGMENT = regex(r"<[^<>/]++>")
_WILD = regex(r"[*{]")
_OUTSIDE = regex(r"\.\.(?:/|$)|~|[A-Za-z]:|\w++://")
_LITERAL_SIGNS = regex(r"[][?]")  # as in routes/[id]/page.ts


@dataclass(frozen=True)
class Pattern:
    written: str
    exceptions: tuple["Pattern", ...] = field(default=(), repr=False, hash=False)  # listed as not affected

    @cached_property
    def path(self) -> str | None:
        """The normalized path. None if it is outside the repository or exceeds a limit."""
        if self._is_too_long:
            return None
        text = _MARKDOWN_ESCAPE.sub("", _PLACE_IN_FILE.sub("", self.written)).replace("\\", "/")
        path = posixpath.normpath(_ONE_SEGMENT.sub("*", _with_trimmed_choices(text)).lstrip("/"))
        is_outside = _OUTSIDE.match(text) or _OUTSIDE.match(path)
        return None if is_outside or "\0" in path else path

    @property
    def _is_too_long(self) -> bool:
        stars = _ONE_SEGMENT.sub("*", self.written).count("*")
        return len(self.written) > limits.PATTERN_CHARS or stars > limits.PATTERN_STARS

    @property
    def is_past_limits(self) -> bool:
        return self._is_too_long if self.path is None else "{" in self.path and not self._expressions

    @cached_property
    def is_literal(self) -> bool:
        return not _WILD.search(self.path or "")

    @cached_property
    def base(self) -> str:
        """The file or folder that contains all matches. Empty for the repository root."""
        path = self.path or ""
        return path if self.is_literal else _WILD.split(path, maxsplit=1)[0].rpartition("/")[0]

    @property
    def specificity(self) -> tuple[int, bool, int]:
        """A sort key. A pattern with a greater value is likely to match fewer files."""
        path = (self.path or "").removesuffix("/**")
        plain_segments = sum(not _WILD.search(segment) for segment in path.split("/"))
        return plain_segments, "**" not in path, len(path.replace("*", ""))

    def matches(self, file: str) -> bool:
        return self._covers(file) and not any(other._covers(file) for other in self._narrower_exceptions)

    @cached_property
    def _narrower_exceptions(self) -> list["Pattern"]:
        """The exceptions that apply. A listed `src/a.py` stays affected even if `src/` is excluded."""
        return [
            other
            for other in self.exceptions
            if other.path != self.path and not other._covers(self.path or "")
        ]

    def _covers(self, file: str) -> bool:
        if self.path is None or (self.base and not f"{file}/".startswith(f"{self.base}/")):
            return False
        is_whole_base = self.is_literal or self.path == f"{self.base}/**"
        return is_whole_base or any(expression.match(file) for expression in self._expressions)

    @cached_property
    def _expressions(self) -> list[re.Pattern[str]]:
        from wcmatch import glob  # slow to import, and most patterns are plain paths
        from wcmatch._wcparse import PatternLimitException

        escaped = _LITERAL_SIGNS.sub(r"\\\g<0>", self.path or "")
        may_be_folder = "*" not in escaped.rpartition("/")[2] or self.written.endswith(("/", ">"))
        globs = [escaped, f"{escaped}/**"] if may_be_folder else [escaped]
        flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
        try:
            expressions, _ = glob.translate(globs, flags=flags, limit=limits.PATTERN_CHOICES)
        except PatternLimitException:
            return []
        return [re.compile(expression) for expression in expressions]


def _with_trimmed_choices(pattern: str) -> str:
    """Reads `{ts, tsx}` as `{ts,tsx}`. Braces without a comma are part of a name, and keep their spaces."""
    if "{" not in pattern:
        return pattern
    groups = [[""]]  # the pattern so far, then the choices in each open brace
    for sign in pattern:
        if sign == "{":
            groups.append([""])
        elif sign == "," and len(groups) > 1:
            groups[-1].append("")
        elif sign == "}" and len(groups) > 1:
            choices = groups.pop()
            inner = ",".join(map(str.strip, choices)) if len(choices) > 1 else choices[0]
            groups[-1][-1] += f"{{{inner}}}"
        else:
            groups[-1][-1] += sign
    return "{".join(map(",".join, groups))
