"""Renders an artifact's Markdown. Raw HTML stays text, and nothing is loaded from another address."""

import posixpath
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Mapping
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from markupsafe import Markup, escape

from forgeplan_lsp.disk.files import read_bytes
from forgeplan_lsp.disk.snapshot import Snapshot
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.commonmark import heading_anchor
from forgeplan_lsp.engine.vocabulary import possible_names

_WEB_ADDRESS = regex(r"https?://|mailto:", re.IGNORECASE)
_FIELD = regex(r"[a-z_]+: ")
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg")
_LARGEST_IMAGE_BYTES = 10_000_000


class Bodies:
    def __init__(self, snapshot: Snapshot, pages: Mapping[str, str]) -> None:
        self.images: dict[str, bytes] = {}  # the files to copy, by their name in the report
        self._snapshot, self._pages = snapshot, pages
        self._folder = snapshot.sources.path_of(snapshot.root) or snapshot.root.name
        self._parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
        self._parser.block.ruler.before("table", "comment", _skip_comment)

    def render(self, artifact: Artifact) -> Markup:
        blocks = self._parser.parse(artifact.body)
        if blocks and blocks[0].tag == "h1" and blocks[1].content.endswith(artifact.title):
            del blocks[:3]  # the page already has this title
        _anchor_headings(blocks)
        for block in blocks:
            if block.children:
                block.children = list(self._inline(block.children, artifact))
        return Markup(self._parser.renderer.render(blocks, self._parser.options, {}))

    def with_links(self, text: str, own_path: str = "") -> Markup:
        """Escapes plain text, and turns the ids in it into links."""
        parts, done = [], 0
        for name, (start, end) in possible_names(text):
            found = self._snapshot.workspace.graph.resolve(name)
            if start >= done and len(found) == 1 and found[0].path != own_path:
                link = Markup('<a href="{}" title="{}">{}</a>')
                parts += [text[done:start], link.format(self.address(found[0]), found[0].title, name)]
                done = end
        return Markup().join([*parts, text[done:]]) if parts else escape(text)

    def address(self, artifact: Artifact) -> str:
        return quote(self._pages[artifact.path])

    def _inline(self, tokens: list[Token], artifact: Artifact) -> Iterator[Token]:
        link: Token | None = None
        for previous, token in pairwise([tokens[0], *tokens]):
            if token.type == "link_open":
                link, target = token, self._link_target(str(token.attrs["href"]), artifact)
                token.tag, token.attrs = ("a", {"href": target}) if target else ("span", {})
            elif token.type == "link_close" and link:
                token.tag, link = link.tag, None
            elif token.type == "image":
                token = _html(self._image(token, artifact, is_in_link=link is not None))
            elif token.type in ("text", "code_inline") and not link:
                if previous.type == "softbreak" and _FIELD.match(token.content):
                    yield _html(Markup("<br>"))  # such as the fields of an evidence pack
                text = self.with_links(token.content, artifact.path)
                token = _html(text if token.type == "text" else Markup("<code>{}</code>").format(text))
            yield token

    def _link_target(self, address: str, artifact: Artifact) -> str | None:
        """Returns None for a target that the report does not contain, such as a source file."""
        if _WEB_ADDRESS.match(address) or address.startswith("#"):
            return address
        path = self._repository_path(address, artifact).removeprefix(f"{self._folder}/")
        _, mark, fragment = address.partition("#")
        return f"{quote(self._pages[path])}{mark}{fragment}" if path in self._pages else None

    def _image(self, token: Token, artifact: Artifact, *, is_in_link: bool) -> Markup:
        address, description = str(token.attrs["src"]), token.content
        is_remote = _WEB_ADDRESS.match(address)
        if address.startswith("data:image/"):
            source: str | None = address
        else:
            source = None if is_remote else self._copy(self._repository_path(address, artifact))
        if source:
            return Markup('<img src="{}" alt="{}">').format(source, description)
        label = Markup('<span class="absent">Image not included: {}</span>').format(description or "no title")
        return Markup('<a href="{}">{}</a>').format(address, label) if is_remote and not is_in_link else label

    def _copy(self, path: str) -> str | None:
        """Returns the image's address in the report, or None if it is not an image in the repository."""
        top = self._snapshot.sources.top.resolve()
        try:
            file = (top / path).resolve()
            suffix = file.suffix.lower()
            if suffix not in _IMAGE_SUFFIXES or not _is_inside(file, top):
                return None
            content = read_bytes(file, _LARGEST_IMAGE_BYTES)
        except (OSError, ValueError, RuntimeError):  # also a null character, or a loop of links
            return None
        if len(content) > _LARGEST_IMAGE_BYTES:
            return None
        if suffix == ".svg":  # as a file, it could run scripts on the report's host
            return f"data:image/svg+xml;base64,{b64encode(content).decode()}"
        name = f"image-{sha256(content).hexdigest()[:16]}{suffix}"
        self.images[name] = content
        return name

    def _repository_path(self, address: str, artifact: Artifact) -> str:
        """As on GitHub, an address that starts with a slash is relative to the repository's root."""
        path = unquote(address.partition("#")[0].partition("?")[0])
        joined = posixpath.join(self._folder, posixpath.dirname(artifact.path), path)
        return posixpath.normpath(joined.lstrip("/"))


def _is_inside(file: Path, top: Path) -> bool:
    return file.is_relative_to(top) and ".git" not in map(str.lower, file.relative_to(top).parts)


def _html(markup: Markup) -> Token:
    return Token("html_inline", "", 0, content=str(markup))


def _anchor_headings(blocks: list[Token]) -> None:
    seen = Counter[str]()
    for opening, content in pairwise(blocks):
        if opening.type == "heading_open" and (anchor := heading_anchor(content.content)):
            opening.attrs["id"] = f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def _skip_comment(state: StateBlock, first: int, end: int, _silent: bool) -> bool:
    """Hides a comment that fills whole lines. With raw HTML off, it would be shown as text."""
    if not state.src.startswith("<!--", state.bMarks[first] + state.tShift[first]):
        return False
    for number in range(first, end):
        line = state.src[state.bMarks[number] : state.eMarks[number]]
        if number > first and "<!--" in line:
            return False
        _, closing, rest = line.partition("-->")
        if closing:
            if not rest.strip():
                state.line = number + 1
            return not rest.strip()
    return False
