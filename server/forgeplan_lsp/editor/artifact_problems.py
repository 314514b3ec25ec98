"""What is wrong with an artifact's file, apart from its verdict and its content checks."""

import re
from collections.abc import Iterator

from forgeplan_lsp.editor.evidence_problems import expiry_problems, field_problems
from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.files import Problem, Related, once_per_file
from forgeplan_lsp.engine.markdown import second_block
from forgeplan_lsp.engine.text import Span, listing, quote
from forgeplan_lsp.engine.vocabulary import name_key, slug_of, word
from forgeplan_lsp.engine.workspace import Workspace

_RESTATED = re.compile(r"^(id|status|depth):[ \t]*+[\"']?([\w-]++)", re.IGNORECASE | re.MULTILINE)
_TWINS_SHOWN = 5


def artifact_problems(workspace: Workspace, artifact: Artifact) -> list[Problem]:
    problems = [*artifact.problems, *duplicate_id(workspace, artifact), *_link_problems(workspace, artifact)]
    if error := workspace.state(artifact).error:
        problems.append(
            Problem("unreadable-state", f"{error} The phase counts as unknown.", artifact.id_span)
        )
    if artifact.is_evidence and not artifact.retired:
        problems += [*field_problems(artifact), *expiry_problems(artifact, workspace.now)]
    return problems + _hints(artifact)


def duplicate_id(workspace: Workspace, artifact: Artifact) -> list[Problem]:
    twins = workspace.graph.twins(artifact)
    if not twins:
        return []
    message = (
        f"{artifact.id} is also the id of {listing(twin.path for twin in twins)}. Give each file its own."
    )
    related = tuple(Related(twin, twin.id_span, f"Another {twin.id}") for twin in twins[:_TWINS_SHOWN])
    return [Problem("duplicate-id", message, artifact.id_span, related=related)]


def _link_problems(workspace: Workspace, artifact: Artifact) -> Iterator[Problem]:
    for link, outcome, _ in workspace.graph.judged_links(artifact):
        if outcome == "broken":
            message = (
                f"No readable artifact has the id or slug {quote(link.target)}, so this link does not count."
            )
            yield Problem("broken-link", message, link.span)
        elif outcome == "self":
            yield Problem("self-link", "A link from an artifact to itself does not count.", link.span)
        elif outcome == "repeated":
            message = (
                f"This repeats an earlier {link.relation} link to {quote(link.target)}, and does not count."
            )
            yield Problem("repeated-link", message, link.span)


@once_per_file
def _hints(artifact: Artifact) -> list[Problem]:
    return [*_contradictions(artifact), *_file_name(artifact)]


def _contradictions(artifact: Artifact) -> Iterator[Problem]:
    body = artifact.body
    block = second_block(body)
    if block is None:
        return
    differing = [
        found
        for found in _RESTATED.finditer(body, *block)
        if word(name_key(found[2])) != word(name_key(getattr(artifact, found[1].lower())))
    ]
    if differing:
        counted = listing(f"{found[1]}: {getattr(artifact, found[1].lower())}" for found in differing)
        message = f"This second block is only body text. What counts is the first, which has {counted}."
        start = artifact.body_start
        yield Problem(
            "second-frontmatter", message, Span(start + differing[0].start(), start + differing[0].end())
        )


def _file_name(artifact: Artifact) -> Iterator[Problem]:
    name, slug = artifact.path.partition("/")[2], slug_of(artifact.title)
    expected = f"{artifact.id}-{slug}.md"
    if name != expected and (slug or not name.startswith(artifact.id)):
        wanted = expected if slug else f"{artifact.id}-<slug of title>.md"
        message = f"`forgeplan reindex` drops this file unless it is named {wanted}"
        yield Problem("file-name", message, artifact.id_span)
