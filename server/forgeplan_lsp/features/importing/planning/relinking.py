"""Keeps relative links and images pointing at the same files. Paths are relative to the repository root."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.markdown import Markdown
from forgeplan_lsp.engine.syntax.markdown_links import find_links
from forgeplan_lsp.engine.syntax.text import Edit, Span
from forgeplan_lsp.features.importing.reading.plain_adr import PlainFile

# Not a URL or a site generator's placeholder. It ends at a query or an anchor, but not at an entity's `#`.
_LOCAL_PATH = regex(r"(?![a-zA-Z][a-zA-Z0-9+.-]*+:|//|[{$<\s])(?:&#\w++;|[^#?])++")


class PathLink(NamedTuple):
    span: Span  # of the path, without any query or anchor
    target: str


def find_path_links(body: Markdown, path: str) -> Iterator[PathLink]:
    """Yields the links to local files in the body of the file at `path`."""
    for link in find_links(body):
        written, meant = _LOCAL_PATH.match(body.text, *link.destination), _LOCAL_PATH.match(link.url)
        if written and meant:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(meant[0])))
            yield PathLink(Span(*written.span()), target.removeprefix("/"))


def plan_link_edits(file: PlainFile, new_path: str, artifacts: Mapping[str, str]) -> Iterator[Edit]:
    """Updates the links of a file that goes to `new_path`, which may be its own path.

    `artifacts` maps the path of each record to the path of its artifact.
    """
    text, path = file.text, file.path
    for span, target in find_path_links(Markdown(text.value, file.layout[1]), path):
        written = text[span]
        artifact = artifacts.get(target) or artifacts.get(f"{target.removesuffix('.html')}.md")
        if written.startswith("/"):
            if artifact:
                yield Edit(span, quote(f"/{artifact}"))
        elif artifact:
            yield Edit(span, quote(make_relative(artifact, posixpath.dirname(new_path))))
        elif path != new_path:
            yield Edit(span, _from_new_folder(written, posixpath.dirname(path), posixpath.dirname(new_path)))


def make_relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def _from_new_folder(written: str, old_folder: str, new_folder: str) -> str:
    """Keeps the author's spelling of the path, and changes only the folders before it."""
    rest = written.removeprefix("./")
    while old_folder and rest.startswith("../"):
        old_folder, rest = posixpath.dirname(old_folder), rest.removeprefix("../")
    return f"{quote(make_relative(old_folder, new_folder))}/{rest}"
