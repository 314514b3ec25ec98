"""Finds the links of a Markdown body, with the exact place of each destination."""

import html
from collections.abc import Iterator
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.markdown import Markdown
from forgeplan_lsp.engine.syntax.markdown_parser import Element, parse_definitions
from forgeplan_lsp.engine.syntax.text import Span

# The parser has already found the link. These patterns only locate a part of it.
_DESTINATION = regex(r"(?a)[^\S\n]*+(?:\n[\s>]*+)?(?:<((?:\\.|[^>])*+)>|(\S*+))")
_DEFINED_LABEL = regex(r"(?s)(?:\\.|[^]])*+\]:")
_VALUE = r"""(?:"([^"]*+)"|'([^']*+)'|([^\s"'<>]++))"""
_ATTRIBUTE = regex(rf"""([^\s"'<>/=]++)(?:\s*+=\s*+{_VALUE})?""")
_TAG = regex(r"""<([a-zA-Z][^\s/<>]*+)((?:"[^"]*+"|'[^']*+'|[^<>"'])*+)>""")
_SIGN_OF_AN_ATTRIBUTE = regex(r"""<[a-zA-Z][^<>"'=]*+["'=]""")
_SRCSET_ENTRY = regex(r"([^\s,]++(?:,[^\s,]++)*+)[^,]*+")  # a URL, then its width or density
_TAGS_WITH_PLAIN_TEXT = ("script", "style", "textarea")


class MarkdownLink(NamedTuple):
    kind: Literal["link", "image", "definition", "html"]
    destination: Span  # as written, without angle brackets, quotes or a title
    url: str  # the destination with its backslash escapes and entities resolved
    label: Span | None = None  # of an inline link or image


def find_links(body: Markdown) -> list[MarkdownLink]:
    """Returns the links in the order of their destinations. `[text][name]` has its one in the definition."""
    links = list(_find_inline_links(body))
    definitions = parse_definitions(body.text, body.start) if "]:" in body.text else []
    for _, start, end, url in definitions:
        if label := _DEFINED_LABEL.match(body.text, start, end):
            links.append(MarkdownLink("definition", _locate_destination(body.text, label.end(), end), url))
    for name, value in find_html_attributes(body):
        if name in ("src", "href"):
            links.append(MarkdownLink("html", value, html.unescape(body.text[value.start : value.end])))
        elif name == "srcset":
            for image in _SRCSET_ENTRY.finditer(body.text, *value):
                links.append(MarkdownLink("html", Span(*image.span(1)), html.unescape(image[1])))
    return sorted(links, key=lambda link: link.destination)


def find_html_attributes(body: Markdown) -> Iterator[tuple[str, Span]]:
    """Yields the lower-case name and the value of each attribute of a real HTML tag."""
    if not _SIGN_OF_AN_ATTRIBUTE.search(body.visible):  # avoids parsing most files
        return
    for name, position, end, _ in body.elements:
        while name in ("HtmlBlock", "InlineHtml") and (tag := _TAG.search(body.visible, position, end)):
            for attribute in _ATTRIBUTE.finditer(body.visible, *tag.span(2)):
                if attribute.lastindex != 1:
                    yield attribute[1].lower(), Span(*attribute.span(attribute.lastindex or 0))
            position = tag.end()
            if tag[1].lower() in _TAGS_WITH_PLAIN_TEXT:
                closing = body.visible.find(f"</{tag[1]}", position, end)
                position = end if closing < 0 else closing


def _find_inline_links(body: Markdown) -> Iterator[MarkdownLink]:
    if "](" not in body.text:  # avoids parsing most files
        return
    # A label can contain `](` in code or in an image, so its end is sought after its last child.
    parents: list[Element] = []
    children_end = body.start
    for element in [*body.elements, Element("", len(body.text), len(body.text), None)]:
        while parents and parents[-1].end <= element.start:
            parent = parents.pop()
            if parent.name in ("Link", "Image") and parent.detail["link_type"] == "Inline":
                yield _read_inline_link(body.text, parent, children_end)
            children_end = parent.end
        parents.append(element)
        children_end = element.start


def _read_inline_link(text: str, element: Element, children_end: int) -> MarkdownLink:
    label = Span(text.index("[", element.start) + 1, text.find("](", children_end, element.end))
    destination = _locate_destination(text, label.end + 2, element.end - 1)
    return MarkdownLink(
        "image" if element.name == "Image" else "link", destination, element.detail["dest_url"], label
    )


def _locate_destination(text: str, start: int, end: int) -> Span:
    found = _DESTINATION.match(text, start, end)
    assert found
    return Span(*found.span(found.lastindex or 0))
