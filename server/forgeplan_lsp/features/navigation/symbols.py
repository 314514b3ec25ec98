"""Definition, references and symbols for ids and slugs, in links and in prose."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.rules.config import Config, Policy, Rule
from forgeplan_lsp.engine.rules.presets import read_preset_file
from forgeplan_lsp.engine.rules.verdict import find_shown_verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact, find_title_span
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import mention_pattern, name_key, possible_names
from forgeplan_lsp.engine.workspace import Workspace

_LONGEST_NAME = 300
_SYMBOLS_SHOWN = 500


class Place(NamedTuple):
    file: File
    span: Span


class NameAtCursor(NamedTuple):
    span: Span
    targets: list[Artifact]


def is_header(artifact: Artifact, offset: int) -> bool:
    """Whether the offset is in the frontmatter or the title."""
    return offset < artifact.body_start or find_title_span(artifact).holds(offset)


def find_mention_at(workspace: Workspace, file: File, offset: int) -> NameAtCursor | None:
    nearby = Span(max(0, offset - _LONGEST_NAME), offset + _LONGEST_NAME)
    return next(
        (mention for mention in _mentions(workspace, file, nearby) if mention.span.holds(offset)), None
    )


def find_rule_place(workspace: Workspace, rule: Rule) -> Place:
    config = workspace.config
    return Place(config if rule.source == "config" else read_preset_file(config.preset), rule.span)


def find_rule_at(config: Config, offset: int) -> str | None:
    """Returns the rule or policy whose name is on this line."""
    own: list[Rule | Policy] = [*(rule for rule in config.rules if rule.source == "config"), *config.policies]
    return next((rule.name for rule in own if config.text.line_span(rule.span.start).holds(offset)), None)


def find_definition(workspace: Workspace, file: File, offset: int) -> list[Place]:
    if isinstance(file, Artifact) and file.id_span.holds(offset):
        verdict = find_shown_verdict(workspace, file)
        if verdict and verdict.winner:
            return [find_rule_place(workspace, verdict.winner)]
    mention = find_mention_at(workspace, file, offset)
    return [Place(target, target.id_span) for target in mention.targets] if mention else []


def find_targets(workspace: Workspace, file: File, offset: int) -> list[Artifact]:
    if mention := find_mention_at(workspace, file, offset):
        return mention.targets
    return [file] if isinstance(file, Artifact) and is_header(file, offset) else []


def find_references(
    workspace: Workspace, targets: list[Artifact], with_declaration: bool
) -> Job[list[Place]]:
    paths = {target.path for target in targets}
    candidate = re.compile(b"|".join(mention_pattern(name) for target in targets for name in target.names))
    places = []
    for artifact in workspace.artifacts():
        yield
        lines = artifact.raw.lower().splitlines() if candidate.search(artifact.raw.lower()) else []
        for number in (number for number, line in enumerate(lines) if candidate.search(line)):
            line = artifact.text.line_span(artifact.text.line_starts[number])
            spans = {
                mention.span
                for mention in _mentions(workspace, artifact, line)
                if paths & {t.path for t in mention.targets}
            }
            if not with_declaration and artifact.path in paths:
                spans = {span for span in spans if not span.touches(artifact.id_span)}
            starts = {span.start: span for span in sorted(spans)}
            places += [Place(artifact, span) for span in starts.values()]
    return places


def find_result_place(artifact: Artifact) -> int:
    """Returns where to put the cursor: a pack's first blank field, a date to renew, or the first section."""
    fields = read_evidence_fields(artifact)
    missing = [name for name in ("verdict", "congruence_level") if not fields.value(name)]
    stated = fields.counted | fields.attempts
    if artifact.is_evidence and missing:
        return stated[missing[0]].span.end if missing[0] in stated else find_title_span(artifact).end
    if artifact.valid_until:
        return artifact.frontmatter().get("valid_until").span.end
    sections = (heading.span.end for heading in artifact.markdown.headings() if heading.level > 1)
    return min(next(sections, find_title_span(artifact).end) + 1, len(artifact.text.value))


def find_rename_target(workspace: Workspace, file: File, offset: int) -> tuple[Artifact, Span] | None:
    """Returns the artifact whose id is at the offset, and the span of that id."""
    mention = find_mention_at(workspace, file, offset)
    if isinstance(file, Artifact) and file.id_span.holds(offset):
        written = file.text.value.find(file.written_id, *file.id_span)
        return file, Span(written, written + len(file.written_id)) if written >= 0 else file.id_span
    if mention is None:
        return None
    name = file.text[mention.span]
    targets = [target for target in mention.targets if target.path == file.path] or mention.targets
    if targets[1:]:
        raise Refusal(
            f"More than one file has the id {name}.", "Open the one to rename, and rename it there."
        )
    if name_key(name) != name_key(targets[0].id):
        raise Refusal("A slug cannot be renamed.", f"Rename the id {targets[0].id} instead.")
    return targets[0], mention.span


def find_symbols(workspace: Workspace, query: str) -> list[Artifact]:
    """Returns the artifacts whose id, slug and title contain every word of the query."""
    words = query.casefold().split()
    matching = (
        artifact
        for artifact in workspace.artifacts()
        if (label := f"{artifact.id} {artifact.slug} {artifact.title}".casefold())
        and all(w in label for w in words)
    )
    return list(dict.fromkeys([*workspace.graph.resolve(query), *islice(matching, _SYMBOLS_SHOWN)]))


def _mentions(workspace: Workspace, file: File, within: Span) -> Iterator[NameAtCursor]:
    text = file.text
    names = [
        (name, span)
        for name, span in possible_names(text[within], within.start)
        if not text.value.startswith("@", span.end)  # in another project
    ]
    if isinstance(file, Artifact) and within.start < file.body_start:
        # A word in prose needs a hyphen to count as a name. A link's target does not.
        names += [
            (link.target, link.span)
            for link in file.links
            if "-" not in link.target and link.span.touches(within)
        ]
    for name, span in names:
        if targets := workspace.graph.resolve(name):
            yield NameAtCursor(span, targets)
