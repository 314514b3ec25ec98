"""Forgeplan's kinds, statuses, relations and ids, and their accepted spellings."""

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache
from sys import intern
from typing import Literal, get_args

from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.text import Span

CONFIG_PATH = "config.yaml"
IGNORE_PATH = ".gitignore"
STATE_FOLDER = "state"
INDEX_FOLDER = "lance"  # the Forgeplan binary's index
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
KINDS_WITHOUT_EVIDENCE = ("note", "memory")
STATUSES = {
    "draft": "Being written. It does not affect the scores of artifacts that depend on it.",
    "active": "Accepted and in use.",
    "stale": "In use, but needs to be checked again.",
    "superseded": "Retired: something newer replaces it.",
    "deprecated": "Retired with no replacement.",
}
RETIRED = ("superseded", "deprecated")
DEPTHS = {
    "note": "A short note. It has the fewest content checks.",
    "tactical": "Small and easy to undo.",
    "standard": "Ordinary work.",
    "deep": "Hard to undo: more content checks and a higher EXPLOIT threshold.",
    "critical": "The same content checks as deep, and the highest EXPLOIT threshold.",
}
DEPENDENCY_PENALTIES = {"informs": 0.1, "based_on": 0.1, "refines": 0.0, "depends_on": 0.0}
RELATIONS = (
    *DEPENDENCY_PENALTIES,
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
TYPE_PENALTIES = {"test": 0.0, "measurement": 0.0, "benchmark": 0.1, "audit": 0.2}
PHASES = ("shape", "validate", "adi", "code", "test", "audit", "evidence", "done")
NO_PHASE = "unknown"
UNREADABLE_PHASE = "unreadable"  # only for display. Rules see NO_PHASE
Bucket = Literal["EXPLORE", "INVESTIGATE", "EXPLOIT"]
BUCKETS: tuple[Bucket, ...] = get_args(Bucket)
RANKS = {"EXPLORE": 0, None: 1, "INVESTIGATE": 1, "EXPLOIT": 2}  # None: no rule matches
BUCKET_MEANINGS: dict[Bucket, str] = {
    "EXPLORE": "Not proven",
    "INVESTIGATE": "Partly trusted",
    "EXPLOIT": "Trusted",
}
TERMS = {
    "R_eff": "R_eff is trust, from 0 to 1: the score of the weakest evidence or dependency.",
    "pack": "An evidence pack records one test or audit. Its congruence level (CL) says how close its "
    "context is to the real one, from CL0 (opposed) to CL3 (the same).",
    "phase": "The phase is how far the work has come, from shape to done. Setting it is optional.",
}
PRESETS = {
    "standard": "Seven rules that use the thresholds and the depth. At least one always matches.",
    "forgeplan-cli": "The five rules that the Forgeplan binary applies.",
}

# By spelling alone, `and` is closest to `any`, which means the opposite.
_SYNONYMS = {"and": "all", "or": "any", "=": "eq", "==": "eq", "!=": "ne"}
_SYNONYMS |= {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_LONG_KINDS = {
    "evidencepack": "evidence",
    "problemcard": "problem",
    "solutionportfolio": "solution",
    "refreshreport": "refresh",
}
_KIND_SPELLINGS = {kind.replace("_", ""): kind for kind in KINDS} | _LONG_KINDS
STANDARD_ID = regex(rf"({'|'.join(ID_PREFIXES.values())})-([0-9]+)", re.IGNORECASE)
_MINTED_KEY = regex(r"[a-z_]++-.+-k[0-9a-f]{32}")
_LONGEST_KEY = 80
_NUMBERED = regex(r"([a-z]+)-([0-9]+)")
# Thai, Lao, Myanmar, Khmer, Japanese, Chinese and Korean: text can be next to an id without a space.
UNSPACED_SCRIPTS = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u31ff\u3400-\u9fff\uac00-\ud7af"
    r"\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
LETTER = rf"[^\W_{UNSPACED_SCRIPTS}]"  # or digit
_HYPHENATED = regex(rf"(?<!{LETTER}){LETTER}++(?:-{LETTER}++)+")
_NUMBERED_PART = regex(r"(?<![^-])[A-Za-z]++-[0-9]++(?![^-])")


@lru_cache(maxsize=256)
@lru_cache(maxsize=512)
def normalize_word(text: str) -> str:
    """Normalize a keyword: `Based-On` and `based on` both become `based_on`."""
    return intern("_".join(text.lower().replace("-", " ").split()))


@lru_cache(maxsize=64)
def kind_of(text: str) -> str:
    """Return the standard spelling of a kind. An unknown kind is only normalized."""
    return _KIND_SPELLINGS.get(normalize_word(text).replace("_", ""), normalize_word(text))


def is_decision(kind: str) -> bool:
    return kind != "evidence" and kind not in KINDS_WITHOUT_EVIDENCE


@lru_cache(maxsize=512)
def name_key(name: str) -> str:
    """Normalize an id or slug for lookup: `PRD-1` and `prd-001` both become `prd-001`."""
    key = name.strip().casefold()
    numbered = _NUMBERED.fullmatch(key)
    return intern(f"{numbered[1]}-{numbered[2].lstrip('0'):0>3}" if numbered else key)


def tidy_id(name: str) -> str:
    """Return the standard spelling of an id, such as ADR-003 for adr-3."""
    if standard := STANDARD_ID.fullmatch(name):
        return intern(f"{standard[1].upper()}-{standard[2]:0>3}")
    return name.lower() if name[:4].lower() == "mem-" else name


def slug_of(title: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", title.lower()))


def file_stem(name: str, title: str, key: str | None) -> str:
    """The file name, without `.md`, that Forgeplan's reindex expects for an artifact."""
    return key or f"{name}-{slug_of(title) or 'untitled'}"


def is_minted(slug: str) -> bool:
    return _MINTED_KEY.fullmatch(slug.lower()) is not None


def mint_key(kind: str, title: str, digits: str) -> str:
    """Build a key in the format of the newest Forgeplan builds. `digits` is 32 random hex digits."""
    room = _LONGEST_KEY - len(f"{kind}--k{digits}")
    words = slug_of(title)
    if len(words) > room:
        words = words[: room + 1].rpartition("-")[0] or words[:room]
    return f"{kind}-{words or 'document'}-k{digits}"


def possible_names(text: str, offset: int = 0) -> Iterator[tuple[str, Span]]:
    """Yield each possible id or slug in prose: every hyphenated word, then the ids inside it."""
    for found in _HYPHENATED.finditer(text):
        start = offset + found.start()
        yield found[0], Span(start, offset + found.end())
        if found[0].count("-") > 1:
            for part in _NUMBERED_PART.finditer(found[0]):
                yield part[0], Span(start + part.start(), start + part.end())


def mention_pattern(key: str) -> bytes:
    """A regex that matches any lowercased line that mentions this key. Use it as a fast first filter."""
    if numbered := re.fullmatch(r"([a-z]+)-0*([0-9]+)", key):
        # The pattern starts with a literal character, which makes the search faster.
        return rf"-(?<={numbered[1]}-)0*{numbered[2]}(?![0-9])".encode()
    ascii_runs: list[str] = re.findall(r"[ -~]*", key)
    return re.escape(max(ascii_runs, key=len)).encode()


def describe_phase(phase: str) -> str:
    return "no phase set" if phase == NO_PHASE else f"phase {phase}"


def suggest_phase(current: str) -> str | None:
    following = PHASES[PHASES.index(current) + 1 :] if current in PHASES else PHASES
    return following[0] if following else None


def find_nearest(name: str, known: Collection[str], most: int = 1, cutoff: float = 0.6) -> list[str]:
    spellings = {option.lower(): option for option in known}
    typed = name[:100].lower()

    def similarity(option: str) -> tuple[float, float, int]:
        # Ids differ in only a few digits, so ties are common. Prefer swapped digits, then a close number.
        matcher = SequenceMatcher(None, option, typed)
        differences = (place for place, letter in enumerate(option[: len(typed)]) if letter != typed[place])
        return matcher.ratio(), matcher.quick_ratio(), next(differences, 100)

    close = sorted(get_close_matches(typed, spellings, 40, cutoff), key=similarity, reverse=True)
    return [spellings[match] for match in close[:most]]


def suggest_name(name: str, known: Collection[str]) -> str | None:
    """The known name that was probably meant."""
    if (synonym := _SYNONYMS.get(name.strip().lower())) in known:
        return synonym
    shuffled = [option for option in known if sorted(option.lower()) == sorted(name.lower())]
    # A lower cutoff pairs unrelated words, such as `tags` and `status`.
    return next(iter(find_nearest(name, shuffled) or find_nearest(name, known, cutoff=0.7)), None)


def describe_unknown_name(what: str, name: str, known: Collection[str], most_listed: int = 16) -> str:
    if suggestion := suggest_name(name, known):
        return f"Unknown {what} {quote(name)}. Did you mean '{suggestion}'?"
    if len(known) <= most_listed:
        return f"Unknown {what} {quote(name)}. Use one of: {', '.join(known)}."
    return f"Unknown {what} {quote(name)}."
