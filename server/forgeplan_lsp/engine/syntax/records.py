"""The records that all workspace files share: File, Problem and Fix."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import Any, NamedTuple, TypeVar

from forgeplan_lsp.engine.severities import Severity
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.text import Span, Text

FILE_START = Span(0, 0)


class Code(NamedTuple):
    """A diagnostic code. `name` is also used to silence it, and in docs/diagnostics.md."""

    name: str
    severity: Severity
    reason: str
    has_safe_fix: bool = False


class Fix(NamedTuple):
    title: str
    change: Change
    safe: bool = False  # needs no choice from the author, so fix-all and `lint --fix` may apply it


class Related(NamedTuple):
    file: "File"
    span: Span
    message: str


class Problem(NamedTuple):
    code: str
    message: str
    span: Span
    fixes: tuple[Fix, ...] = ()
    related: tuple[Related, ...] = ()
    severity: Severity | None = None  # None means the code's default severity


class _Compressed(NamedTuple):
    content: bytes


@dataclass(eq=False, repr=False, slots=True)
class File:
    """A workspace file. An instance of `File` itself could not be read, and `problems` says why."""

    path: str  # relative to the .forgeplan folder, with forward slashes
    stored: bytes | _Compressed  # at 10,000 files, text is most of the memory in use
    problems: tuple[Problem, ...]
    derived: dict[object, Any] = field(default_factory=dict, init=False)  # see `once_per_file`

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.path!r})"

    @property
    def raw(self) -> bytes:
        return _expanded(self.stored)

    @property
    def text(self) -> Text:
        return _decode(self.stored)

    def compress(self) -> None:
        if isinstance(self.stored, bytes):
            self.stored = _Compressed(zlib.compress(self.stored, level=4))

    @property
    def readable(self) -> bool:
        return type(self) is not File


def _expanded(stored: bytes | _Compressed) -> bytes:
    return stored if isinstance(stored, bytes) else zlib.decompress(stored.content)


@lru_cache(maxsize=64)
def _decode(stored: bytes | _Compressed) -> Text:
    return Text(_expanded(stored).decode("utf-8", "replace"))


AnyFile = TypeVar("AnyFile", bound=File)
Value = TypeVar("Value")


def once_per_file(compute: Callable[[AnyFile], Value]) -> Callable[[AnyFile], Value]:
    """Cache a function's result on the File object, so that it is discarded with that version of the file."""

    @wraps(compute)
    def cached(file: AnyFile) -> Value:
        if compute not in file.derived:
            file.derived[compute] = compute(file)
        value: Value = file.derived[compute]
        return value

    return cached
