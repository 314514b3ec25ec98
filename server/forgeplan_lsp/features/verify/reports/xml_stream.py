"""Streams a report through the XML parser, whatever test output it contains.

Runners copy output into their reports unchecked. It can have characters that XML forbids, and it can be
far larger than memory allows.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from xml.parsers import expat

_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\r")
_CONTROLS_TO_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_COLOUR = rb"\[[0-9;]{0,20}m"
_DECIMAL_CODES = rb"(?:[0-8]|1[124-9]|2[0-9]|3[01]|6553[45])"
_HEX_CODES = rb"(?i:[0-8bcef]|1[0-9a-f]|fff[ef])"
_FORBIDDEN = (
    re.compile(rb"\x1b" + _COLOUR),
    re.compile(rb"\xef\xbf[\xbe\xbf]"),
    re.compile(rb"&#(?:0*%b|x0*%b);(?:%b)?" % (_DECIMAL_CODES, _HEX_CODES, _COLOUR)),
)
_UNFINISHED_CHARACTER = re.compile(rb"(?:&#?\w*|[\xc0-\xff][\x80-\xbf]*)\Z")
_CHARACTER_BYTES = 16
_SPACE_BEFORE_DECLARATION = re.compile(rb"\A(\s++)(<\?xml\s[^>]*+>)")  # npm scripts print blank lines
_OPEN_ATTRIBUTE = re.compile(rb"""<[^!?](?:[^"'<>]++|"[^"]*+"|'[^']*+')*+(["'])""")
_ATTRIBUTE_BYTES = 2**16
_TAG_BYTES = 2**24
_CUT_OFF = (
    expat.errors.XML_ERROR_NO_ELEMENTS,
    expat.errors.XML_ERROR_UNCLOSED_TOKEN,
    expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
    expat.errors.XML_ERROR_PARTIAL_CHAR,
)


class UnusableReportError(Exception):
    def __init__(self, problem: str, advice: str = "") -> None:
        self.problem = problem  # continues "The test report X"
        self.advice = advice


def stream_elements(
    chunks: Iterable[bytes], on_start: Callable[[str, dict[str, str]], None], on_end: Callable[[str], None]
) -> None:
    """Reports each element, and discards all text. Raises UnusableReportError."""
    chunks = iter(chunks)
    first = next(chunks, b"")
    if not first.strip():
        raise UnusableReportError("is empty")
    chunks, encoding = chain([_SPACE_BEFORE_DECLARATION.sub(rb"\2\1", first)], chunks), None
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # In UTF-16, ordinary characters contain the bytes of control characters.
        chunks, encoding = map(str.encode, codecs.iterdecode(chunks, "utf-16", "replace")), "utf-8"
    parser = expat.ParserCreate(encoding)
    parser.StartElementHandler = on_start
    parser.EndElementHandler = on_end
    parser.StartDoctypeDeclHandler = _refuse_doctype
    try:
        _feed(parser, map(_blank_forbidden_characters, _split_between_characters(chunks)))
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        problem = "is cut off" if cause in _CUT_OFF else f"is not valid XML: {cause}"
        raise UnusableReportError(f"{problem} at line {error.lineno}") from None
    except (LookupError, ValueError):
        raise UnusableReportError(
            "declares an encoding that is not supported", "Make the test runner write UTF-8."
        ) from None


def _refuse_doctype(*_: object) -> None:
    raise UnusableReportError("is not JUnit XML: it has a DOCTYPE")


def _split_between_characters(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Moves a character or reference that a chunk's end divides into the next chunk."""
    carried = b""
    for chunk in chunks:
        joined = carried + chunk
        unfinished = _UNFINISHED_CHARACTER.search(joined[-_CHARACTER_BYTES:])
        carried = unfinished[0] if unfinished else b""
        yield joined.removesuffix(carried)
    yield carried


def _blank_forbidden_characters(chunk: bytes) -> bytes:
    for forbidden in _FORBIDDEN:
        chunk = forbidden.sub(b" ", chunk)
    return chunk.translate(_CONTROLS_TO_SPACES)


def _feed(parser: expat.XMLParserType, chunks: Iterable[bytes]) -> None:
    """The parser keeps a whole tag in memory, so it gets only the start of a very long attribute."""
    fed_bytes, unparsed, awaited_quote = 0, b"", b""
    for chunk in chunks:
        if awaited_quote and awaited_quote not in chunk:
            continue
        wanted = chunk[chunk.index(awaited_quote) :]
        parser.Parse(wanted, False)
        fed_bytes += len(wanted)
        unparsed += wanted
        unparsed = unparsed[max(0, len(unparsed) - (fed_bytes - parser.CurrentByteIndex)) :]
        if len(unparsed) > _TAG_BYTES:
            raise UnusableReportError(f"has a tag or comment of more than {_TAG_BYTES // 2**20} MiB")
        attribute = _OPEN_ATTRIBUTE.match(unparsed)
        is_long = attribute is not None and len(unparsed) - attribute.end() > _ATTRIBUTE_BYTES
        awaited_quote = attribute[1] if attribute and is_long else b""
    parser.Parse(b"", True)
