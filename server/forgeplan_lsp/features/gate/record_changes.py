"""The gate's note record-changed: an edit that moves no score, but changes what a record is about."""

from collections.abc import Iterator

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import STANDARD_ID, possible_names
from forgeplan_lsp.features.advice.answers import cites
from forgeplan_lsp.features.authoring.new.drafts import find_subjects
from forgeplan_lsp.features.diagnostics.gate_codes import RECORD_CHANGED
from forgeplan_lsp.features.gate.comparison import Comparison
from forgeplan_lsp.features.gate.findings import Finding
from forgeplan_lsp.features.gate.results import PackResults


def record_changes(comparison: Comparison, results: PackResults, found: list[Finding]) -> Iterator[Finding]:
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
