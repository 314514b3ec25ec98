"""Decides which Markdown files in a folder are decision records."""

import posixpath

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.features.importing.reading.plain_adr import PlainAdr, name_words, stem_of

LOOKED_FOR = "Markdown files with a number or a date in their names, such as 0001-use-postgres.md"
_INDEX_NAMES = ("index", "toc", "table of contents", "contents", "summary", "decision log", "adr index")
_TEMPLATE_NAME = regex(r"template(?: (?:minimal|bare|full|short))*+$|^(?:adr )?[nx]{3,}\b")
_PLACEHOLDER_NUMBERS = (None, 0, 999, 9999)


def reject_by_name(path: str) -> str | None:
    """Returns why the file is not a record, if its name shows that."""
    named, words = PlainAdr(path, b""), name_words(path)
    if named.date_in_name or named.number not in _PLACEHOLDER_NUMBERS:
        return None
    if stem_of(path).lower().partition(".")[0] == "readme" or words == "readme":
        return "a README"
    if words in _INDEX_NAMES:
        return "an index"
    in_templates = posixpath.basename(posixpath.dirname(path)).lower() in ("template", "templates")
    return "a template" if in_templates or _TEMPLATE_NAME.search(words) else None


def reject_by_text(file: PlainAdr) -> str | None:
    if not file.text.value.strip():
        return "empty"
    if file.number is not None or file.date_in_name or file.has_adr_sections:
        return None
    return "no number or date in its name"
