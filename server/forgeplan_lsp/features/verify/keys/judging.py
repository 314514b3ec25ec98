"""Judges a `key` check in one file."""

import json
from typing import NamedTuple
from unicodedata import normalize

from forgeplan_lsp.engine.formatting import clip, printable, quote
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.verification.key_claims import KeyClaim, format_key
from forgeplan_lsp.engine.verification.scalars import Readings, is_number
from forgeplan_lsp.features.verify.keys.spellings import find_deeper_key, find_respelled_key
from forgeplan_lsp.features.verify.keys.values import UnparsableError, Value
from forgeplan_lsp.features.verify.results import Outcome

_FORMATS = {
    **dict.fromkeys((".json", ".jsonc"), "json"),
    **dict.fromkeys((".yaml", ".yml"), "yaml"),
    **dict.fromkeys((".toml", "cargo.lock", "poetry.lock", "uv.lock", "pipfile"), "toml"),
}


class Judgement(NamedTuple):
    result: Outcome
    reason: str  # what follows the file and line, such as "has strict set to false"
    line: int | None = None
    reached: tuple[str, ...] = ()  # the part of the key that exists


def judge_key(claim: KeyClaim, path: str, text: Text) -> Judgement:
    """Raises UnparsableError."""
    name = path.lower().rpartition("/")[2]
    file_format = _FORMATS.get(name) or _FORMATS.get(f".{name.rpartition('.')[2]}")
    documents = [_judge(claim, root) for root in _read(file_format, text) or [Value({})]]
    judgement = _combine_documents(claim, documents)
    if file_format == "toml":
        from forgeplan_lsp.features.verify.keys.toml_file import find_toml_line

        return judgement._replace(line=find_toml_line(text, judgement.reached))
    return judgement


def _combine_documents(claim: KeyClaim, documents: list[Judgement]) -> Judgement:
    """A wrong value in any document fails. One without the key may be about something else."""
    wrong = (it for it in documents if it.result == "fail" and it.reached == claim.path)
    unknown = (it for it in documents if it.result == "unknown")
    if decisive := next(wrong, None) or next(unknown, None):
        return decisive
    if len({it.result for it in documents}) > 1:
        return Judgement("unknown", f"has {format_key(claim.path)} in only some of its YAML documents")
    return documents[0]


def _read(file_format: str | None, text: Text) -> list[Value]:
    """Each reader is imported only when it is used."""
    try:
        if file_format == "json":
            from forgeplan_lsp.features.verify.keys.json_file import read_json

            return [read_json(text)]
        if file_format == "yaml":
            from forgeplan_lsp.features.verify.keys.yaml_file import read_yaml

            return read_yaml(text)
        if file_format == "toml":
            from forgeplan_lsp.features.verify.keys.toml_file import read_toml

            return [read_toml(text)]
    except RecursionError:
        raise UnparsableError("it is nested too deeply") from None
    except ValueError:  # Python's limit on the digits of an integer
        raise UnparsableError("it has a number that is too long") from None
    raise UnparsableError("`key` needs a name that ends in .json, .jsonc, .yaml, .yml or .toml")


def _judge(claim: KeyClaim, root: Value) -> Judgement:
    trail = [root]
    for name in claim.path:
        if (child := _find_child(trail[-1], name)) is None:
            break
        trail.append(child)
    value, reached = trail[-1], claim.path[: len(trail) - 1]
    if tagged := next((it for it in trail if it.tag), None):
        reason = f"has the YAML tag {quote(tagged.tag)}, so the value is not known"
        return Judgement("unknown", reason, tagged.line)
    result, reason = _judge_value(claim, value) if reached == claim.path else _judge_missing(claim, trail)
    repeated = next((index for index, it in enumerate(trail) if it.is_repeated), None)
    if repeated and result == "pass":  # programs take the last value, take the first, or refuse the file
        reason = f"repeats the key {format_key(claim.path[:repeated])}. Remove one"
        return Judgement("unknown", reason, trail[repeated].line)
    return Judgement(result, reason, value.line if reached else None, reached)


