"""Keeps relative links and images pointing at the same files. Paths are relative to the repository root."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from forgeplan_lsp.edits.places import places
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.commonmark import Document
from forgeplan_lsp.engine.syntax.text import Edit, Span, Text

_LOCAL_PATH = regex(r"(?![a-zA-Z][a-zA-Z0-9+.-]*+:|//|[{$<])[^#?]++")
_NOT_A_LINK = regex(r"(?:\b(?:id|name)=[\"']|\\\]\()\Z")
_ESCAPE = regex(r"\\([^\w\s]|_)")


class PathLink(NamedTuple):
    span: Span  # of the path, without any query or anchor
    target: str


def path_links(text: Text, path: str, body_start: int = 0) -> Iterator[PathLink]:
    """Yields the links to local files in the text of the file at `path`, except those in code."""
    document = Document(text, body_start)
    for (start, end), is_destination in places(text.value):
        local = _LOCAL_PATH.match(text.value, start, end) if is_destination else None
        if local is None or _NOT_A_LINK.search(text.value, max(start - 8, 0), start):
            continue
        if not (document.is_code(start) or document.is_inline_code(start)):
            written = unquote(_ESCAPE.sub(r"\1", local[0]))
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), written))
            yield PathLink(Span(*local.span()), target.removeprefix("/"))


def link_edits(
    text: Text, body_start: int, path: str, new_path: str, artifacts: Mapping[str, str]
) -> Iterator[Edit]:
    """Updates the links of a file that goes from `path` to `new_path`, which may be the same.

    `artifacts` maps the path of each record to the path of its artifact.
    """
    for span, target in path_links(text, path, body_start):
        written = text[span]
        artifact = artifacts.get(target) or artifacts.get(f"{target.removesuffix('.html')}.md")
        if written.startswith("/"):
            if artifact:
                yield Edit(span, quote(f"/{artifact}"))
        elif artifact:
            yield Edit(span, quote(relative(artifact, posixpath.dirname(new_path))))
        elif path != new_path:
            yield Edit(span, _from_new_folder(written, posixpath.dirname(path), posixpath.dirname(new_path)))


def relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def _from_new_folder(written: str, old_folder: str, new_folder: str) -> str:
    """Keeps the author's spelling of the path, and changes only the folders before it."""
    rest = written.removeprefix("./")
    while old_folder and rest.startswith("../"):
        old_folder, rest = posixpath.dirname(old_folder), rest.removeprefix("../")
    return f"{quote(relative(old_folder, new_folder))}/{rest}"
