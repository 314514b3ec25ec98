"""Completion in frontmatter, evidence fields, prose and config.yaml, even in text that does not parse."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.code.affected import find_affected_sections
from forgeplan_lsp.engine.code.patterns import Pattern
from forgeplan_lsp.engine.content.words import DOMAIN_SECTIONS, PROJECT_TYPE_SECTIONS
from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.moves import Preview
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.rules.conditions import VALUES_BY_FIELD
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import plan_edit
from forgeplan_lsp.engine.syntax.cursor import find_block_parents, find_word_at
from forgeplan_lsp.engine.syntax.evidence_fields import FIELD_VALUES, read_evidence_fields
from forgeplan_lsp.engine.syntax.frontmatter import locate_frontmatter
from forgeplan_lsp.engine.syntax.frontmatter_edits import NewLink, plan_add_links
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Edit, Span, Text
from forgeplan_lsp.engine.verification.declared import ITEM_KEYS
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, DEPENDENCY_PENALTIES, RELATIONS
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.navigation.config_context import find_slot_at
from forgeplan_lsp.features.requirements.completion import complete_requirements, is_in_covers
from forgeplan_lsp.features.verify.check_states import ABOUT_CHECKS
from forgeplan_lsp.features.verify.completion import TypedValue, find_typed_value, is_in_checks

_IDS_SHOWN = 50
_PATHS_SHOWN = 200
_TESTS_SHOWN = 200
_PATH_SO_FAR = regex(r"(?:^\s*+(?:[-*+] |\|)\s*+`?|[\s,]`)(?P<folder>[^\s`|]*/)?(?P<name>[^\s`|/]*+)$")
_FRONTMATTER_KEYS = {
    "id": "The artifact's id, such as PRD-001.",
    "title": "Quote it if it contains ': ' or ' #'.",
    "kind": "Defaults to the folder's kind.",
    "status": "The lifecycle status, such as draft or active.",
    "depth": "How much is at stake. It sets the EXPLOIT threshold and the content checks.",
    "links": "A list of target and relation pairs.",
    "valid_until": "YYYY-MM-DD. After that day the artifact is stale, and evidence expires.",
    "slug": "A second, permanent name that links may use.",
    "tags": "A list of labels that rules can test.",
    "domain": "For a PRD: requires the sections for that domain.",
    "project_type": "For a PRD: requires the sections for that type of project.",
}
_LINK_KEYS = {"target": "An id or slug.", "relation": "How this artifact relates to the target."}
_FRONTMATTER_VALUES: dict[str, Mapping[str, str]] = {
    **{key: VALUES_BY_FIELD[key] for key in ("status", "depth", "kind")},
    "relation": {
        name: f"A dependency with a link penalty of {DEPENDENCY_PENALTIES[name]}"
        if name in DEPENDENCY_PENALTIES
        else "Not a dependency"
        for name in RELATIONS
    },
    "domain": {values[0]: ", ".join(names) for values, names in DOMAIN_SECTIONS.items()},
    "project_type": {values[0]: ", ".join(names) for values, names in PROJECT_TYPE_SECTIONS.items()},
}
_PACK_RELATIONS = dict.fromkeys(RELATIONS, "Counts as evidence for the target") | {
    "contradicts": "Counts as evidence that refutes the target",
    "references": "Does not count as evidence",
}
_VALUE_OF = regex(r"(?:^[ -]*+|[{,] *+)(\w++): *+[\"']?$")
_BLOCK_TARGET = regex(r"( *+- ++)target: *+")
_FLOW_TARGET = regex(r"\{ *+target: *+$")

Kind = Literal["key", "value", "artifact", "file", "folder"]


class Item(NamedTuple):
    label: str
    detail: str
    kind: Kind
    insert: str
    is_link: bool = False  # `link_effect` describes what choosing it would do


class Completions(NamedTuple):
    span: Span  # what an item replaces
    items: list[Item]
    partial: bool = False  # ask again as the word grows


class TypedPath(NamedTuple):
    folder: str  # from the repository's root
    name: str  # as far as it has been typed


def list_completions(
    workspace: Workspace, file: File, offset: int, entries: Sequence[str] = ()
) -> Completions:
    """`entries` are the names in the folder of `typed_path`, where a folder's name ends in a slash.

    In the value of a check's `test`, they are the names of the tests.
    """
    if value := check_value(file, offset):
        paths = _paths(file, offset, entries)
        return _tests(value, entries) if value.key == "test" else paths or Completions(value.span, [], True)
    text = file.text
    span = find_word_at(text, offset)
    typed = text.value[span.start : offset]
    before = _before(text, span)
    if typed.startswith("-"):
        return Completions(span, [])  # the dash of a list item
    if file.path == CONFIG_PATH:
        slot = find_slot_at(workspace.config, text, span.start)
        return _choices(text, span, slot.options, "key" if slot.is_key else "value")
    key, frontmatter = _key_of(text, span), _frontmatter(file)
    if frontmatter.start <= offset < frontmatter.end:
        if _is_pack(file) and is_in_covers(text, span.start, before):
            # Each value of the list has its own qualifier.
            items = _requirements(workspace, file, before.rpartition(",")[2], typed, _gap(text, span))
            return Completions(span, items, partial=True)
        if key == "target":
            return _as_links(file, _artifacts(workspace, file, span, typed, by_title=True))
        if key == "relation":
            relations = _PACK_RELATIONS if _is_pack(file) else _FRONTMATTER_VALUES[key]
            return _as_links(file, _choices(text, span, relations, "value"))
        if key:
            return _choices(text, span, _FRONTMATTER_VALUES.get(key, {}), "value")
        return _choices(text, span, _keys(file, frontmatter, span.start, before), "key")
    if paths := _paths(file, offset, entries):
        return paths
    if _is_pack(file):
        if key in FIELD_VALUES:
            return _choices(text, span, FIELD_VALUES[key], "value")
        stated = read_evidence_fields(file).counted if isinstance(file, Artifact) else {}
        unstated = {name: "" for name in FIELD_VALUES if name not in stated and name.startswith(typed)}
        if unstated and not before:
            return _choices(text, span, unstated, "key")
    # Complete only words that look like an id: with a hyphen, or in capitals.
    if "-" in typed or (len(typed) > 1 and typed.isupper()):
        found = _artifacts(workspace, file, span, typed, by_title=False)
        requirements = _requirements(workspace, file, before, typed) if _is_pack(file) else []
        return found._replace(items=requirements + found.items)
    return Completions(span, [], partial=True)


def describe_link_effect(workspace: Workspace, file: File, offset: int, label: str) -> str:
    """The effect on the scores of choosing this target or relation."""
    span = find_word_at(file.text, offset)
    is_in_link = _key_of(file.text, span) in _LINK_KEYS and _frontmatter(file).holds(offset)
    if not (isinstance(file, Artifact) and is_in_link):
        return ""  # the text has changed since the list was made
    change = plan_edit(file, Edit(span, _gap(file.text, span) + label))
    if assumed := _assumed_relation(file, span):
        with suppress(Refusal):
            change = plan_add_links(file, [NewLink(label, assumed)])
    # What has been typed so far may already be a working link.
    without_link = workspace.after(plan_edit(file, Edit(span, "")))
    words = Preview(without_link, limits.SCORED_PER_LABEL).effect(change).in_brief()
    subject = f"As {assumed}, this link" if assumed else "This link"
    return f"{subject} {words or 'changes no score'}."


def check_value(file: File, offset: int) -> TypedValue | None:
    return (
        find_typed_value(file.text, offset) if _is_pack(file) and _frontmatter(file).holds(offset) else None
    )


def find_typed_path(file: File, offset: int) -> TypedPath | None:
    """The path before the cursor, in a check's `file` or under Affected Files."""
    if (value := check_value(file, offset)) and value.key == "file":
        parent, _, name = value.typed.rpartition("/")
        return _typed_in(parent, name)
    if not (
        isinstance(file, Artifact) and any(section.holds(offset) for section in find_affected_sections(file))
    ):
        return None
    text = file.text
    typed = _PATH_SO_FAR.search(text.value[max(text.line_span(offset).start, offset - 300) : offset])
    return _typed_in(typed["folder"], typed["name"]) if typed else None


