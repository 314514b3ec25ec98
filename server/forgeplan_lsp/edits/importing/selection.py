"""Decides which files in a folder are decision records."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.plain_adr import PlainAdr, name_words, stem_of

LOOKED_FOR = (
    "Markdown records as adr-tools, MADR or log4brains write them: "
    "files such as 0001-use-postgres.md, with a Decision section, or with a status and a Context section"
)
_INDEX_NAMES = ("index", "toc", "table of contents", "contents", "summary", "decision log", "adr index")
_TEMPLATE_NAME = regex(r"(?:(?:m?adr|decision|record) )*+template(?: (?:minimal|bare|full|short))*+")
# A name without a number, or with a placeholder or zero as its number.
_UNNUMBERED_TEMPLATE = regex(r"(?:[^0-9]*+|(?:adr.?)?0++[^0-9]*+)(?<=template)|(?:adr.?)?[nx]{3,}\b.*")
_ADR_PATH = regex(r"(?<![a-z])(?:adrs?|decisions?)(?![a-z])", re.IGNORECASE)


def reason_in_name(path: str) -> str | None:
    """Returns why the file is not a record, if its name shows that."""
    stem, words = stem_of(path).lower(), name_words(path)
    if stem.partition(".")[0] == "readme" or words == "readme":
        return "a README"
    if words in _INDEX_NAMES:
        return "an index"
    in_templates = posixpath.basename(posixpath.dirname(path)).lower() in ("template", "templates")
    if in_templates or _TEMPLATE_NAME.fullmatch(words) or _UNNUMBERED_TEMPLATE.fullmatch(stem):
        return "a template"
    return None


def records_among(files: Sequence[PlainAdr]) -> list[PlainAdr]:
    """A numbered file without the usual sections is a record if most of its numbered neighbours are."""
    numbered = [file for file in files if file.has_ordered_name]
    total = Counter(map(_folder, numbered))
    recognized = Counter(_folder(file) for file in numbered if _is_record(file))

    def is_among_records(file: PlainAdr) -> bool:
        return file.has_ordered_name and 2 * recognized[_folder(file)] >= total[_folder(file)]

    return [
        file for file in files if file.text.value.strip() and (_is_record(file) or is_among_records(file))
    ]


def _is_record(file: PlainAdr) -> bool:
    is_named_as_adr = file.has_ordered_name and _ADR_PATH.search(file.path) is not None
    return file.has_adr_sections or (is_named_as_adr and bool(file.status_lines))


def _folder(file: PlainAdr) -> str:
    return posixpath.dirname(file.path)
