"""Evaluates `file` checks against a set of source files, which may be on disk or in a commit."""

import codecs
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import compress, count, islice
from unicodedata import normalize

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.code.patterns import Pattern
from forgeplan_lsp.engine.formatting import plural, printable, quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.verification.declared import Check, quoted_text
from forgeplan_lsp.engine.verification.key_claims import format_key
from forgeplan_lsp.engine.verification.line_patterns import can_name_non_ascii, compile_line_pattern
from forgeplan_lsp.features.verify.keys.judging import judge_key
from forgeplan_lsp.features.verify.keys.values import UnparsableError
from forgeplan_lsp.features.verify.results import CheckResult, Outcome

_WORKSPACE_FOLDER = ".forgeplan"
_MEBIBYTE = 1024 * 1024
_WORD = regex(r"\S+")
_ENCODINGS_BY_MARK = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class UnreadableError(Exception):
    """A file exists, but its content is not available. The message says why."""


class SourceFiles:
    """The files that checks can match. Paths are relative to the repository root."""

    def __init__(self, paths: Iterable[str], unlisted: Mapping[str, str] | None = None) -> None:
        self._paths = sorted(set(paths))
        self._unlisted = unlisted or {}  # folders whose files are not known ("" is the root), with the reason
        self._matches: dict[Pattern, list[str]] = {}
        self._exists_cached = cache(self.exists)

    def read(self, path: str) -> bytes:
        """Return the content, or at least one byte more than the size limit. Raises UnreadableError."""
        raise NotImplementedError

    def exists(self, path: str) -> bool:
        """Whether a listed path is a file that a check may match."""
        return True

    def matching(self, pattern: Pattern) -> Iterator[str]:
        if pattern not in self._matches:
            start = bisect_left(self._paths, pattern.base)
            end = bisect_left(self._paths, f"{pattern.base}0") if pattern.base else None  # "0" follows "/"
            self._matches[pattern] = [path for path in self._paths[start:end] if covers(pattern, path)]
        return filter(self._exists_cached, self._matches[pattern])

    def why_incomplete(self, pattern: Pattern) -> str | None:
        """Why there may be matching files that are not listed."""
        for folder, reason in self._unlisted.items():
            is_inside = not folder or f"{pattern.base}/".startswith(f"{folder}/")
            reaches_down = pattern.is_literal or "**" in pattern.written
            is_above = not pattern.base or folder.startswith(f"{pattern.base}/")
            if pattern.path and (is_inside or (is_above and reaches_down)):
                return reason
        return None


def covers(pattern: Pattern, path: str) -> bool:
    """Whether a check's pattern matches. A wildcard skips .forgeplan, where the pack has the text itself."""
    if _WORKSPACE_FOLDER in path.split("/") and _WORKSPACE_FOLDER not in (pattern.path or ""):
        return False
    return pattern.matches(path)


def evaluate_file_check(check: Check, files: SourceFiles) -> CheckResult:
    paths = list(files.matching(check.pattern))
    return _evaluate(check, paths, files)._replace(matched=len(paths))


def list_failing_files(check: Check, files: SourceFiles) -> list[CheckResult]:
    """The failure in each file, for a check that every file must pass. It stops at the limits."""
    if not check.applies_to_each_file:
        return []
    results = _judge_files(check, islice(files.matching(check.pattern), limits.CHECKED_FILES), files)
    return [result for result in results if result.result == "fail"]


def _evaluate(check: Check, paths: list[str], files: SourceFiles) -> CheckResult:
    incomplete = files.why_incomplete(check.pattern)
    if not paths and incomplete:
        return CheckResult(check, "unknown", incomplete)
    if not paths:
        return CheckResult(check, "fail", f"No file matches {quote(check.file)}.")
    if not (check.sought or check.key):
        return CheckResult(check, "pass", f"{printable(paths[0])} exists.", paths[0])
    if len(paths) > limits.CHECKED_FILES:
        detail = f"More than {limits.CHECKED_FILES:,} files match. Use a narrower pattern."
        return CheckResult(check, "unknown", detail)
    return _search(check, paths, files, incomplete)


def _search(check: Check, paths: list[str], files: SourceFiles, incomplete: str | None) -> CheckResult:
    """One file can decide the check: by failing if all must pass, and otherwise by passing."""
    decisive: Outcome = "fail" if check.applies_to_each_file else "pass"
    doubt = CheckResult(check, "unknown", incomplete) if incomplete else None
    for result in _judge_files(check, paths, files):
        if result.result == decisive or result.file is None:
            return result
        if result.result == "unknown":
            doubt = doubt or result
    if doubt or len(paths) == 1:
        return doubt or result
    return CheckResult(check, result.result, _describe_all(check, plural(len(paths), "file")))