def _typed_in(written_folder: str | None, name: str) -> TypedPath | None:
    folder = Pattern(written_folder or ".").path
    return None if folder is None else TypedPath("" if folder == "." else folder, name)


def _is_pack(file: File) -> bool:
    return file.is_evidence if isinstance(file, Artifact) else file.path.startswith("evidence/")


def _requirements(workspace: Workspace, pack: File, before: str, typed: str, gap: str = "") -> list[Item]:
    found = complete_requirements(workspace, pack.path, before, typed)
    return [Item(name, wording, "value", gap + name) for name, wording in found.items()]


def _tests(value: TypedValue, names: Sequence[str]) -> Completions:
    wanted = value.typed.casefold()
    matching = islice((name for name in names if wanted in name.casefold()), _TESTS_SHOWN)
    return Completions(value.span, [Item(name, "", "value", value.written(name)) for name in matching], True)


def _paths(file: File, offset: int, entries: Sequence[str]) -> Completions | None:
    typed = find_typed_path(file, offset)
    if typed is None:
        return None
    matching = [name for name in entries if name.lower().startswith(typed.name.lower())][:_PATHS_SHOWN]
    items = [Item(name, "", "folder" if name.endswith("/") else "file", name) for name in matching]
    return Completions(Span(offset - len(typed.name), offset), items, partial=True) if items else None


