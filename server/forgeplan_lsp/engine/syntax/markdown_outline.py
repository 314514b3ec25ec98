"""A body's sections and heading anchors, as GitHub renders them."""

import unicodedata
from collections import Counter
from typing import NamedTuple

from forgeplan_lsp.engine.syntax.markdown import Markdown
from forgeplan_lsp.engine.syntax.markdown_parser import parse_elements

_CONTAINERS = ("BlockQuote", "List", "Item", "Paragraph", "FootnoteDefinition")
_WITHOUT_CONTENT = ("Heading", "CodeBlock", "HtmlBlock", "Rule")


class Section(NamedTuple):
    heading: str  # empty for the text before the first heading
    level: int
    is_title: bool
    lines: list[str]  # of its paragraphs, list items and tables, without code blocks and comments


def split_sections(body: Markdown) -> list[Section]:
    """Splits the body at each heading that is not in a quotation or a list."""
    sections = [Section("", 0, False, [])]
    done = container_end = 0
    for element in body.elements:
        name, start, end, _ = element
        if name in _CONTAINERS:
            container_end = max(container_end, end)
        elif name in _WITHOUT_CONTENT:
            done = end
            if name == "Heading" and end > container_end:
                _, level, title = body.read_heading(element)
                sections.append(Section(title, level, level == 1 and len(sections) == 1, []))
        elif start >= done or (name == "Code" and end > done):  # inline code can continue on the next line
            line_end = body.text.find("\n", end - 1 if name in ("Table", "Code") else start)
            start, done = max(start, done), line_end + 1 if line_end >= 0 else len(body.text)
            lines = body.visible[start:done].split("\n")
            sections[-1].lines.extend(filter(None, map(str.strip, lines)))
    return sections


def list_anchors(body: Markdown) -> list[str]:
    """Returns the anchor of each heading, in order."""
    anchors, seen = [], Counter[str]()
    for element in body.elements:
        if element.name == "Heading":
            anchor = heading_anchor(body.read_heading(element).title)
            anchors.append(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
            seen[anchor] += 1
    return anchors


def shown_text(heading: str) -> str:
    """Returns a heading's text without its Markdown syntax."""
    source = "# " + heading.replace("\n", " ") + " #"
    parts = []
    for name, start, end, content in parse_elements(source, 0, ("Text", "Code", "InlineMath", "DisplayMath")):
        parts.append(source[start:end] if name.endswith("Math") else content)
    return "".join(parts)


def heading_anchor(heading: str) -> str:
    shown = shown_text(heading.replace("\n", ""))
    kept = (char for char in shown.lower() if char in " -_" or unicodedata.category(char)[0] in "LMN")
    return "".join(kept).replace(" ", "-")