def _judge_files(check: Check, paths: Iterable[str], files: SourceFiles) -> Iterator[CheckResult]:
    """Past the size limit, it ends with a result that names no file."""
    bytes_read, most_bytes = 0, limits.PARSED_BYTES if check.key else limits.CHECKED_BYTES
    for path in paths:
        if bytes_read > most_bytes:
            size = f"{most_bytes // _MEBIBYTE} MiB"
            yield CheckResult(check, "unknown", f"The matching files exceed {size}. Use a narrower pattern.")
            return
        try:
            raw = files.read(path)
            bytes_read += len(raw)
            yield _judge_file(check, path, raw)
        except (UnreadableError, UnparsableError) as error:
            yield CheckResult(check, "unknown", f"{printable(path)} was not read: {error}.", path)


def _describe_all(check: Check, files: str) -> str:
    if check.key:
        return f"In all {files}, {format_key(check.key.path)} is {check.key.condition}."
    return f"{'Each' if check.every else 'None'} of the {files} contains {check.sought}."


def _judge_file(check: Check, path: str, raw: bytes) -> CheckResult:
    if check.key:
        text = Text(_decoded_for_parsing(raw))
        result, reason, line, _ = judge_key(check.key, path, text)
    else:
        line, found = _find_sought(check, raw)
        result = "pass" if bool(line) != check.forbids else "fail"
        reason = f"contains {found}" if line else f"does not contain {check.sought}"
    place = f"{printable(path)}:{line}" if line else printable(path)
    return CheckResult(check, result, f"{place} {reason}.", path, line)


def _find_sought(check: Check, raw: bytes) -> tuple[int | None, str]:
    """The first line with the text or pattern, and words for what it has."""
    pattern = check.contains_pattern or check.lacks_pattern
    if not pattern:
        text = check.contains or check.lacks
        forms = {text, normalize("NFC", text), normalize("NFD", text)}
        return min(filter(None, (_line_with(form, raw) for form in forms)), default=None), check.sought
    matches = compile_line_pattern(pattern)
    lines = Text(_decoded(raw, is_ascii_enough=not can_name_non_ascii(pattern))).value.split("\n")
    number = next(compress(count(1), map(matches, lines)), None)
    return number, f"{check.sought}: {quoted_text(lines[number - 1].strip())}" if number else ""


def _decoded_for_parsing(raw: bytes) -> str:
    if len(raw) > limits.PARSED_FILE_BYTES:
        raise UnreadableError(
            f"it exceeds the limit of {limits.PARSED_FILE_BYTES // _MEBIBYTE} MiB for `key`"
        )
    try:
        return raw.decode(_find_encoding(raw))
    except UnicodeDecodeError:
        raise UnreadableError("it is not UTF-8") from None


def _line_with(text: str, raw: bytes) -> int | None:
    """The first line where the text starts. Any run of white space equals any other."""
    content, words = _decoded(raw, is_ascii_enough=text.isascii()), text.split()
    if max(words, key=len) not in content:
        return None
    before, after = " " * text[0].isspace(), " " * text[-1].isspace()
    source = Text(content)
    collapsed = f" {' '.join(source.value.split())} "
    found = collapsed.find(f"{before}{' '.join(words)}{after}")
    if found < 0:
        return None
    words_before = collapsed.count(" ", 1, found + len(before))
    return source.line_of(next(islice(_WORD.finditer(source.value), words_before, None)).start()) + 1


def _find_encoding(raw: bytes) -> str:
    return next((name for mark, name in _ENCODINGS_BY_MARK.items() if raw.startswith(mark)), "utf-8")


def _decoded(raw: bytes, *, is_ascii_enough: bool) -> str:
    if len(raw) > limits.CHECKED_FILE_BYTES:
        raise UnreadableError(f"it exceeds the limit of {limits.CHECKED_FILE_BYTES // _MEBIBYTE} MiB")
    encoding = _find_encoding(raw)
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError:
        if is_ascii_enough or b"\0" in raw:  # a binary file has no other encoding to try
            return raw.decode(encoding, "replace")
        raise UnreadableError("it is not UTF-8, and the text to find is not ASCII") from None