def _before(text: Text, span: Span) -> str:
    return text.value[max(text.line_span(span.start).start, span.start - 300) : span.start]


def _key_of(text: Text, value: Span) -> str | None:
    found = _VALUE_OF.search(_before(text, value))
    return found[1].lower() if found else None


def _as_links(file: File, found: Completions) -> Completions:
    if not isinstance(file, Artifact):
        return found
    assumed = _assumed_relation(file, found.span)
    relation = _relation_entry(file.text, found.span, assumed) if assumed else ""
    items = [item._replace(insert=item.insert + relation, is_link=True) for item in found.items]
    return found._replace(items=items)


def _assumed_relation(artifact: Artifact, value: Span) -> str | None:
    """The usual relation, for a target whose link has none yet."""
    if _key_of(artifact.text, value) != "target":
        return None
    probe = parse_file(artifact.path, plan_edit(artifact, Edit(value, " x")).files[0].after)
    if isinstance(probe, Artifact) and any(link.target == "x" for link in probe.links):
        return None
    return "informs" if artifact.is_evidence else "based_on"


def _relation_entry(text: Text, target: Span, relation: str) -> str:
    """The text that adds a relation after a link's target. Empty if it has one, or in an unusual layout."""
    line = text.line_span(target.start)
    before, after = text.value[line.start : target.start], text.value[target.end : line.end]
    if _FLOW_TARGET.search(before):
        is_closed = after.lstrip().startswith("}")
        return f", relation: {relation}" if is_closed or not after.strip() else ""
    block = _BLOCK_TARGET.fullmatch(before)
    if block is None or after.strip():
        return ""
    indent = " " * len(block[1])
    has_more_keys = re.compile(rf"(?:\n *+(?:#.*+)?(?=\n))*+\n{indent}\w").match(text.value, line.end)
    return "" if has_more_keys else f"\n{indent}relation: {relation}"


def _frontmatter(file: File) -> Span:
    if isinstance(file, Artifact):
        return file.frontmatter_span
    located = locate_frontmatter(file.text)
    if isinstance(located[0], Span):
        return located[0]
    still_open = file.text.value.startswith("---\n")
    return Span(4, len(file.text.value) + 1) if still_open else Span(0, 0)


def _keys(file: File, frontmatter: Span, start: int, before: str) -> Mapping[str, str]:
    text = file.text
    if not before:
        present = set(re.findall(r"^(\w+):", text[frontmatter].lower(), re.MULTILINE))
        known = _FRONTMATTER_KEYS | ({"checks": ABOUT_CHECKS} if _is_pack(file) else {})
        return {key: about for key, about in known.items() if key not in present}
    at_key = not before.strip(" -") or before.rstrip().endswith(("{", ","))
    if at_key and _is_pack(file) and is_in_checks(text, start):
        return ITEM_KEYS
    in_links = find_block_parents(text, start) == ["links"] or before.startswith("links:")
    return _LINK_KEYS if at_key and in_links else {}


def _choices(text: Text, span: Span, options: Mapping[str, str], kind: Kind) -> Completions:
    colon = ": " if kind == "key" and not text.value.startswith(":", span.end) else ""
    items = [Item(name, about, kind, _gap(text, span) + name + colon) for name, about in options.items()]
    return Completions(span, items)


def _gap(text: Text, span: Span) -> str:
    return " " if text.value[span.start - 1 : span.start] == ":" else ""


def _artifacts(workspace: Workspace, file: File, span: Span, typed: str, *, by_title: bool) -> Completions:
    graph = workspace.graph
    gap = _gap(file.text, span) if by_title else ""
    every = ((key, artifact) for key in graph.names_from(typed) for artifact in graph.resolve(key))
    named = ((key, artifact) for key, artifact in every if not (by_title and artifact.retired))
    found = {}
    for key, artifact in islice(named, _IDS_SHOWN):
        by_id = artifact.handle if by_title else artifact.id
        found[by_id if key == artifact.names[0] else artifact.slug] = artifact
    if by_title and not found:
        current = (artifact for artifact in graph.artifacts.values() if not artifact.retired)
        titled = (artifact for artifact in current if typed.casefold() in artifact.title.casefold())
        found = {artifact.handle: artifact for artifact in islice(titled, _IDS_SHOWN)}
    items = [
        Item(
            name,
            artifact.title + (f" ({artifact.status})" if artifact.retired else ""),
            "artifact",
            gap + name,
        )
        for name, artifact in found.items()
        if artifact.path != file.path or not by_title
    ]
    return Completions(span, items, partial=True)
