"""The differences between two workspaces. Each is one link, field or setting that can affect a verdict."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.syntax.artifact import Artifact, Link
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.records import FILE_START, File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import name_key
from forgeplan_lsp.engine.workspace import Workspace

FRONTMATTER_FIELDS = ("status", "depth", "kind", "tags", "valid_until")
RESULT_FIELDS: dict[str, Callable[[Artifact], Any]] = {
    "verdict": lambda pack: read_evidence_fields(pack).verdict,
    "congruence_level": lambda pack: read_evidence_fields(pack).stated_level,
    "evidence_type": lambda pack: read_evidence_fields(pack).type,
}
_SETTINGS = ("thresholds", "depth_adjustments", "cl_penalties", "decay", "weights")


@dataclass(frozen=True, eq=False)
class Difference:
    """`aspect` is added, deleted, link-added, link-removed, link-order, text, or a field or setting."""

    before: File | None
    after: File | None
    aspect: str
    detail: str = ""
    span: Span = FILE_START  # in the file as it is now
    link: Link | None = None

    @property
    def file(self) -> File:
        file = self.after or self.before
        assert file is not None
        return file

    @property
    def slot(self) -> str:
        """The file's path in a trial workspace. A deleted file gets its own, since its path may be reused."""
        return self.file.path if self.after else f"{self.file.path}\0"

    @property
    def name(self) -> str:
        return self.file.id if isinstance(self.file, Artifact) else self.file.path

    @property
    def line(self) -> int:
        return self.file.text.line_of(self.span.start) + 1

    def __str__(self) -> str:
        return f"{self.name} edited: {self.detail}" if self.detail else f"{self.name} {self.aspect}"


@dataclass
class Sides:
    before: Workspace
    after: Workspace
    earlier_of: dict[Artifact, Artifact]

    def __post_init__(self) -> None:
        self.later_of = {earlier: later for later, earlier in self.earlier_of.items()}
        configs = (self.before.config, self.after.config)
        self._reads_text = any("overall" in config.fields_in_use | config.policy_fields for config in configs)

    def differences(self) -> Iterator[Difference]:
        for later in self.after.artifacts():
            earlier = self.earlier_of.get(later)
            if earlier is None:
                detail = "it can be read again" if later.path in self.before.unreadable else ""
                yield Difference(None, later, "added", detail, later.id_span)
                yield from self._links_to_old_packs(later)
            elif earlier is not later:
                yield from _of_fields(earlier, later)
                if self._reads_text and earlier.text.value != later.text.value:
                    yield Difference(earlier, later, "text", "its text", later.id_span)
            if earlier and earlier.links + later.links:
                yield from self._of_links(earlier, later)
        for gone in (artifact for artifact in self.before.artifacts() if artifact not in self.later_of):
            detail = "it can no longer be read" if gone.path in self.after.unreadable else ""
            yield Difference(gone, None, "deleted", detail)
        yield from _of_config(self.before.config, self.after.config)

    def links_after_renames(self, earlier: Artifact) -> tuple[Link, ...]:
        """Returns the earlier artifact's links, using the new name of each renamed target."""
        return tuple(
            self._following_rename(link) for link in earlier.links if not self._starts_to_count(earlier, link)
        )

    def link_key(self, link: Link) -> tuple[str, str]:
        """Returns a key for the link that is the same whether it uses the target's id or slug."""
        holders = self.after.graph.holders(link.key)
        return link.relation, holders[0] if len(holders) == 1 else link.key

    def _starts_to_count(self, source: Artifact, link: Link) -> bool:
        """Whether a broken link got a target by a rename or, for a pack, in any way. It is then new."""
        holders = (self.after.graph[path] for path in self.after.graph.holders(link.key))
        return not self.before.graph.holders(link.key) and any(
            source.is_evidence or target in self.earlier_of for target in holders
        )

    def _links_to_old_packs(self, new: Artifact) -> Iterator[Difference]:
        """A new decision's other links are part of adding it, but these make a claim about old evidence."""
        for link in new.links if new.is_decision else ():
            if any(
                pack.is_evidence and pack in self.earlier_of for pack in self.after.graph.resolve(link.key)
            ):
                yield Difference(
                    new, new, "link-added", f"link {link.relation} {link.target} added", link.span, link
                )

    def _following_rename(self, link: Link) -> Link:
        holders = self.before.graph.holders(link.key)
        later = self.later_of.get(self.before.graph[holders[0]]) if len(holders) == 1 else None
        if later is None or link.key in later.names:
            return link
        return link._replace(target=later.handle, key=name_key(later.handle))

    def _of_links(self, earlier: Artifact, later: Artifact) -> Iterator[Difference]:
        followed = self.links_after_renames(earlier)
        if followed == later.links:
            return
        old, new = ({self.link_key(link): link for link in links} for links in (followed, later.links))
        place = later.frontmatter().entries.get("links")
        span = place.place if place else later.id_span
        for link in (old[key] for key in old if key not in new):
            detail = f"link {link.relation} {link.target} removed"
            yield Difference(earlier, later, "link-removed", detail, span, link)
        for link in (new[key] for key in new if key not in old):
            detail = f"link {link.relation} {link.target} added"
            yield Difference(earlier, later, "link-added", detail, link.span, link)
        if [key for key in old if key in new] != [key for key in new if key in old]:
            yield Difference(earlier, later, "link-order", "its links reordered", span)


