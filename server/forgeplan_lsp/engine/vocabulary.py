"""Forgeplan's names for things, and how loosely they may be spelt."""

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher, get_close_matches
from sys import intern
from typing import Literal, get_args

from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.syntax.text import Span

CONFIG_PATH = "config.yaml"
IGNORE_PATH = ".gitignore"
STATE_FOLDER = "state"
FOLDER_KINDS = {
    "prds": "prd",
    "epics": "epic",
    "specs": "spec",
    "rfcs": "rfc",
    "adrs": "adr",
    "problems": "problem",
    "solutions": "solution",
    "evidence": "evidence",
    "notes": "note",
    "refresh": "refresh",
    "memory": "memory",
    "discovery": "discovery",
    "use_cases": "use_case",
    "glossary": "glossary",
    "invariants": "invariant",
    "scenarios": "scenario",
    "hypotheses": "hypothesis",
    "domain_models": "domain_model",
}
KINDS = tuple(FOLDER_KINDS.values())
KIND_FOLDERS = {kind: folder for folder, kind in FOLDER_KINDS.items()}
# Memories and discoveries have no numbers.
ID_PREFIXES = {
    "prd": "PRD",
    "epic": "EPIC",
    "spec": "SPEC",
    "rfc": "RFC",
    "adr": "ADR",
    "problem": "PROB",
    "solution": "SOL",
    "evidence": "EVID",
    "note": "NOTE",
    "refresh": "REF",
    "use_case": "UC",
    "glossary": "GLOS",
    "invariant": "INV",
    "scenario": "SCEN",
    "hypothesis": "HYP",
    "domain_model": "DM",
}
KINDS_OWING_NO_EVIDENCE = ("note", "memory")
STATUSES = {
    "draft": "Being written. Artifacts that depend on it do not count it yet.",
    "active": "In force.",
    "stale": "In force, but due for review.",
    "superseded": "Retired: something newer replaces it.",
    "deprecated": "Retired with no replacement.",
}
RETIRED = ("superseded", "deprecated")
DEPTHS = {
    "note": "A remark; the fewest content checks.",
    "tactical": "Small and easy to undo.",
    "standard": "Ordinary work.",
    "deep": "Hard to undo: more content checks and a higher exploit bar.",
    "critical": "The content checks of deep, and the highest exploit bar.",
}
DEPENDENCY_COSTS = {"informs": 0.1, "based_on": 0.1, "refines": 0.0, "depends_on": 0.0}
RELATIONS = (
    *DEPENDENCY_COSTS,
    "supersedes",
    "contradicts",
    "supports",
    "demonstrates",
    "covers",
    "triangulates",
    "references",
    "belongs_to",
)
VERDICT_SCORES = {"supports": 1.0, "weakens": 0.5, "refutes": 0.0}
TYPE_COSTS = {"test": 0.0, "measurement": 0.0, "benchmark": 0.1, "audit": 0.2}
PHASES = ("shape", "validate", "adi", "code", "test", "audit", "evidence", "done")
NO_PHASE = "unknown"
Bucket = Literal["EXPLORE", "INVESTIGATE", "EXPLOIT"]
BUCKETS: tuple[Bucket, ...] = get_args(Bucket)
PRESETS = {
    "standard": "Seven rules that follow the thresholds and the depth. One always matches.",
    "forgeplan-cli": "The five rules that the Forgeplan binary applies.",
}

_LONG_KINDS = {
    "evidencepack": "evidence",
    "problemcard": "problem",
    "solutionportfolio": "solution",
    "refreshreport": "refresh",
}
_KIND_SPELLINGS = {kind.replace("_", ""): kind for kind in KINDS} | _LONG_KINDS
STANDARD_ID = re.compile(rf"({'|'.join(ID_PREFIXES.values())})-([0-9]+)", re.IGNORECASE)
_MINTED_KEY = re.compile(r"[a-z_]++-.+-k[0-9a-f]{32}")
_LONGEST_KEY = 80
_NUMBERED = re.compile(r"([a-z]+)-([0-9]+)")
# Thai, Lao, Myanmar, Khmer, Japanese, Chinese and Korean, whose text touches an id with no space between.
UNSPACED_SCRIPTS = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u31ff\u3400-\u9fff\uac00-\ud7af"
    r"\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
