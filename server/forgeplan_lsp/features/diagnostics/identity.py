"""Duplicate ids, file names that do not match the id, and a conflicting second frontmatter block."""

import re
from collections.abc import Iterator

from forgeplan_lsp.engine.diagnostic_family import Context, Family
from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact, find_whole_file_span
from forgeplan_lsp.engine.syntax.records import Code, Fix, Problem, Related, once_per_file
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import file_stem, name_key, normalize_word
from forgeplan_lsp.engine.workspace import Workspace

_DUPLICATE_CODES = (Code("duplicate-id", "error", "Two files have the same id or slug"),)
_HINT_CODES = (
    Code("second-frontmatter", "hint", "A second frontmatter block contradicts the first"),
    Code("file-name", "hint", "`forgeplan reindex` skips a file with this name"),
)
_RESTATED = regex(r"^(id|status|depth):[ \t]*+[\"']?([\w-]++)", re.IGNORECASE | re.MULTILINE)
_PLAIN_FILE_NAME = regex(r"[A-Za-z0-9][\w-]{0,250}\.md", re.ASCII)
_DUPLICATES_SHOWN = 5


def _duplicate_id(context: Context, artifact: Artifact) -> list[Problem]:
    duplicates = context.workspace.graph.twins(artifact)
    if not duplicates:
        return []
    shares_id = not artifact.key and any(duplicate.names[0] == artifact.names[0] for duplicate in duplicates)
    name, what = (artifact.id, "id") if shares_id else (artifact.slug, "slug")
    message = (
        f"{name} is also the {what} of {listing(duplicate.path for duplicate in duplicates)}. "
        f"Give each file a unique {what}."
    )
    related = tuple(
        Related(duplicate, duplicate.id_span, f"Another {name}")
        for duplicate in duplicates[:_DUPLICATES_SHOWN]
    )
    return [Problem("duplicate-id", message, artifact.id_span, related=related)]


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
        if normalize_word(name_key(found[2])) != normalize_word(name_key(getattr(artifact, found[1].lower())))
    ]
    if differing:
        counted = listing(f"{found[1]}: {getattr(artifact, found[1].lower())}" for found in differing)
        message = (
            f"This second frontmatter block is read as body text. The first block sets {counted}. "
            "Delete this block or make the values match."
        )
        yield Problem("second-frontmatter", message, Span(*differing[0].span()))


def _file_name(artifact: Artifact) -> Iterator[Problem]:
    name, expected = artifact.path.partition("/")[2], _expected_name(artifact)
    if name == expected or (not artifact.title and not artifact.key and name.startswith(artifact.id)):
        return
    if artifact.key:
        message = f"This artifact has a key, so Forgeplan expects its file to be named {expected}"
    else:
        required = expected if artifact.title else f"{artifact.id}-<slug of title>.md"
        message = f"`forgeplan reindex` skips this file unless it is named {required}"
    yield Problem("file-name", message, find_whole_file_span(artifact))


def _file_name_fix(workspace: Workspace, artifact: Artifact, problem: Problem) -> Iterator[Fix]:
    # `lint` offers no such fix, and need not import this.
    from forgeplan_lsp.features.authoring.rename.references import plan_move_with_references

    name = _expected_name(artifact)
    if problem.code == "file-name" and (artifact.key or artifact.title) and _PLAIN_FILE_NAME.fullmatch(name):
        path = f"{artifact.path.partition('/')[0]}/{name}"
        if path not in workspace.files:
            yield Fix(f"Rename the file to {name}", plan_move_with_references(workspace, artifact, path))


def _expected_name(artifact: Artifact) -> str:
    return f"{file_stem(artifact.id, artifact.title, artifact.key)}.md"


DUPLICATES = Family(_DUPLICATE_CODES, Artifact, _duplicate_id, while_closed=True)
HINTS = Family(_HINT_CODES, Artifact, lambda _, artifact: _hints(artifact), _file_name_fix)