def _of_fields(earlier: Artifact, later: Artifact) -> Iterator[Difference]:
    for field in FRONTMATTER_FIELDS:
        old, new = getattr(earlier, field), getattr(later, field)
        if old != new:
            node = later.frontmatter().entries.get(field)
            yield Difference(
                earlier,
                later,
                field,
                _describe_change(field, old, new),
                node.place if node else later.id_span,
            )
    if not (earlier.is_evidence and later.is_evidence):
        return
    if earlier.declared.has_recorded_pass != later.declared.has_recorded_pass:  # rules can ask for it
        detail = f"a pass of its checks is {'' if later.declared.has_recorded_pass else 'no longer '}recorded"
        yield Difference(earlier, later, "checked_at", detail, later.declared.key_span or later.id_span)
    for field, read in RESULT_FIELDS.items():
        if read(earlier) != read(later):
            stated = read_evidence_fields(later).counted.get(field)
            detail = _describe_change(field, read(earlier), read(later))
            yield Difference(earlier, later, field, detail, stated.span if stated else later.id_span)


def _of_config(earlier: Config, later: Config) -> Iterator[Difference]:
    fpf = later.root.get("fpf")
    for section in _SETTINGS:
        for key, old in vars(getattr(earlier.fpf, section)).items():
            if old != (new := getattr(getattr(later.fpf, section), key)):
                setting = f"{section}.{key}"
                yield Difference(
                    earlier,
                    later,
                    setting,
                    _describe_change(setting, old, new),
                    fpf.get(section).get(key).place,
                )
    old_rules, new_rules = (
        [(rule.name, rule.action, rule.condition) for rule in c.rules] for c in (earlier, later)
    )
    if old_rules != new_rules:
        names = dict.fromkeys(
            rule[0] for rule in new_rules + old_rules if (rule in old_rules) != (rule in new_rules)
        )
        detail = f"the rules {listing(names, 3)}" if names else "the order of the rules"
        if earlier.preset != later.preset:
            detail = _describe_change("preset", earlier.preset, later.preset)
        yield Difference(earlier, later, "rules", detail, fpf.get("rules").place)


def _describe_change(field: str, old: Any, new: Any) -> str:
    def shown(value: Any) -> str:
        if value is None or value == ():
            return "none"
        if field == "valid_until":
            return f"{value:%Y-%m-%d}"
        return listing(value) if isinstance(value, tuple) else str(value)

    return f"{field} {shown(old)} -> {shown(new)}"
