"""The later workspace of a comparison, with some of the differences undone."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.syntax.artifact import Artifact, Link
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Edit, apply_edits, insert_text
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.compare.differences import (
    FRONTMATTER_FIELDS,
    RESULT_FIELDS,
    Difference,
    Sides,
)


def undo_differences(sides: Sides, differences: Iterable[Difference]) -> Workspace:
    """Returns a trial workspace with the later paths and names. Use it for scores only, not for display."""
    by_slot = defaultdict(list)
    for difference in differences:
        by_slot[difference.slot].append(difference)
    trial = sides.after.fork()
    for slot, undone in sorted(by_slot.items()):
        trial.put(slot, _file(sides, undone))
    return trial


def _file(sides: Sides, undone: list[Difference]) -> File | None:
    earlier, later = undone[0].before, undone[0].after
    aspects = {difference.aspect for difference in undone}
    if isinstance(earlier, Config) and isinstance(later, Config):
        return _config(earlier, later, aspects)
    if "added" in aspects or not isinstance(earlier, Artifact):
        return None
    if not isinstance(later, Artifact):
        return replace(earlier, path=undone[0].slot, links=sides.links_after_renames(earlier))

    def source(aspect: str) -> Artifact:
        return earlier if aspect in aspects else later

    mixed = replace(
        source("text"),
        path=later.path,
        id=later.id,
        slug=later.slug,
        declared=source("checked_at").declared,
        links=_links(sides, earlier, later, undone),
        **{field: getattr(source(field), field) for field in FRONTMATTER_FIELDS},
    )
    if not mixed.is_evidence:
        return mixed
    return _with_result(mixed, {field: read(source(field)) for field, read in RESULT_FIELDS.items()})


def _with_result(pack: Artifact, result: dict[str, object]) -> Artifact:
    """Returns the pack with this result written at the start of its body.

    The first plain line of a field counts, and an invalid value such as `None` sets nothing.
    A weaker result further down would override it, so those lines are rewritten too.
    """
    if all(read(pack) == result[field] for field, read in RESULT_FIELDS.items()):
        return pack
    lines = "".join(f"\n{field}: {value}" for field, value in (result | {"source_tier": None}).items())
    verdicts = (
        statement.value_span
        for statement in read_evidence_fields(pack).statements
        if statement.field == "verdict" and statement.value
    )
    edits = [
        insert_text(pack.body_start, f"{lines}\n"),
        *(Edit(span, str(result["verdict"])) for span in verdicts),
    ]
    return replace(pack, stored=apply_edits(pack.text.value, edits).encode())


def _links(sides: Sides, earlier: Artifact, later: Artifact, undone: list[Difference]) -> tuple[Link, ...]:
    def link_keys(aspect: str) -> set[tuple[str, str]]:
        return {
            sides.link_key(difference.link)
            for difference in undone
            if difference.aspect == aspect and difference.link
        }

    old, added, removed = (
        sides.links_after_renames(earlier),
        link_keys("link-added"),
        link_keys("link-removed"),
    )
    links = [link for link in later.links if sides.link_key(link) not in added]
    if any(difference.aspect == "link-order" for difference in undone):
        places = {sides.link_key(link): place for place, link in enumerate(old)}
        links.sort(key=lambda link: places.get(sides.link_key(link), len(old)))
    for place, link in enumerate(old):
        if sides.link_key(link) in removed:
            links.insert(place, link)
    return tuple(links)


def _config(earlier: Config, later: Config, aspects: set[str]) -> Config:
    fpf = later.fpf
    for section, _, key in (aspect.partition(".") for aspect in aspects - {"rules"}):
        old = getattr(getattr(earlier.fpf, section), key)
        fpf = replace(fpf, **{section: replace(getattr(fpf, section), **{key: old})})
    return replace(later, fpf=fpf, rules=earlier.rules if "rules" in aspects else later.rules)
