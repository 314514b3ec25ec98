"""The checks that an evidence pack declares in its frontmatter."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple

from forgeplan_lsp.engine.code.patterns import Pattern
from forgeplan_lsp.engine.formatting import printable, quote
from forgeplan_lsp.engine.syntax.text import Span

CHECK_KEYS = {
    "test": "A test that must pass: its name, `classname::name`, its suite, or a pytest node id. "
    "`*` matches any text.",
    "file": "A path or glob pattern from the repository root. At least one file must match.",
    "contains": "Text that at least one of the files must contain. Any run of white space matches any other.",
    "lacks": "Text that none of the files may contain. Any run of white space matches any other.",
}
COVERS = "covers"
ITEM_KEYS = {
    **CHECK_KEYS,
    COVERS: "The requirements that this check tests, such as `[FR-001, PRD-018 NFR-2]`.",
}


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
    error: str = ""  # why the item is not a valid check. The fields above are then empty
    change: ClaimedChange | None = None  # only in the check that is made from the provenance fields
    span: Span = field(default=Span(0, 0), compare=False)  # of the whole item
    target_span: Span = field(default=Span(0, 0), compare=False)  # of the value of `test` or `file`
    covers: tuple[Cover, ...] = field(default=(), compare=False)

    @cached_property
    def pattern(self) -> Pattern:
        return Pattern(self.file)

    @property
    def written(self) -> dict[str, str]:
        """The keys and values, as in the frontmatter."""
        if self.change:
            return {key: value for key, value in self.change._asdict().items() if value}
        return {key: getattr(self, key) for key in CHECK_KEYS if getattr(self, key)}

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
        if self.contains:
            return f"{printable(self.file)} contains {quoted_text(self.contains)}"
        if self.lacks:
            return f"{printable(self.file)} lacks {quoted_text(self.lacks)}"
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
