"""Decides where a link or an image leads in the report. Nothing is loaded from another address."""

import posixpath
import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, unquote

from markupsafe import Markup, escape

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import possible_names
from forgeplan_lsp.features.report.comments import without_comments
from forgeplan_lsp.features.report.page_names import choose_page_names
from forgeplan_lsp.store.disk.files import read_bytes
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.ignored import IgnoredFiles

_WEB_ADDRESS = regex(r"https?://|mailto:", re.IGNORECASE)
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg")
_LARGEST_IMAGE_BYTES = 10_000_000


class Addresses:
    def __init__(self, snapshot: Snapshot, ignored: IgnoredFiles) -> None:
        self.images: dict[str, bytes] = {}  # the files to copy, by their name in the report
        self.pages = choose_page_names(snapshot.workspace)
        self._snapshot, self._ignored = snapshot, ignored
        self._folder = snapshot.sources.path_of(snapshot.root) or snapshot.root.name

    def with_links(self, text: str, own_path: str = "") -> Markup:
        """Escapes plain text, and turns the ids in it into links."""
        parts, done = [], 0
        for name, (start, end) in possible_names(text):
            found = self._snapshot.workspace.graph.resolve(name)
            if start >= done and len(found) == 1 and found[0].path != own_path:
                link = Markup('<a href="{}" title="{}">{}</a>')
                parts += [
                    text[done:start],
                    link.format(self.address(found[0]), without_comments(found[0].title), name),
                ]
                done = end
        return Markup().join([*parts, text[done:]]) if parts else escape(text)

    def address(self, artifact: Artifact) -> str:
        return quote(self.pages[artifact.path])

    def link_target(self, address: str, artifact: Artifact) -> str | None:
        """Returns None for a target that the report does not contain, such as a source file."""
        if _WEB_ADDRESS.match(address) or address.startswith("#"):
            return address
        path = self._repository_path(address, artifact).removeprefix(f"{self._folder}/")
        _, mark, fragment = address.partition("#")
        return f"{quote(self.pages[path])}{mark}{fragment}" if path in self.pages else None

    def image(self, address: str, description: str, artifact: Artifact, *, is_in_link: bool) -> Markup:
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
        """Returns the image's address in the report, or None if a clone would have no such image."""
        top = self._snapshot.sources.top.resolve()
        try:
            file = (top / path).resolve()
            suffix = file.suffix.lower()
            if suffix not in _IMAGE_SUFFIXES or not _is_inside(file, top) or self._ignored.check(top / path):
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
