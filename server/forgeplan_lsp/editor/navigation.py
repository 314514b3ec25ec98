"""Definition, references and symbols for ids and slugs, in links and in prose."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.config import Config, Rule, preset_file
from forgeplan_lsp.engine.rules.verdict import shown_verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact, title_span
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import possible_names
from forgeplan_lsp.engine.workspace import Workspace

_LONGEST_NAME = 300
_SYMBOLS_SHOWN = 500


class Place(NamedTuple):
    file: File
    span: Span


class Mention(NamedTuple):
    span: Span
    targets: list[Artifact]


def is_header(artifact: Artifact, offset: int) -> bool:
    """On the frontmatter or the title."""
    return offset < artifact.body_start or title_span(artifact).holds(offset)


def mention_at(workspace: Workspace, file: File, offset: int) -> Mention | None:
    nearby = Span(max(0, offset - _LONGEST_NAME), offset + _LONGEST_NAME)
    return next((it for it in _mentions(workspace, file, nearby) if it.span.holds(offset)), None)


def rule_place(workspace: Workspace, rule: Rule) -> Place:
    config = workspace.config
    return Place(config if rule.source == "config" else preset_file(config.preset), rule.span)


def rule_at(config: Config, offset: int) -> Rule | None:
    own = (rule for rule in config.rules if rule.source == "config")
    return next((rule for rule in own if config.text.line_span(rule.span.start).holds(offset)), None)


def definition(workspace: Workspace, file: File, offset: int) -> list[Place]:
    if isinstance(file, Artifact) and file.id_span.holds(offset):
        verdict = shown_verdict(workspace, file)
        if verdict and verdict.winner:
            return [rule_place(workspace, verdict.winner)]
    mention = mention_at(workspace, file, offset)
    return [Place(target, target.id_span) for target in mention.targets] if mention else []


def references(workspace: Workspace, file: File, offset: int, with_declaration: bool) -> Job[list[Place]]:
    mention = mention_at(workspace, file, offset)
    if mention:
        targets = mention.targets
    elif isinstance(file, Artifact) and is_header(file, offset):
        targets = [file]
    else:
        return []
    paths = {target.path for target in targets}
    telltale = re.compile(b"|".join(_telltale(name) for target in targets for name in target.names))
    places = []
    for artifact in workspace.artifacts():
        yield
        lines = artifact.raw.lower().splitlines() if telltale.search(artifact.raw.lower()) else []
        for number in (number for number, line in enumerate(lines) if telltale.search(line)):
            line = artifact.text.line_span(artifact.text.line_starts[number])
            spans = {
                it.span for it in _mentions(workspace, artifact, line) if paths & {t.path for t in it.targets}
            }
            if not with_declaration and artifact.path in paths:
                spans = {span for span in spans if not span.touches(artifact.id_span)}
            starts = {span.start: span for span in sorted(spans)}
            places += [Place(artifact, span) for span in starts.values()]
    return places


def symbols(workspace: Workspace, query: str) -> list[Artifact]:
    """Artifacts whose id, slug and title hold every word of the query."""
    words = query.casefold().split()
    holding = (
        artifact
        for artifact in workspace.artifacts()
        if (label := f"{artifact.id} {artifact.slug} {artifact.title}".casefold())
        and all(w in label for w in words)
    )
    return list(dict.fromkeys([*workspace.graph.resolve(query), *islice(holding, _SYMBOLS_SHOWN)]))


def _mentions(workspace: Workspace, file: File, within: Span) -> Iterator[Mention]:
    text = file.text
    names = [
        (name, span)
        for name, span in possible_names(text[within], within.start)
        if not text.value.startswith("@", span.end)  # in another project
    ]
    if isinstance(file, Artifact) and within.start < file.body_start:
        # A link's target need not have a hyphen; a word in prose must.
        names += [
            (link.target, link.span)
            for link in file.links
            if "-" not in link.target and link.span.touches(within)
        ]
    for name, span in names:
        if targets := workspace.graph.resolve(name):
            yield Mention(span, targets)


def _telltale(key: str) -> bytes:
    """A pattern that any lower-cased line naming this key has: far quicker than resolving every word."""
    if numbered := re.fullmatch(r"([a-z]+)-0*([0-9]+)", key):
        return rf"{numbered[1]}-0*{numbered[2]}(?![0-9])".encode()
    ascii_runs: list[str] = re.findall(r"[ -~]*", key)
    return re.escape(max(ascii_runs, key=len)).encode()
