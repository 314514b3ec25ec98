"""The text of a new artifact, from the built-in outline or from the team's own template."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.frontmatter import locate_frontmatter
from forgeplan_lsp.engine.syntax.frontmatter_edits import NewLink, format_link_lines
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.syntax.user_text import escape_as_prose
from forgeplan_lsp.engine.syntax.yaml_tree import format_yaml_scalar
from forgeplan_lsp.engine.vocabulary import KIND_FOLDERS, file_stem, normalize_word
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.new.outlines import ANY_OTHER_KIND, OUTLINES

_SLOT = regex(r"\{(id|title|date)\}")
_TOP_LEVEL_ENTRY = regex(r"^(?=[^\s#-])", re.MULTILINE)
_DATE = regex(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_GENERATED_KEYS = ("id", "slug", "title", "kind", "status", "links")


class Draft(NamedTuple):
    id: str
    key: str | None
    kind: str
    title: str
    depth: str | None = None  # None: the template's
    links: tuple[NewLink, ...] = ()
    follows_up: str = ""  # the earlier pack that this one is meant to replace
    requirement: str = ""  # what this pack is evidence for, such as `PRD-001 FR-002`

    @property
    def path(self) -> str:
        return f"{KIND_FOLDERS[self.kind]}/{file_stem(self.id, self.title, self.key)}.md"


def build_draft_text(workspace: Workspace, draft: Draft) -> str:
    text = _filled_template(workspace, draft)
    for heading, name in (("Requirement", draft.requirement), ("Follows Up", draft.follows_up)):
        if name:
            text = f"{text.rstrip()}\n\n## {heading}\n\n{escape_as_prose(name)}\n"
    return text


def extract_authored_text(workspace: Workspace, artifact: Artifact, without: Iterable[Span] = ()) -> str:
    """Returns the body without its headings, its comments, the team's template lines and the given spans."""

    def undated(line: str) -> str:
        return _DATE.sub("{date}", line.strip())

    body, text = artifact.markdown, artifact.text
    from_template: set[str] = set()
    if template := workspace.folder_contents.templates.get(artifact.kind):
        draft = Draft(artifact.id, artifact.key, artifact.kind, artifact.title)
        from_template = set(map(undated, _from_template(template, draft, "{date}").split("\n")))
    headings = {text.line_of(offset) for heading in body.headings() for offset in heading.span}
    shown = list(body.visible)
    for start, end in without:
        shown[start:end] = re.sub(".", " ", body.visible[start:end])
    lines = zip(text.value.split("\n"), "".join(shown).split("\n"), strict=True)
    first = text.line_of(body.content_start)
    authored = (
        visible.strip()
        for number, (written, visible) in enumerate(lines)
        if number >= first and number not in headings and undated(written) not in from_template
    )
    return "\n".join(filter(None, authored)) if body.content_start < len(text.value) else ""


def _filled_template(workspace: Workspace, draft: Draft) -> str:
    template = workspace.folder_contents.templates.get(draft.kind)
    if template is None:
        return _frontmatter(draft, {}) + _heading(draft) + _outline(draft)
    if template.problems:
        raise _unusable(template, template.problems[0].message)
    text = _from_template(template, draft, f"{workspace.now:%Y-%m-%d}")
    made = parse_file(draft.path, text.encode())
    if made.problems or not isinstance(made, Artifact):
        raise _unusable(template, made.problems[0].message)
    if made.is_evidence and read_evidence_fields(made).verdict:
        raise _unusable(template, "A template must leave `verdict:` blank.")
    return text


def _unusable(template: File, why: str) -> Refusal:
    return Refusal(f"The template {template.path} cannot be used. {why}", "Fix it or remove it.")


def _depth(draft: Draft) -> str:
    return draft.depth or ("tactical" if draft.kind in ("evidence", "note") else "standard")


def _frontmatter(draft: Draft, from_template: dict[str, str]) -> str:
    entries = {
        "id": f"id: {draft.id}\n",
        "slug": f"slug: {draft.key}\n" if draft.key else "",
        "title": f"title: {format_yaml_scalar(draft.title)}\n",
        "kind": f"kind: {draft.kind}\n",
        "status": "status: draft\n",
        "depth": f"depth: {_depth(draft)}\n",
    }
    generated = (*_GENERATED_KEYS, "depth") if draft.depth else _GENERATED_KEYS
    entries |= {key: entry for key, entry in from_template.items() if key not in generated}
    if draft.links:
        entries["links"] = f"links:\n{format_link_lines(draft.links)}"
    return f"---\n{''.join(entries.values())}---\n\n"


def _heading(draft: Draft) -> str:
    return f"# {draft.id}: {escape_as_prose(draft.title)}\n\n"


def _outline(draft: Draft) -> str:
    sections = OUTLINES.get(draft.kind, ANY_OTHER_KIND)
    included = (section for section in sections if section.depths is None or _depth(draft) in section.depths)
    return "\n".join(
        f"## {section.name}\n\n{section.lines or f'<!-- {section.guidance} -->'}\n" for section in included
    )


def _from_template(template: File, draft: Draft, date: str) -> str:
    def filled(part: str, title: str) -> str:
        values = {"id": draft.id, "title": title, "date": date}
        return _SLOT.sub(lambda slot: values[slot[1]], part)

    text, located = template.text, locate_frontmatter(template.text)
    header, body = (
        ("", text.value) if isinstance(located, Problem) else (text[located[0]], text.value[located[1] :])
    )
    entries = _TOP_LEVEL_ENTRY.split(filled(header, format_yaml_scalar(draft.title)))
    by_key = {normalize_word(entry.partition(":")[0]): entry for entry in entries if entry.strip()}
    heading = "" if re.search(r"^# ", body, re.MULTILINE) else _heading(draft)
    return _frontmatter(draft, by_key) + heading + filled(body.lstrip("\n"), escape_as_prose(draft.title))
