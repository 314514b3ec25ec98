"""Plans a new evidence pack that already contains its result."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from forgeplan_lsp.engine.content.sections import plan_append
from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change, plan_create, plan_edit
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.frontmatter_edits import NewLink, plan_set_field
from forgeplan_lsp.engine.syntax.text import Edit, Span, insert_text
from forgeplan_lsp.engine.syntax.yaml_tree import quote_double
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.engine.verification.typed_values import format_entries
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.new.drafts import plan_draft
from forgeplan_lsp.features.authoring.new.outlines import FIELD_GUIDANCE, OUTLINES
from forgeplan_lsp.features.authoring.pack_content import has_content
from forgeplan_lsp.features.authoring.pack_fields import plan_add_fields

_GUIDANCE = {section.name: f"\n\n<!-- {section.guidance} -->" for section in OUTLINES["evidence"]}
_ADD_CHECKS = (
    "To have it checked, add `checks` to its frontmatter (a list of `- test: NAME`, "
    "or `- file: PATH` with `contains: TEXT`; paths start at the repository root), "
    "then run `forgeplan-lsp verify --record`."
)


class PackContent(NamedTuple):
    """What to fill in. Anything that is left out stays as the template has it."""

    verdict: str | None = None
    level: int | None = None
    type: str | None = None
    measurement: str = ""  # Markdown
    result: str = ""  # Markdown
    checks: Sequence[Check] = ()
    checked_at: date | None = None
    checked_commit: str | None = None
    valid_until: date | None = None
    status: str | None = None

    @property
    def fields(self) -> dict[str, str]:
        values = {"verdict": self.verdict, "congruence_level": self.level, "evidence_type": self.type}
        return {field: str(value) for field, value in values.items() if value is not None}

    @property
    def frontmatter(self) -> dict[str, str]:
        """In reverse order, because each new key is inserted after `status`."""
        keys = ("checked_commit", "checked_at", "valid_until", "status")
        values = {key: getattr(self, key) for key in keys if getattr(self, key)}
        return {key: str(value) for key, value in values.items()}


def plan_result_pack(
    workspace: Workspace,
    name: str,
    title: str,
    links: Sequence[NewLink],
    content: PackContent,
    depth: str | None = None,
    follows_up: str = "",
) -> Proposal:
    draft = plan_draft(workspace, name, "evidence", title, depth, links, follows_up)
    file, *workspace_files = draft.change.files
    pack = _filled(_parsed(file.path, file.after), content)
    change = plan_create(pack.path, pack.text.value) | Change(tuple(workspace_files))
    return Proposal(name, change, _describe_outcome(pack), tuple(_warnings(workspace, pack)))


def plan_add_file_checks(pack: Artifact, paths: Sequence[str]) -> Change:
    """Gives a pack without checks one for each path."""
    checks = tuple(Check(file=path) for path in paths)
    change = _plan_replace_checks(pack, checks)
    if _after(pack, change).checks != checks:
        raise Refusal(
            f"The frontmatter of {pack.id} cannot be edited automatically.", "Add the checks by hand."
        )
    return change


def _filled(pack: Artifact, content: PackContent) -> Artifact:
    for field, value in reversed(content.fields.items()):
        pack = _after(pack, _plan_set_field(pack, field, value))
    if None not in (content.verdict, content.level, content.type):
        pack = _parsed(pack.path, pack.text.value.replace(f"\n\n{FIELD_GUIDANCE}", "").encode())
    for heading, text in (("Measurement", content.measurement), ("Result", content.result)):
        if text:
            _require_only_text(text)
            pack = _after(pack, _plan_fill_section(pack, heading, text))
    if content.checks:
        pack = _after(pack, _plan_replace_checks(pack, content.checks))
    for key, value in content.frontmatter.items():
        pack = _after(pack, plan_set_field(pack, key, value))
    _require_read_back(pack, content.checks)
    return pack


def _require_read_back(pack: Artifact, checks: Sequence[Check]) -> None:
    for check in checks:
        if check not in pack.checks:
            raise Refusal(
                f"The check {check.label} cannot be written so that it reads back the same.",
                "Remove any control characters from it.",
            )


def _after(pack: Artifact, change: Change) -> Artifact:
    return _parsed(pack.path, change.files[0].after) if change else pack


def _parsed(path: str, raw: bytes) -> Artifact:
    pack = parse_file(path, raw)
    if not isinstance(pack, Artifact):
        raise Refusal(
            f"The new pack would not be readable. {pack.problems[0].message}",
            "Check its template and its size.",
        )
    return pack


def _plan_set_field(pack: Artifact, field: str, value: str) -> Change:
    fields = read_evidence_fields(pack)
    existing = fields.counted.get(field) or fields.attempts.get(field)
    if existing and existing.form == "plain":
        return plan_edit(pack, Edit(existing.rest, f" {value}"))
    added = plan_add_fields(pack, [f"{field}: {value}"])
    # A template's default in another notation, such as a table row, must not contradict the new line.
    corrected = [Edit(existing.value_span, value)] if existing and existing.value else []
    return plan_edit(pack, added, *corrected)


def _require_only_text(text: str) -> None:
    """Refuses text that would set a field, or hide the text after it."""
    header = "---\nid: EVID-001\n---\n\n# Text\n\n"
    alone = _parsed("evidence/text.md", f"{header}{text}\n".encode())
    if alone.markdown.content_end < len(alone.text.value):
        raise Refusal("The body has a code fence or a comment that is not closed.", "Close it.")
    # Forgeplan also reads the fields inside a comment.
    uncommented = _parsed("evidence/text.md", f"{header}{text.replace('<!--', '')}\n".encode())
    for pack in (alone, uncommented):
        for statement in read_evidence_fields(pack).statements:
            if statement.value or (statement.is_plain and statement.field != "type"):
                raise Refusal(
                    f"The body sets a field of the pack: {quote(pack.text[statement.span].strip())}.",
                    "Remove or reword that line. Set the fields with the verdict, level and type options.",
                )


def _plan_fill_section(pack: Artifact, name: str, text: str) -> Change:
    named = (found.span for found in pack.markdown.headings() if found.title.lower() == name.lower())
    heading = next(named, None)
    if heading is None:
        return plan_append(pack, f"## {name}\n\n{text}\n")
    guidance = _GUIDANCE[name] if pack.text.value.startswith(_GUIDANCE[name], heading.end) else ""
    replaced = Span(heading.end, heading.end + len(guidance))
    template_text_follows = pack.text.value[replaced.end : replaced.end + 2].strip()
    return plan_edit(pack, Edit(replaced, f"\n\n{text}\n" if template_text_follows else f"\n\n{text}"))


def _plan_replace_checks(pack: Artifact, checks: Sequence[Check]) -> Change:
    """Writes `checks` at the end of the frontmatter, in place of any that the template has."""
    block = "checks:\n"
    for check in checks:
        entries = (f"{key}: {value}\n" for key, value in format_entries(check).items())
        block += "- " + "  ".join(entries)
        if check.covers:
            block += f"  covers: [{', '.join(quote_double(cover.text) for cover in check.covers)}]\n"
    added = insert_text(pack.frontmatter_span.end, block)
    keys = sorted(node.key.start for node in pack.frontmatter().entries.values() if node.key)
    if pack.declared.key_span is None:
        return plan_edit(pack, added)
    start = pack.declared.key_span.start
    end = next((key for key in keys if key > start), pack.frontmatter_span.end)
    return plan_edit(pack, Edit(Span(start, end), ""), added)


def _describe_outcome(pack: Artifact) -> str:
    fields = read_evidence_fields(pack)
    values = {"verdict": fields.verdict, "congruence_level": fields.stated_level}
    outcome = f"Created {pack.path} with the result `{fields.verdict}`."
    if missing := [field for field, value in values.items() if value is None]:
        outcome = f"Created {pack.path}. Fill in its {' and '.join(missing)}."
    return outcome if pack.checks else f"{outcome} {_ADD_CHECKS}"


def _warnings(workspace: Workspace, pack: Artifact) -> Iterator[str]:
    if read_evidence_fields(pack).verdict == "supports" and not has_content(workspace, pack):
        yield (
            f"{pack.id} does not say what was measured and what came out. "
            "The merge gate rejects such a pack once it is linked."
        )
