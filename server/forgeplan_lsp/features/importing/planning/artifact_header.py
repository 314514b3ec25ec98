"""The frontmatter of an imported artifact: its own entries, then those that the record had."""

from contextlib import suppress
from textwrap import indent

from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.frontmatter_edits import format_link_lines
from forgeplan_lsp.engine.syntax.text import Edit, apply_edits
from forgeplan_lsp.engine.syntax.yaml_errors import YamlError
from forgeplan_lsp.engine.syntax.yaml_tree import format_yaml_scalar, parse_yaml, quote_double
from forgeplan_lsp.features.authoring.new.templates import Draft
from forgeplan_lsp.features.importing.reading.plain_adr import PlainAdr

# These keys have a meaning in an artifact, so a record's own are kept under another name.
_RESERVED_KEYS = (
    "id",
    "slug",
    "title",
    "kind",
    "status",
    "depth",
    "links",
    "checks",
    "imported_from",
    "imported_digest",
)


def build_header(record: PlainAdr, draft: Draft, status: str, digest: str) -> str:
    """`digest` is that of the source. It is empty if the source is removed."""
    header_span, body_start = record.layout
    header, body = record.text[header_span], record.text.value[body_start:]
    gap = "" if body.startswith("\n") else "\n"

    def with_kept(kept: str) -> str:
        return f"---\n{_own_entries(record, draft, status, digest)}{kept}---\n{gap}"

    with suppress(YamlError):
        text = with_kept(_without_reserved_keys(header))
        if not parse_file(draft.path, (text + body).encode()).problems:
            return text
    # The record's frontmatter would make the artifact invalid, so it is kept as text.
    text = with_kept(f"original_frontmatter: |2\n{indent(header, '  ')}")
    if problems := parse_file(draft.path, (text + body).encode()).problems:
        error = f"{record.path} cannot be imported. {problems[0].message}"
        raise Refusal(error, "Nothing was imported. Fix that file, then try again.")
    return text


def _own_entries(record: PlainAdr, draft: Draft, status: str, digest: str) -> str:
    needs_date = record.decided and not record.header_value("date")
    entries = (
        f"id: {draft.id}\n",
        f"slug: {draft.key}\n" if draft.key else "",
        f"title: {format_yaml_scalar(draft.title)}\n",
        f"kind: adr\nstatus: {status}\ndepth: standard\n",
        f"imported_from: {quote_double(record.path)}\n",
        f"imported_digest: {digest}\n" if digest else "",
        f"date: {record.decided}\n" if needs_date else "",
        f"links:\n{format_link_lines(draft.links)}" if draft.links else "",
    )
    return "".join(entries)


def _without_reserved_keys(header: str) -> str:
    entries = parse_yaml(header).entries
    renames = (
        Edit(node.key, f"original_{key}")
        for key, node in entries.items()
        if key in _RESERVED_KEYS and node.key
    )
    return apply_edits(header, renames)
