"""The checks that an evidence pack declares in its frontmatter."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple

from forgeplan_lsp.engine.code.patterns import Pattern
from forgeplan_lsp.engine.formatting import printable, quote
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.verification.key_claims import KeyClaim
from forgeplan_lsp.engine.verification.scalars import Scalar

CHECK_KEYS = {
    "test": "A test that must pass: its name, `classname::name`, its suite, or a pytest node id. "
    "`*` matches any text.",
    "file": "A path or glob pattern from the repository root. At least one file must match.",
    "contains": "Text that at least one of the files must contain. Any run of white space matches any other.",
    "lacks": "Text that none of the files may contain. Any run of white space matches any other.",
    "contains_pattern": "A regular expression that a line in at least one of the files must match.",
    "lacks_pattern": "A regular expression that no line in the files may match.",
    "every": "With `true`, each of the files must have the text or pattern, and not just one.",
    "key": "A value in each of the JSON, YAML or TOML files, such as `compilerOptions.strict` or `steps.0`. "
    "Write a list if a name has a dot.",
    "equals": "The value that `key` must have. `true`, `1` and `'1'` all differ.",
    "at_least": "The smallest number that `key` may have.",
    "at_most": "The largest number that `key` may have.",
    "absent": "With `true`, no file may have `key`, even with the value null.",
}
PATTERN_KEYS = ("contains_pattern", "lacks_pattern")
CONTENT_KEYS = ("contains", "lacks", *PATTERN_KEYS, "key")  # a check has at most one
COVERS = "covers"
ITEM_KEYS = {
    **CHECK_KEYS,
    COVERS: "The requirements that this check tests, such as `[FR-001, PRD-018 NFR-2]`.",
}


WrittenCheck = dict[str, Scalar | list[str]]


class Cover(NamedTuple):
    """One value of `covers`: an id, a range or a list of them."""

    text: str
    span: Span


class ClaimedChange(NamedTuple):
    """Forgeplan's provenance fields, as written in the body of a pack."""

    base_sha: str = ""
    result_sha: str = ""
    changed_paths: str = ""


@dataclass(frozen=True)
class Check:
    """One item of `checks`. Two checks are equal if they make the same claim, wherever they are written."""

    test: str = ""
    file: str = ""
    contains: str = ""
    lacks: str = ""
    contains_pattern: str = ""
    lacks_pattern: str = ""
    every: bool = False  # only with `contains` and `contains_pattern`. The others always apply to every file
    key: KeyClaim | None = None
    error: str = ""  # why the item is not a valid check. The fields above are then empty
    change: ClaimedChange | None = None  # only in the check that is made from the provenance fields
    span: Span = field(default=Span(0, 0), compare=False)  # of the whole item
    target_span: Span = field(default=Span(0, 0), compare=False)  # of the value of `test` or `file`
    covers: tuple[Cover, ...] = field(default=(), compare=False)

    @cached_property
    def pattern(self) -> Pattern:
        return Pattern(self.file)

    @property
    def written(self) -> WrittenCheck:
        """The keys and values, as in the frontmatter."""
        if self.change:
            return {key: value for key, value in self.change._asdict().items() if value}
        entries = {key: value for key in CHECK_KEYS if (value := getattr(self, key, None))}
        return entries | self.key.written if self.key else entries

    @property
    def forbids(self) -> bool:
        return bool(self.lacks or self.lacks_pattern)

    @property
    def applies_to_each_file(self) -> bool:
        return self.every or self.forbids or self.key is not None

    @property
    def sought(self) -> str:
        """What the check searches for, as words in a message. Empty if it does not search."""
        if pattern := self.contains_pattern or self.lacks_pattern:
            return f"a match for {quoted_text(pattern)}"
        text = self.contains or self.lacks
        return text and quoted_text(text)

    @property
    def label(self) -> str:
        """One line of plain text, such as `src/*.ts lacks 'pg'`."""
        if self.error:
            return "invalid check"
        if self.change:
            base, result = (
                printable(name[:12]) or "?" for name in (self.change.base_sha, self.change.result_sha)
            )
            return f"provenance {base}...{result}"
        if self.test:
            return f"test {printable(self.test)}"
        files = "every " * self.every + printable(self.file)
        if self.key:
            return f"{files} key {self.key.label} is {self.key.condition}"
        if self.sought:
            return f"{files} {'lacks' if self.forbids else 'contains'} {self.sought}"
        return f"{printable(self.file)} exists"


def only_say_files_exist(checks: Iterable[Check]) -> bool:
    """Such checks guard a pack, but show nothing about its claim. Also true if no check is valid."""
    return all(check.written.keys() <= {"file"} for check in checks)


def quoted_text(text: str) -> str:
    """Like `quote`, but with double quotes around code such as `from 'pg'`."""
    return f'"{quote(text)[1:-1]}"' if "'" in text and '"' not in text else quote(text)


class Declared(NamedTuple):
    checks: tuple[Check, ...] = ()
    key_span: Span | None = None  # of the key `checks`
    checked_at: date | None = None  # when a pass was last recorded
    checked_commit: str = ""

    @property
    def has_recorded_pass(self) -> bool:
        return self.checked_at is not None and not only_say_files_exist(self.checks)


NOTHING_DECLARED = Declared()
