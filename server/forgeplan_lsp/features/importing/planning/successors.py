"""Works out each record's status and successors, from its own text and from what other records say."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from forgeplan_lsp.engine.formatting import clip, printable
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.markdown import Markdown
from forgeplan_lsp.engine.vocabulary import RETIRED
from forgeplan_lsp.features.importing.planning.relinking import find_path_links
from forgeplan_lsp.features.importing.reading.adr_status import is_plain, words_of
from forgeplan_lsp.features.importing.reading.plain_adr import PlainAdr

_SUPERSEDED_BY = regex(r"super[sc]eded\b.*?\bby\b(.*)|super[sc]eded[_-]?by(.*)", re.IGNORECASE)
_SUPERSEDES = regex(r"super[sc]edes(.*)", re.IGNORECASE)
# Where a list of records ends and a remark begins.
_REMARK = regex(r"(?:[.;] |\b(?:see|because)\b(?![\w-]*+\.md))(?![^\[]*+\])")
_NAME = regex(r"\w[\w-]*+")
_NOT_A_COUNT = r"(?![1-9][0-9]*+ ++(?!and\b|on\b)[^\W\d])"  # as in "2 newer records"
_NUMBER = regex(
    rf"(?:\bADR[-_ #]*+|(?:^\W*+|(?:\band|,)\W++){_NOT_A_COUNT})([0-9]{{1,7}})\b(?!-[0-9])", re.IGNORECASE
)
_QUOTED_CHARS = 200


class Standing(NamedTuple):
    status: str | None  # None: the records do not settle it
    successors: list[str]  # paths
    doubt: str  # the quoted words that a person should check. Empty if the status is plain or absent


class _Claim(NamedTuple):
    """A line in which a record says that it supersedes another."""

    record: PlainAdr
    line: str


class Succession:
    def __init__(self, records: Sequence[PlainAdr], paths: Collection[str]) -> None:
        """`paths` also has the records that were imported earlier."""
        self._paths = paths
        self._by_stem, self._by_title = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        self._by_number = defaultdict[tuple[str | None, int | None], list[str]](list)  # None: any folder
        for record in records:
            self._by_stem[record.stem].append(record.path)
            self._by_title[words_of(record.title)].append(record.path)
            for folder in (posixpath.dirname(record.path), None):
                self._by_number[folder, record.number].append(record.path)
        self._claims = defaultdict[str, list[_Claim]](list)
        for record in records:
            for line in record.lines:
                if said := _SUPERSEDES.search(line):
                    for path in set(self._named(record, said[1])) - {"", record.path}:
                        self._claims[path].append(_Claim(record, line))

    def standing_of(self, record: PlainAdr) -> Standing:
        status, claims = record.status, self._claims[record.path]
        doubt = "" if is_plain(record.status_lines) else _quoted(record.status_lines)
        if status == "superseded":
            claiming = list(dict.fromkeys(claim.record.path for claim in claims))
            return Standing(status, self._successor(record, record.status_lines) or claiming, doubt)
        if status in RETIRED:
            return Standing(status, [], doubt)
        stated = _quoted(record.status_lines)
        if claims:
            other, line = claims[0]
            doubt = f"{stated or 'no status'}, but {other.path} says {_quoted([line])}"
            is_settled = other.status in ("active", "superseded") and is_plain([line])
            return Standing("superseded", [other.path], doubt) if is_settled else Standing(None, [], doubt)
        if status and (remarks := record.retiring_remarks):
            doubt = f"{stated}, but another line says {_quoted(remarks)}"
            return Standing(None if self._successor(record, remarks) else status, [], doubt)
        return Standing(status, [], doubt if status else stated)

    def _successor(self, record: PlainAdr, lines: Sequence[str]) -> list[str]:
        """Returns the first record that is named after "superseded by", as a list of at most one."""
        said = _SUPERSEDED_BY.search(" ".join(lines))
        first = next(self._named(record, said[1] or said[2] or ""), "") if said else ""
        return [first] if first not in ("", record.path) else []

    def _named(self, record: PlainAdr, text: str) -> Iterator[str]:
        """Yields what the text names by link, file name, number or title, in order. "" is not a record."""
        text = _REMARK.split(text)[0]
        links = list(find_path_links(Markdown(text, 0), record.path))
        found = [(text.rfind("[", 0, link.span.start), link.target) for link in links]
        found = [(start, path) for start, path in found if path in self._paths]
        for name in _NAME.finditer(text):
            if not name[0].isdigit() and name[0] in self._by_stem:
                found.append((name.start(), _only(self._by_stem[name[0]])))
        if not found and "://" in text:  # a number in a URL's label may belong to another repository
            return
        for number in _NUMBER.finditer(text):
            is_label = text.rfind("[", 0, number.end()) > text.rfind("]", 0, number.end())
            if not (is_label and links):
                nearby = self._by_number[posixpath.dirname(record.path), int(number[1])]
                found.append((number.start(1), _only(nearby or self._by_number[None, int(number[1])])))
        yield from (path for _, path in sorted(found, key=lambda mention: mention[0]))
        if not found and words_of(text):
            yield _only(self._by_title[words_of(text)])


def _only(paths: Sequence[str]) -> str:
    return paths[0] if len(paths) == 1 else ""


def _quoted(lines: Sequence[str]) -> str:
    return f"'{printable(clip(' '.join(lines), _QUOTED_CHARS))}'" if lines else ""