def _find_child(parent: Value, name: str) -> Value | None:
    if isinstance(parent.content, list):
        return next((item for index, item in enumerate(parent.content) if str(index) == name), None)
    return parent.content.get(name) if isinstance(parent.content, dict) else None


def _judge_missing(claim: KeyClaim, trail: list[Value]) -> tuple[Outcome, str]:
    """A key that is written wrongly must not pass as absent."""
    parent, reached = trail[-1], claim.path[: len(trail) - 1]
    rest = claim.path[len(reached) :]
    missing = f"has no {format_key((*reached, rest[0]))}"
    doubtful: Outcome = "unknown" if claim.absent else "fail"
    if isinstance(parent.content, list) and not _is_index(rest[0]):
        return doubtful, f"has a list where the key has {quote(rest[0])}. Use an index, from 0"
    if isinstance(parent.content, Readings) and not reached and parent.content.current is not None:
        return doubtful, "has one value, and no keys"
    if name := _find_dotted_name(claim.path, trail):
        return doubtful, f"{missing}, but has {quote(name)}. For a name with a dot, make `key` a list"
    if key := find_respelled_key(claim.path, trail[0]):
        return doubtful, f"{missing}, but has {format_key(key)}. Write `key` that way"
    is_bare_name = len(claim.path) == 1 and not claim.is_top_level
    if is_bare_name and (key := find_deeper_key(rest[0], trail[0])):
        top_level = f", or [{printable(rest[0])}] for the top level only" * claim.absent
        return doubtful, f"{missing}, but has {format_key(key)}. Write the whole key{top_level}"
    return "pass" if claim.absent else "fail", missing


def _find_dotted_name(path: tuple[str, ...], trail: list[Value]) -> str | None:
    """A name in the file that spells several steps of the path."""
    for depth, value in enumerate(trail):
        rest = f"{'.'.join(path[depth:])}."
        for name in value.content if isinstance(value.content, dict) else ():
            if name != path[depth] and rest.startswith(f"{name}."):
                return name
    return None


def _is_index(name: str) -> bool:
    return name == "0" or (name.isascii() and name.isdecimal() and not name.startswith("0"))


def _judge_value(claim: KeyClaim, value: Value) -> tuple[Outcome, str]:
    found = f"sets {format_key(claim.path)} to {_describe(value)}"
    answers = claim.accepts(value.content) if isinstance(value.content, Readings) else {False}
    is_numeric = isinstance(value.content, Readings) and is_number(value.content.current)
    if is_numeric and claim.accepts_as_version(_describe(value)) not in (None, *answers):
        doubt = f"whether that is {claim.condition} depends on whether these are numbers or versions"
        advice = "Remove the trailing zero from a number. Put a version in quotes, and use `equals`"
        return "unknown", f"{found}, and {doubt}. {advice}"
    if answers == {True}:
        return "pass", found
    if answers == {False}:
        reason = found if claim.absent else f"{found}, not {claim.condition}"
        looks_equal = normalize("NFC", _describe(value)) == normalize("NFC", claim.condition)
        return "fail", f"{reason}. They differ in a character that is not shown" if looks_equal else reason
    advice = "Write true, false, a plain number or quoted text, in the file and in the check"
    return "unknown", f"{found}, and YAML 1.1 and 1.2 disagree on whether that is {claim.condition}. {advice}"


def _describe(value: Value) -> str:
    if not isinstance(value.content, Readings):
        return "a list" if isinstance(value.content, list) else "a mapping"
    if value.written:
        return clip(value.written)
    scalar = value.content.current
    if isinstance(scalar, str):
        return printable(scalar) if value.content.is_ambiguous else quote(scalar)
    return (
        "a very large number" if isinstance(scalar, int) and abs(scalar) > 1e80 else clip(json.dumps(scalar))
    )
