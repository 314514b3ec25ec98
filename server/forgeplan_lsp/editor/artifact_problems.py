"""What is wrong with an artifact's file, apart from its verdict and its content checks."""

import re
from collections.abc import Iterator

from forgeplan_lsp.editor.evidence_problems import expiry_problems, field_problems
from forgeplan_lsp.editor.link_problems import link_problems
from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.files import Problem, Related, once_per_file
from forgeplan_lsp.engine.phases import state_path
from forgeplan_lsp.engine.text import Span, listing
from forgeplan_lsp.engine.vocabulary import name_key, slug_of, word
from forgeplan_lsp.engine.workspace import Workspace

_RESTATED = re.compile(r"^(id|status|depth):[ \t]*+[\"']?([\w-]++)", re.IGNORECASE | re.MULTILINE)
_TWINS_SHOWN = 5


def artifact_problems(workspace: Workspace, artifact: Artifact) -> list[Problem]:
    problems = [
        *artifact.problems,
        *duplicate_id(workspace, artifact),
        *link_problems(workspace, artifact),
        *_state_problems(workspace, artifact),
    ]
    if artifact.is_evidence and not artifact.retired:
        problems += [*field_problems(artifact), *expiry_problems(artifact, workspace.now)]
    return problems + _hints(artifact)


def duplicate_id(workspace: Workspace, artifact: Artifact) -> list[Problem]:
    twins = workspace.graph.twins(artifact)
    if not twins:
        return []
    shares_id = not artifact.key and any(twin.names[0] == artifact.names[0] for twin in twins)
    name, what = (artifact.id, "id") if shares_id else (artifact.slug, "slug")
    message = f"{name} is also the {what} of {listing(twin.path for twin in twins)}. Give each file its own."
    related = tuple(Related(twin, twin.id_span, f"Another {name}") for twin in twins[:_TWINS_SHOWN])
    return [Problem("duplicate-id", message, artifact.id_span, related=related)]


def _state_problems(workspace: Workspace, artifact: Artifact) -> Iterator[Problem]:
    if error := workspace.state(artifact).error:
        yield Problem("unreadable-state", f"{error} The phase counts as unknown.", artifact.id_span)
    by_number = state_path(artifact.id)
    if by_number in workspace.files and workspace.graph.is_ambiguous(artifact.id):
        message = (
            f"Several artifacts have the id {artifact.id}, so {by_number} belongs to none of them. "
            "Name it after the key of the one whose history it holds."
        )
        yield Problem("ambiguous-state", message, artifact.id_span)


@once_per_file
def _hints(artifact: Artifact) -> list[Problem]:
    return [*_contradictions(artifact), *_file_name(artifact)]


def _contradictions(artifact: Artifact) -> Iterator[Problem]:
    block = artifact.markdown.second_block
    if block is None:
        return
    differing = [
        found
        for found in _RESTATED.finditer(artifact.text.value, *block.content)
        if word(name_key(found[2])) != word(name_key(getattr(artifact, found[1].lower())))
    ]
    if differing:
        counted = listing(f"{found[1]}: {getattr(artifact, found[1].lower())}" for found in differing)
        message = f"This second block is only body text. What counts is the first, which has {counted}."
        yield Problem("second-frontmatter", message, Span(*differing[0].span()))


def _file_name(artifact: Artifact) -> Iterator[Problem]:
    name, slug = artifact.path.partition("/")[2], slug_of(artifact.title)
    expected = f"{artifact.id}-{slug}.md"
    if artifact.key:
        if name != f"{artifact.key}.md":
            message = f"Forgeplan looks for an artifact that has a key in the file {artifact.key}.md"
            yield Problem("file-name", message, artifact.id_span)
    elif name != expected and (slug or not name.startswith(artifact.id)):
        wanted = expected if slug else f"{artifact.id}-<slug of title>.md"
        message = f"`forgeplan reindex` drops this file unless it is named {wanted}"
        yield Problem("file-name", message, artifact.id_span)
