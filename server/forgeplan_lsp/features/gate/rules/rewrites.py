"""The gate rules decision-changed and record-changed: text is rewritten, and no score moves."""

import re
from collections.abc import Iterator

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.requirements.coverage import compute_coverage
from forgeplan_lsp.engine.requirements.ids import Key
from forgeplan_lsp.engine.requirements.statements import find_extents, find_requirements
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.markdown_links import find_links
from forgeplan_lsp.engine.syntax.sections import DECISION_HEADING, PROPOSAL_HEADING, find_sections
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import ID_PREFIXES, LETTER, STANDARD_ID, UNSPACED_SCRIPTS, possible_names
from forgeplan_lsp.features.authoring.citing_packs import cites
from forgeplan_lsp.features.authoring.new.drafts import find_subjects
from forgeplan_lsp.features.diagnostics.gate_codes import DECISION_CHANGED, RECORD_CHANGED
from forgeplan_lsp.features.gate.compare.comparison import Comparison
from forgeplan_lsp.features.gate.compare.differences import Difference
from forgeplan_lsp.features.gate.findings import Finding
from forgeplan_lsp.features.gate.rules.pack_results import PackResults

# By kind: what the deciding part is called, and how its headings start.
_PARTS = {
    "adr": ("decision", DECISION_HEADING),
    "rfc": ("proposal", rf"{PROPOSAL_HEADING}|(?:detailed )?design\b|architecture\b"),
    "prd": (
        "requirements",
        r"(?:(?:non.?)?functional )?requirements|n?frs?\b|(?:\w*функциональные )?требования",
    ),
}
_ID_PREFIXES = "|".join([*ID_PREFIXES.values(), "FR", "NFR", "AC", "SC", "REQ"])
_NOT_WORDS = regex(
    rf"""
      ^ (?: [ \t>] | [-+*][ \t] | [0-9]++[.)][ \t] )++      # indentation, bullets and quote marks
    | \[[ xX~-]\]                                           # a checkbox
    | (?:```|~~~) \w*+
    | </?(?:br|b|i|em|strong|p)\ ?/?>
    | \b (?:{_ID_PREFIXES}) -? [0-9]++ (?:\.[0-9]++)*+ \b
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_WORD = regex(rf"{LETTER}++|[{UNSPACED_SCRIPTS}]|[<>!]=|[<>≤≥≠%]")
_ADVICE = (
    "Add a pack with a result for the new text, or restore the text and supersede it with a new artifact."
)


def find_decision_changes(comparison: Comparison, results: PackResults) -> Iterator[Finding]:
    for later, earlier in comparison.sides.earlier_of.items():
        if later is earlier or earlier.kind not in _PARTS:
            continue
        if earlier.status not in ("active", "stale") or later.retired:
            continue
        name, headings = _PARTS[earlier.kind]
        old, new = (list(find_sections(artifact, headings)) for artifact in (earlier, later))
        reworded = _list_reworded_requirements(earlier, later)
        if results.has_new(later):
            changed = _list_resting_on_old_results(comparison, results, later, reworded)
            if not changed:
                continue
        elif reworded or _words(earlier, old) != _words(later, new):
            changed = _list_changed_requirements(earlier, later)
        else:
            continue
        span = new[0][0] if new else later.id_span
        cause = Difference(earlier, later, "text", f"its {name} changed", span)
        message = f"The {name} of {later.id} changed, but the new text has no result."
        if changed:
            message += f" The change affects {listing(changed, 10)}."
        yield Finding(DECISION_CHANGED, later, span, message, (cause,), warning=_ADVICE)


def _list_reworded_requirements(earlier: Artifact, later: Artifact) -> set[Key]:
    """Those whose old words are gone. Moving or renumbering one does not count."""
    kept = set(map(tuple, _read_requirement_words(later).values()))
    return {key for key, words in _read_requirement_words(earlier).items() if tuple(words) not in kept}


def _list_resting_on_old_results(
    comparison: Comparison, results: PackResults, later: Artifact, reworded: set[Key]
) -> list[str]:
    """The ids of reworded requirements that would be shown with evidence for their old text only."""
    return [
        requirement.id
        for requirement, _, evidence in compute_coverage(comparison.after, later)
        if requirement.key in reworded and evidence and not any(results.is_new(it.pack) for it in evidence)
    ]


def _list_changed_requirements(earlier: Artifact, later: Artifact) -> list[str]:
    """The ids of those that were reworded, added or removed."""
    old, new = _read_requirement_words(earlier), _read_requirement_words(later)
    requirements = {**find_requirements(earlier), **find_requirements(later)}
    return [requirement.id for key, requirement in requirements.items() if old.get(key) != new.get(key)]


def _read_requirement_words(artifact: Artifact) -> dict[Key, list[str]]:
    shown = _hide_destinations(artifact)
    return {key: _split_words(shown[start:end]) for key, (start, end) in find_extents(artifact).items()}


def _words(artifact: Artifact, sections: list[tuple[Span, Span]]) -> list[str]:
    shown = _hide_destinations(artifact)
    return _split_words("\n".join(shown[start:end] for _, (start, end) in sections))


def _hide_destinations(artifact: Artifact) -> str:
    shown = list(artifact.markdown.visible)
    for link in find_links(artifact.markdown):  # a rename changes destinations
        start, end = link.destination
        shown[start:end] = " " * (end - start)
    return "".join(shown)


def _split_words(text: str) -> list[str]:
    return _WORD.findall(_NOT_WORDS.sub(" ", text).casefold())


def find_record_changes(
    comparison: Comparison, results: PackResults, found: list[Finding]
) -> Iterator[Finding]:
    """Yields the new mentions in recorded packs, and the changes of kind that no other finding names."""
    named = {cause for finding in found for cause in finding.causes}
    for difference in comparison.differences:
        if difference.aspect == "kind" and difference not in named:
            yield Finding(RECORD_CHANGED, difference.file, difference.span, f"{difference}.")
    for pack, earlier in comparison.sides.earlier_of.items():
        if not pack.is_evidence or pack.retired or pack.text.value == earlier.text.value:
            continue
        if not results.is_new(pack) and (names := _new_mentions(comparison, earlier, pack)):
            message = (
                f"The text of {pack.id} was edited to name {listing(names)}. "
                "Check that the recorded result is really about it."
            )
            yield Finding(RECORD_CHANGED, pack, pack.id_span, message)


def _new_mentions(comparison: Comparison, earlier: Artifact, pack: Artifact) -> list[str]:
    after, earlier_of = comparison.after, comparison.sides.earlier_of
    known = {pack, *find_subjects(after, pack)}
    added_text = "\n".join(_lines(pack) - _lines(earlier))
    existing = [
        other.id
        for other in after.artifacts()
        if other not in known
        and _has_prefix_of(other, added_text)  # much faster than `cites`
        and cites(pack, other)
        and not (cites(earlier, other) or cites(earlier, earlier_of.get(other, other)))
    ]
    # The artifact may be created on the later branch.
    added = _ids_in(pack) - _ids_in(earlier)
    return existing + sorted(name for name in added if not after.graph.resolve(name))


def _lines(pack: Artifact) -> set[str]:
    visible = pack.markdown.visible[pack.markdown.content_start :]
    return set(f"{pack.title}\n{visible}".casefold().split("\n"))


def _has_prefix_of(artifact: Artifact, text: str) -> bool:
    parts = (name.partition("-") for name in artifact.names)
    return any(prefix + hyphen in text for prefix, hyphen, _ in parts)


def _ids_in(pack: Artifact) -> set[str]:
    names = possible_names("\n".join(_lines(pack)))
    return {name.upper() for name, _ in names if STANDARD_ID.fullmatch(name)}
