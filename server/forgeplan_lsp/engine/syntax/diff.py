"""Formats a Change as a patch that `git apply` accepts in the .forgeplan folder."""

from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from itertools import groupby

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.change import Change, FileChange

_LINE = regex(r".*\n|.+")


def format_unified_diff(change: Change) -> str:
    return "".join(line for file in change.files for line in _of_file(file))


def _of_file(file: FileChange) -> Iterator[str]:
    old, new = f"a/{file.path}", f"b/{file.destination}"
    yield f"diff --git {old} {new}\n"
    if file.before is None:
        old = "/dev/null"
        yield "new file mode 100644\n"
    if file.to:
        yield f"rename from {file.path}\nrename to {file.to}\n"
    before, after = (_LINE.findall(content.decode()) for content in (file.before or b"", file.after))
    if before != after:
        yield f"--- {old}\n+++ {new}\n"
    for line in _hunks(before, after):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


class _LineByLine(SequenceMatcher[str]):
    """Compares lines by line number, because difflib's search is quadratic in the changed lines."""

    def __init__(self, before: list[str], after: list[str]) -> None:
        super().__init__()
        self._same = [old == new for old, new in zip(before, after, strict=True)]

    def get_matching_blocks(self) -> list[Match]:
        blocks, start = [], 0
        for is_same, run in groupby(self._same):
            size = len(list(run))
            if is_same:
                blocks.append(Match(start, start, size))
            start += size
        return [*blocks, Match(start, start, 0)]


def _hunks(before: list[str], after: list[str]) -> Iterator[str]:
    matcher = (
        _LineByLine(before, after) if len(before) == len(after) else SequenceMatcher(None, before, after)
    )
    for steps in matcher.get_grouped_opcodes():
        first, last = steps[0], steps[-1]
        yield f"@@ -{_lines(first[1], last[2])} +{_lines(first[3], last[4])} @@\n"
        for action, old_start, old_end, new_start, new_end in steps:
            if action == "equal":
                yield from (f" {line}" for line in before[old_start:old_end])
            else:
                yield from (f"-{line}" for line in before[old_start:old_end])
                yield from (f"+{line}" for line in after[new_start:new_end])


def _lines(start: int, end: int) -> str:
    count = end - start
    return str(end) if count == 1 else f"{start + 1 if count else start},{count}"
