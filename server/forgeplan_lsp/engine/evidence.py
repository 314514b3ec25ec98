"""The fields that an evidence pack states in its body, however they are written."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.files import once_per_file
from forgeplan_lsp.engine.markdown import blank_comments
from forgeplan_lsp.engine.text import Span
from forgeplan_lsp.engine.vocabulary import slug_of, word
from forgeplan_lsp.engine.yaml_tree import double_quoted

VERDICT_SCORES = {"supports": 1.0, "weakens": 0.5, "refutes": 0.0}
TYPE_COSTS = {"test": 0.0, "measurement": 0.0, "benchmark": 0.1, "audit": 0.2}
FIELD_VALUES = {
    "verdict": {
        "supports": "The result backs the claim",
        "weakens": "The result casts doubt on the claim",
        "refutes": "The result contradicts the claim",
    },
    "congruence_level": {
        "3": "Obtained in the same context",
        "2": "Obtained in a similar context",
        "1": "Obtained in a different context",
        "0": "Obtained in an opposed context",
    },
    "evidence_type": {name: f"Costs {cost}" for name, cost in TYPE_COSTS.items()},
    "source_tier": {"1": "Counts as level 3", "2": "Counts as level 2", "3": "Counts as level 1"},
}

_LINE = re.compile(
    r"^[^\S\n]*+(?P<lead>(?:[-+*>|•#_`]|[0-9]{1,3}[.)]|\[[ xX]\]|[^\S\n])*+)"
    r"(?P<key>verdict|congruence(?:[ _-]level)?(?: \(cl\))?|cl|source[ _-]tier|(?:evidence[ _-])?type)"
    r"(?P<separator>(?:[*_`]|[^\S\n])*+[:|：](?:[*_`]*+[^\S\n]*+\|)?)(?P<rest>.*)",
    re.IGNORECASE | re.MULTILINE,
)
_VALUE = re.compile(
    r"[\s*_`\"'“”‘’«»]*+(?P<word>(?:(?:cl|tier) )?[^\s*`\"'“”‘’«»|/,;:()—–]++)[*`\"'“”‘’«»]*+", re.IGNORECASE
)
_OPTION_SEPARATOR = re.compile(r"\s*+(?:[/|,]|\\\||or\b)", re.IGNORECASE)
_OPTION_END = re.compile(r"\s*+(?:$|[/|,(\\—–.]|or\b)", re.IGNORECASE)
_LEVEL = re.compile(r"(?:cl[ -]?)?([0-3])")
_TIER = re.compile(r"(?:t|tier[ -]?)?([1-3])")
_WIDE_HEADER = re.compile(r"\n[ |:]*+-[-: ]*+\|[-: ]++\|[-: ]*-")

Form = Literal["plain", "decorated", "table"]


class Statement(NamedTuple):
    """One line that states a field."""

    field: str
    form: Form
    value: str | None  # tidy, where it is valid
    written: str  # the first word; empty for a blank or for a template's list of options
    line: Span
    rest: Span  # all that follows the key
    remark: Span  # all that follows the first word


class Fields(NamedTuple):
    counted: dict[str, Statement]
    blanks: dict[str, Statement]  # the first plain line with no value, where none with a value precedes it

    def value(self, field: str) -> str | None:
        return self.counted[field].value if field in self.counted else None

    @property
    def verdict(self) -> str | None:
        return self.value("verdict")

    @property
    def stated_level(self) -> int | None:
        tier, level = self.value("source_tier"), self.value("congruence_level")
        if level is None and "congruence_level" in self.counted:
            return None
        levels = ([4 - int(tier)] if tier else []) + ([int(level)] if level else [])
        return min(levels, default=None)

    @property
    def level(self) -> int:
        return (self.stated_level or 0) if self.verdict else 0

    @property
    def type(self) -> str | None:
        return self.value("evidence_type" if "evidence_type" in self.counted else "type")

    @property
    def complete(self) -> bool:
        return self.verdict is not None and self.stated_level is not None

    def score(self, level_costs: tuple[float, ...]) -> float:
        costs = level_costs[self.level] + TYPE_COSTS.get(self.type or "", 0.0)
        return max(0.0, round(VERDICT_SCORES[self.verdict or "supports"] - costs, 9))


@once_per_file
def evidence_fields(artifact: Artifact) -> Fields:
    plain: dict[str, Statement] = {}
    loose: dict[str, Statement] = {}
    blanks: dict[str, Statement] = {}
    for statement in _statements(blank_comments(artifact.body), artifact.body_start):
        if statement.form != "plain":
            if statement.value:
                loose.setdefault(statement.field, statement)
        elif statement.field not in plain:
            (plain if statement.written else blanks).setdefault(statement.field, statement)
    counted = loose | plain
    if "evidence_type" in counted:
        counted.pop("type", None)
    return Fields(counted, blanks)


def new_evidence(name: str, title: str, informs: list[str], fields: tuple[str, str, str]) -> tuple[str, str]:
    """The path and text of a draft pack. `fields` are its verdict, level and type, and may be empty."""
    links = "".join(f"- target: {_scalar(target)}\n  relation: informs\n" for target in informs)
    keys = ("verdict", "congruence_level", "evidence_type")
    lines = "".join(f"{key}: {value}\n" for key, value in zip(keys, fields, strict=True))
    text = (
        f"---\nid: {name}\ntitle: {_scalar(title)}\nkind: evidence\nstatus: draft\ndepth: tactical\n"
        f"links:\n{links}---\n\n# {name}: {title}\n\n## Structured Fields\n\n{lines}\n"
        "## Measurement\n\n## Result\n"
    )
    return f"evidence/{name}-{slug_of(title)}.md", text


def _scalar(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z]+[ -][\w -]*\w", text) else double_quoted(text)


def _statements(body: str, offset: int) -> Iterator[Statement]:
    for found in _LINE.finditer(body):
        key = word(found["key"])
        field = "congruence_level" if key.startswith("c") else key
        form: Form = "table" if "|" in found["lead"] + found["separator"] else "decorated"
        if not found["lead"] and found["key"] == field and found["separator"] == ":":
            form = "plain"
        elif form == "table" and _WIDE_HEADER.match(body, found.end()):
            continue  # `| Type | Test | Result |` names columns
        first = _VALUE.match(found["rest"])
        value = _valid(field, first["word"]) if first else None
        written = first["word"] if first else ""
        if first and _lists_options(field, found["rest"], first):
            value, written = None, ""
        rest = Span(offset + found.start("rest"), offset + found.end())
        line = Span(offset + found.start("lead"), rest.end)
        remark = Span(rest.start + (first.end() if first else 0), rest.end)
        yield Statement(field, form, value, written, line, rest, remark)


def _valid(field: str, written: str) -> str | None:
    written = written.lower().rstrip("._!")
    if field in ("congruence_level", "source_tier"):
        number = (_TIER if field == "source_tier" else _LEVEL).fullmatch(written)
        return number[1] if number else None
    return written if written in (VERDICT_SCORES if field == "verdict" else TYPE_COSTS) else None


def _lists_options(field: str, rest: str, first: re.Match[str]) -> bool:
    separator = _OPTION_SEPARATOR.match(rest, first.end())
    second = separator and _VALUE.match(rest, separator.end())
    if not second or not _OPTION_END.match(rest, second.end()):
        return False
    options = {_valid(field, found["word"].strip("<>[]{}\\")) for found in (first, second)}
    return len(options - {None}) == 2
