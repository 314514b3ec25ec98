"""A Change as a patch that `git apply` takes in the .forgeplan folder."""

import difflib
import re
from collections.abc import Iterator

from forgeplan_lsp.engine.syntax.change import Change, FileChange

_LINE = re.compile(r".*\n|.+")


def unified_diff(change: Change) -> str:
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
    for line in difflib.unified_diff(before, after, old, new):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