LETTER = rf"[^\W_{UNSPACED_SCRIPTS}]"  # or digit
_HYPHENATED = re.compile(rf"(?<!{LETTER}){LETTER}++(?:-{LETTER}++)+")
_NUMBERED_PART = re.compile(r"(?<![^-])[A-Za-z]++-[0-9]++(?![^-])")


def word(text: str) -> str:
    """`Based-On` and `based on` are both `based_on`."""
    return intern("_".join(text.lower().replace("-", " ").split()))


def kind_of(text: str) -> str:
    return _KIND_SPELLINGS.get(word(text).replace("_", ""), word(text))


def name_key(name: str) -> str:
    """What all spellings of one id or slug share: `PRD-1` and `prd-001` are both `prd-001`."""
    key = name.strip().casefold()
    numbered = _NUMBERED.fullmatch(key)
    return intern(f"{numbered[1]}-{numbered[2].lstrip('0'):0>3}" if numbered else key)


def tidy_id(name: str) -> str:
    if standard := STANDARD_ID.fullmatch(name):
        return intern(f"{standard[1].upper()}-{standard[2]:0>3}")
    return name.lower() if name[:4].lower() == "mem-" else name


def slug_of(title: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", title.lower()))


def file_stem(name: str, title: str, key: str | None) -> str:
    """The one name, less `.md`, under which Forgeplan's reindex keeps an artifact."""
    return key or f"{name}-{slug_of(title) or 'untitled'}"


def is_minted(slug: str) -> bool:
    return _MINTED_KEY.fullmatch(slug.lower()) is not None


def minted_key(kind: str, title: str, digits: str) -> str:
    """A slug in the form that the newest Forgeplan builds mint. `digits` are 32 random hex digits."""
    room = _LONGEST_KEY - len(f"{kind}--k{digits}")
    words = slug_of(title)
    if len(words) > room:
        words = words[: room + 1].rpartition("-")[0] or words[:room]
    return f"{kind}-{words or 'document'}-k{digits}"


def possible_names(text: str, offset: int = 0) -> Iterator[tuple[str, Span]]:
    """Whatever in prose may be an id or a slug: each hyphenated word, then the ids inside it."""
    for found in _HYPHENATED.finditer(text):
        start = offset + found.start()
        yield found[0], Span(start, offset + found.end())
        if found[0].count("-") > 1:
            for part in _NUMBERED_PART.finditer(found[0]):
                yield part[0], Span(start + part.start(), start + part.end())


def telltale(key: str) -> bytes:
    """A pattern that any lower-cased line naming this key has: far quicker than resolving every word."""
    if numbered := re.fullmatch(r"([a-z]+)-0*([0-9]+)", key):
        return (
            rf"-(?<={numbered[1]}-)0*{numbered[2]}(?![0-9])".encode()
        )  # a search is quickest from a plain sign
    ascii_runs: list[str] = re.findall(r"[ -~]*", key)
    return re.escape(max(ascii_runs, key=len)).encode()


def suggested_phase(current: str) -> str | None:
    following = PHASES[PHASES.index(current) + 1 :] if current in PHASES else PHASES
    return following[0] if following else None


def nearest(name: str, known: Collection[str], most: int = 1, cutoff: float = 0.6) -> list[str]:
    spellings = {option.lower(): option for option in known}
    typed = name[:100].lower()

    def likeness(option: str) -> tuple[float, float, int]:
        # Ids differ in a few digits, so ties are the rule: prefer swapped digits, then a near number.
        matcher = SequenceMatcher(None, option, typed)
        differences = (place for place, letter in enumerate(option[: len(typed)]) if letter != typed[place])
        return matcher.ratio(), matcher.quick_ratio(), next(differences, 100)

    close = sorted(get_close_matches(typed, spellings, 40, cutoff), key=likeness, reverse=True)
    return [spellings[match] for match in close[:most]]


def unknown_name(what: str, name: str, known: Collection[str]) -> str:
    close = nearest(name, known)
    if close:
        return f"Unknown {what} {quote(name)}. Did you mean '{close[0]}'?"
    if len(known) <= 16:
        return f"Unknown {what} {quote(name)}. Use one of: {', '.join(known)}."
    return f"Unknown {what} {quote(name)}."
