"""Updates the files that link to moved records, and lists the mentions that are not links."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote

from forgeplan_lsp.edits.importing.relinking import link_edits, relative
from forgeplan_lsp.edits.proposal import Left
from forgeplan_lsp.engine.syntax.change import Change, FileChange
from forgeplan_lsp.engine.syntax.plain_adr import PlainFile
from forgeplan_lsp.engine.syntax.text import Text


def following_moves(files: Iterable[PlainFile], moves: Mapping[str, str], root: str) -> Change:
    """`root` is the path of the .forgeplan folder in the repository."""
    changes = (
        FileChange(relative(file.path, root), file.raw, edits)
        for file in files
        if (edits := tuple(link_edits(file, file.path, moves)))
    )
    return Change(tuple(changes))


def old_names(moved: Iterable[str]) -> list[str]:
    """Returns the file names and the folders of the moved records, as a text may spell them."""
    names = {part for path in moved for part in posixpath.split(path) if part}
    return sorted(names | set(map(quote, names)))


def remaining_mentions(texts: Mapping[str, Text], moved: Iterable[str]) -> Iterator[Left]:
    """`texts` has the text that each file will have after the move, by its path."""
    paths = [name for name in old_names(moved) if "/" in name or "." in name]
    # A path to an image in the old folder still works, and a link's label is not a path.
    mention = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, paths))})(?!/?[\w-]|/?`?\]\()")
    for path, text in sorted(texts.items()):
        lines = {
            text.line_of(found.start()): text.line_span(found.start())
            for found in mention.finditer(text.value)
        }
        for line, span in lines.items():
            if not text[span].startswith("imported_from:"):
                yield Left(path, line + 1, "mentions the old place of a record")
