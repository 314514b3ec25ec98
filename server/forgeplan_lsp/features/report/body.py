"""Renders an artifact's Markdown as GitHub does, except that raw HTML other than <br> stays text."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyromark
from markupsafe import Markup, escape

from forgeplan_lsp.engine.formatting import escape_markdown
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.markdown_outline import heading_anchor
from forgeplan_lsp.engine.syntax.markdown_parser import OPTIONS, encode_for_parser, surviving_a_panic
from forgeplan_lsp.features.report.comments import EMPTY_COMMENT, empty_comments, without_comments
from forgeplan_lsp.features.report.loading.addresses import Addresses

_TASKS_AND_ALERTS = pyromark.Options.ENABLE_TASKLISTS | pyromark.Options.ENABLE_GFM
_FIELD = regex(r"[a-z_]+: ")
_LINE_BREAK = regex(r"<br\s*/?>", re.IGNORECASE)
_BARE_ADDRESS = regex(
    r"(?<![\w/.@+-])(?:(?P<web>https?://|www\.)[^\s<]++|[\w.+-]++@[a-z\d-]++(?:\.[a-z][a-z\d-]*+)++)",
    re.IGNORECASE,
)
_TAGS = {
    "Paragraph": "p",
    "BlockQuote": "blockquote",
    "Item": "li",
    "Table": "table",
    "TableHead": "tr",
    "TableRow": "tr",
    "Emphasis": "em",
    "Strong": "strong",
    "Strikethrough": "del",
}
_INLINE = ("Emphasis", "Strong", "Strikethrough", "Link", "Image")


class Body(NamedTuple):
    html: Markup
    text: str  # what a reader sees, for the search
    is_cut_short: bool


@dataclass
class _Element:
    """An element that has started and not yet ended."""

    kind: str
    details: Any = None
    is_literal: bool = False  # its text gets no links
    html: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)


def render_body(artifact: Artifact, addresses: Addresses) -> Body:
    source, has_unclosed = empty_comments(artifact.body)
    renderer = _Renderer(artifact, addresses)
    with surviving_a_panic():
        for event in pyromark.events(encode_for_parser(source).decode(), options=OPTIONS | _TASKS_AND_ALERTS):
            renderer.add(*_kind_and_value(event))
        return Body(*renderer.finish(), has_unclosed)
    plain = source.replace(EMPTY_COMMENT, "")  # the parser failed, so the whole text is shown as it is
    return Body(Markup("<pre>{}</pre>").format(plain), plain, has_unclosed)


def _kind_and_value(variant: Any) -> tuple[str, Any]:
    return (variant, None) if isinstance(variant, str) else next(iter(variant.items()))


class _Renderer:
    def __init__(self, artifact: Artifact, addresses: Addresses) -> None:
        self._artifact, self._addresses = artifact, addresses
        self._open = [_Element("Body")]
        self._anchors = Counter[str]()
        self._footnote_numbers: dict[str, int] = {}
        self._footnotes: dict[str, _Element] = {}

    def add(self, kind: str, value: Any) -> None:
        parent = self._open[-1]
        if kind == "Start":
            name, details = _kind_and_value(value)
            is_literal = parent.is_literal or name in ("Link", "Image", "CodeBlock")
            self._open.append(_Element(name, details, is_literal))
        elif kind == "End":
            self._end(self._open.pop())
        elif kind in ("Text", "Code", "InlineMath", "DisplayMath"):
            self._add_text(kind, value)
        elif kind in ("Html", "InlineHtml"):
            lines = _LINE_BREAK.split(value.replace(EMPTY_COMMENT, ""))
            parent.html.append(Markup("<br>").join(lines))
            parent.text.append(" ".join(lines))
        elif kind == "FootnoteReference":
            number = self._footnote_numbers.setdefault(value.casefold(), len(self._footnote_numbers) + 1)
            parent.html.append(f'<sup><a href="#footnote:{number}">{number}</a></sup>')
        elif kind == "TaskListMarker":
            parent.html.append(f'<input type="checkbox" disabled{" checked" if value else ""}> ')
        else:
            parent.html.append({"SoftBreak": "\n", "HardBreak": "<br>", "Rule": "<hr>"}[kind])
            parent.text.append(" ")

    def finish(self) -> tuple[Markup, str]:
        """Adds the footnotes that the text refers to."""
        [body] = self._open
        notes = []
        for label, number in self._footnote_numbers.items():
            note = self._footnotes.get(label, _Element("FootnoteDefinition"))
            notes.append(f'<li id="footnote:{number}">{"".join(note.html)}</li>')
            body.text += note.text
        if notes:
            body.html.append(f'<ol class="footnotes">{"".join(notes)}</ol>')
        return Markup("".join(body.html)), "".join(body.text)

    def _add_text(self, kind: str, text: str) -> None:
        parent = self._open[-1]
        if parent.kind == "CodeBlock":
            html = escape(text)
        elif kind == "Code":
            shown = text if parent.is_literal else self._addresses.with_links(text, self._artifact.path)
            html = Markup("<code>{}</code>").format(shown)
        else:
            dollars = {"InlineMath": "$", "DisplayMath": "$$"}.get(kind, "")
            text = f"{dollars}{text.replace(EMPTY_COMMENT, '')}{dollars}"
            html = escape(text) if parent.is_literal else self._with_links(text)
        if parent.html[-1:] == ["\n"] and _FIELD.match(text):
            parent.html.append("<br>")  # such as the fields of an evidence pack
        parent.html.append(html)
        parent.text.append(text)

    def _with_links(self, text: str) -> Markup:
        """Turns bare web addresses, email addresses and ids into links."""
        parts, done = [], 0
        for found in _BARE_ADDRESS.finditer(text):
            shown = _without_final_punctuation(found[0])
            scheme = {"": "mailto:", "www.": "http://"}.get((found["web"] or "").lower(), "")
            parts.append(self._addresses.with_links(text[done : found.start()], self._artifact.path))
            parts.append(Markup('<a href="{}">{}</a>').format(scheme + shown, shown))
            done = found.start() + len(shown)
        return Markup().join([*parts, self._addresses.with_links(text[done:], self._artifact.path)])

    def _end(self, element: _Element) -> None:
        if element.kind not in _INLINE:
            element.text.append(" ")
        if element.kind == "FootnoteDefinition":
            self._footnotes.setdefault(element.details.casefold(), element)
            return
        html = self._html_of(element)
        self._open[-1].html.append(html)
        self._open[-1].text.append("".join(element.text))

    def _html_of(self, element: _Element) -> str:
        content, details, parent = "".join(element.html), element.details, self._open[-1]
        match element.kind:
            case "Heading":
                return self._heading(details["level"].lower(), content, "".join(element.text).strip())
            case "CodeBlock":
                return f"<pre><code>{content}</code></pre>\n"
            case "HtmlBlock":
                return f'<p class="html">{content.strip()}</p>\n' if content.strip() else ""
            case "List":
                return (
                    f"<ul>{content}</ul>\n" if details is None else f'<ol start="{details}">{content}</ol>\n'
                )
            case "TableCell":
                tag = "th" if parent.kind == "TableHead" else "td"
                alignment = self._open[-2].details[len(parent.html)].lower()
                style = "" if alignment == "none" else f' style="text-align: {alignment}"'
                return f"<{tag}{style}>{content}</{tag}>"
            case "Link":
                address = ("mailto:" if details["link_type"] == "Email" else "") + details["dest_url"]
                target = self._addresses.link_target(without_comments(address), self._artifact)
                return f'<a href="{escape(target)}">{content}</a>' if target else content
            case "Image":
                address, description = without_comments(details["dest_url"]), "".join(element.text)
                return self._addresses.image(
                    address, description, self._artifact, is_in_link=parent.is_literal
                )
            case "BlockQuote" if details:
                content = f"<p><b>{details}</b></p>{content}"  # an alert, such as [!NOTE]
        tag = _TAGS.get(element.kind, "span")
        return f"<{tag}>{content}</{tag}>"

    def _heading(self, tag: str, content: str, text: str) -> str:
        anchor = heading_anchor(escape_markdown(text))
        repeats = self._anchors[anchor]
        self._anchors[anchor] += 1
        is_first = len(self._open) == 1 and not any(self._open[0].html)
        if is_first and tag == "h1" and text.endswith(without_comments(self._artifact.title)):
            return ""  # the page already has this title
        return f'<{tag} id="{escape(anchor)}{f"-{repeats}" if repeats else ""}">{content}</{tag}>\n'


def _without_final_punctuation(address: str) -> str:
    """A closing parenthesis belongs to the address only if the address also opens it."""
    end, unopened = len(address), address.count(")") - address.count("(")
    while address[end - 1] in "?!.,:;*_~'\">" or (address[end - 1] == ")" and unopened > 0):
        unopened -= address[end - 1] == ")"
        end -= 1
    return address[:end]
