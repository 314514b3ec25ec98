"""Updates the files that link to moved records, and lists the mentions that are not links."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from urllib.parse import quote

from forgeplan_lsp.engine.proposal import Left
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.change import Change, FileChange
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.features.importing.planning.relinking import make_relative, plan_link_edits
from forgeplan_lsp.features.importing.reading.plain_adr import PlainFile

# Names share their endings, such as ".md", so a search for those does not slow down with more names.
_ENDING_CHARS = 3
_NAME_START = regex(r"(?<![\w-])")


def plan_follow_moves(files: Iterable[PlainFile], moves: Mapping[str, str], root: str) -> Change:
    """`root` is the path of the .forgeplan folder in the repository."""
    changes = []
    for file in files:
        if edits := tuple(plan_link_edits(file, file.path, moves)):
            changes.append(FileChange(make_relative(file.path, root), file.raw, edits))
    return Change(tuple(changes))


def list_search_terms(moved: Iterable[str]) -> list[str]:
    """Returns a few texts, one of which is in every file that mentions a moved record.

    A search for each file name would take time in proportion to both the names and the files.
    """
    return sorted({".html", *(posixpath.splitext(name)[1] or name for name in _old_names(moved))})


def _old_names(moved: Iterable[str]) -> list[str]:
    """Returns the file names and the folders of the moved records, as a text may spell them."""
    names = {part for path in moved for part in posixpath.split(path) if part}
    return sorted(names | set(map(quote, names)))


def find_remaining_mentions(texts: Mapping[str, Text], moved: Iterable[str]) -> Iterator[Left]:
    """`texts` has the text that each file will have after the move, by its path."""
    names = {name for name in _old_names(moved) if "/" in name or "." in name}
    # A path to an image in the old folder still works, and a link's label is not a path.
    endings = {re.escape(name[-_ENDING_CHARS:]) for name in names}
    ending = re.compile(rf"(?:{'|'.join(endings)})(?!/?[\w-]|/?`?\]\()")
    lengths = set(map(len, names))
    for path, text in sorted(texts.items()):
        lines = {}
        for found in ending.finditer(text.value):
            if any(_has_name(text.value, found.end() - length, found.end(), names) for length in lengths):
                lines[text.line_of(found.start())] = text.line_span(found.start())
        for line, span in lines.items():
            if not text[span].startswith("imported_from:"):
                yield Left(path, line + 1, "mentions the old place of a record")


def _has_name(text: str, start: int, end: int, names: Collection[str]) -> bool:
    return start >= 0 and text[start:end] in names and _NAME_START.match(text, start) is not None
