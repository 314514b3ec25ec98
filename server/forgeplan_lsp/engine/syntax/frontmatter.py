"""Parses a Markdown file into an artifact, or reports why it is not one."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from sys import intern

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact, Link
from forgeplan_lsp.engine.syntax.change import plan_edit
from forgeplan_lsp.engine.syntax.markdown import Markdown
from forgeplan_lsp.engine.syntax.misspelled_keys import find_misspelled_keys
from forgeplan_lsp.engine.syntax.records import Code, File, Fix, Problem
from forgeplan_lsp.engine.syntax.spelling import find_intended, plan_respelling
from forgeplan_lsp.engine.syntax.text import Edit, Span, Text, insert_text
from forgeplan_lsp.engine.syntax.yaml_errors import YamlError
from forgeplan_lsp.engine.syntax.yaml_repair import find_slip, list_top_level_keys
from forgeplan_lsp.engine.syntax.yaml_tree import Node, parse_yaml, quote_double, without_comment
from forgeplan_lsp.engine.verification import parsing
from forgeplan_lsp.engine.verification.declared import CHECK_KEYS
from forgeplan_lsp.engine.verification.typed_values import find_unparsable_value
from forgeplan_lsp.engine.vocabulary import (
    DEPENDENCY_PENALTIES,
    DEPTHS,
    FOLDER_KINDS,
    KINDS,
    RELATIONS,
    STATUSES,
    describe_unknown_name,
    find_nearest,
    kind_of,
    name_key,
    normalize_word,
    tidy_id,
)

CODES = (
    Code("invalid-frontmatter", "error", "The frontmatter is missing, unclosed or not valid YAML"),
    Code("title-needs-quotes", "error", "YAML reads part of the title as syntax", has_safe_fix=True),
    Code("repeated-key", "error", "A key is repeated, and only the first is read"),
    Code("unknown-kind", "error", "The kind is not recognized"),
    Code("unknown-status", "error", "The status is not recognized"),
    Code("unknown-depth", "error", "The depth is not recognized"),
    Code("unknown-relation", "error", "The relation is not recognized"),
    Code("invalid-date", "error", "valid_until or checked_at is not an ISO date, so it is ignored"),
    Code("invalid-link", "error", "A link has no target or no relation, so it is ignored"),
    *parsing.CODES,
)
_KEYS = {"id", "slug", "kind", "status", "depth", "title", "tags", "valid_until", "links", "checks"}
_KEYS |= {"domain", "project_type", "imported_from", "author", "created", "updated", "parent_epic"}
_LINK_KEYS = {"target", "relation"}
_OPENING = regex(r"\s*+(?<![^\n])---[^\S\n]*+(?:\n|\Z)")
_CLOSING = regex(r"\n(?:---|\.\.\.)[^\S\n]*+(?:\n|\Z)")
_LATE_OPENING = regex(r"(?<!-)---[^\S\n]*+\n[\w-]++:")
_TITLE_LINE = regex(r"^title:[ \t]++(\S.*+)(?!\n[ \t]++\S)", re.IGNORECASE | re.MULTILINE)
_SLUG_LINE = regex(r"^slug:.*", re.IGNORECASE | re.MULTILINE)
_BARE_DATE = regex(r"([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})|([0-9]{4})([0-9]{2})([0-9]{2})")


def parse_artifact(path: str, raw: bytes, text: Text) -> File:
    located = locate_frontmatter(text)
    if isinstance(located, Problem):
        return File(path, raw, (located,))
    span, body_start = located
    try:
        root = parse_yaml(text[span], span.start)
    except YamlError as error:
        return File(path, raw, (_syntax_problem(File(path, raw, ()), span, error),))
    if root.value is not None and not isinstance(root.value, dict):
        message = "The frontmatter must be `key: value` lines, each with a space after the colon."
        return File(path, raw, (Problem("invalid-frontmatter", message, text.line_span(root.span.start)),))
    identity = root.get("id")
    if not identity.scalar or identity.key is None:
        message = "The frontmatter has no id, so this is not an artifact. Add a line such as `id: PRD-001`."
        place = text.line_span(identity.key.start if identity.key else span.start - 1)
        return File(path, raw, (Problem("meta-id", message, place, severity="error"),))

    fields = _Fields(root, File(path, raw, ()), text)
    kind = fields.kind(FOLDER_KINDS[path.partition("/")[0]])
    declared, check_problems = parsing.parse_declared(root, fields.file, text, is_pack=kind == "evidence")
    # Arguments are evaluated in order, so `problems` comes last.
    return Artifact(
        path=path,
        stored=raw,
        id=tidy_id(identity.scalar),
        written_id=intern(identity.scalar),
        slug=fields.scalar("slug") or slug_in_second_block(text, body_start),
        kind=kind,
        status=fields.choice("status", STATUSES, "draft"),
        has_status=root.get("status").is_filled,
        depth=fields.choice("depth", DEPTHS, "standard"),
        title=fields.title(),
        domain=intern(root.get("domain").scalar.lower()),
        project_type=intern(root.get("project_type").scalar.lower()),
        tags=fields.tags(),
        imported_from=root.get("imported_from").scalar,
        valid_until=fields.valid_until(),
        links=fields.links(),
        declared=declared,
        misspelled_keys=tuple(find_misspelled_keys(root)),
        id_span=Span(identity.key.start, identity.span.end),
        title_key_span=root.get("title").key,
        frontmatter_span=span,
        body_start=body_start,
        problems=(*fields.problems, *check_problems),
    )


def locate_frontmatter(text: Text) -> tuple[Span, int] | Problem:
    """Return the span of the YAML between the `---` lines and the offset of the body, or a Problem."""
    opening = _OPENING.match(text.value)
    if opening is None:
        if text.value.startswith("<<<<<<<"):
            message = "The file starts with a merge conflict. Resolve it and delete the markers."
        elif _LATE_OPENING.search(text.value):
            message = "Text above the frontmatter is not allowed. The file must start with ---."
        else:
            message = "The file has no frontmatter. Start it with ---, a line like `id: PRD-001`, and ---."
        first = len(text.value) - len(text.value.lstrip())
        return Problem("invalid-frontmatter", message, text.line_span(first))
    closing = _CLOSING.search(text.value, opening.end() - 1)
    if closing is None:
        message = "The frontmatter is never closed. End it with a line of ---."
    elif closing.start() - opening.end() > limits.FRONTMATTER_CHARS:
        message = f"The frontmatter exceeds the limit of {limits.FRONTMATTER_CHARS:,} characters."
    else:
        return Span(opening.end(), closing.start() + 1), closing.end()
    return Problem("invalid-frontmatter", message, text.line_span(opening.end() - 1))


def parse_expiry(text: str) -> datetime:
    """Parse `valid_until`. A date without a time lasts to the end of that day in UTC. Raises ValueError."""
    if bare := _BARE_DATE.fullmatch(text):
        year, month, day = (int(part) for part in bare.groups() if part)
        return datetime(year, month, day, 23, 59, 59, 999_999, UTC)
    moment = datetime.fromisoformat(text.upper().removesuffix(" UTC"))
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def slug_in_second_block(text: Text, body_start: int) -> str:
    # Parse only the slug line, because the rest of such a block is often not valid YAML.
    block = Markdown(text.value, body_start).second_block
    line = _SLUG_LINE.search(text.value, *block.content) if block else None
    try:
        return parse_yaml(line[0]).get("slug").scalar if line else ""
    except YamlError:
        return ""


def _syntax_problem(file: File, span: Span, error: YamlError) -> Problem:
    text = file.text
    line = text.line_span(min(error.offset, span.end - 1))
    title = _TITLE_LINE.search(text.value, span.start, span.end)
    if title and title.start() == line.start and _needs_quotes(title[1]):
        written = without_comment(title[1])
        cause = "contains ': '" if ": " in written else "contains a character that is YAML syntax"
        message = f"The title {cause}, so the file cannot be read. Put the title in quotes."
        place = Span(title.start(1), title.start(1) + len(written))
        return Problem("title-needs-quotes", message, place, (_quoting(file, place, safe=True),))
    if problem := find_unparsable_value(file, span, line):
        return problem
    top_level = (list_top_level_keys(text[span]) - {*_LINK_KEYS, *CHECK_KEYS}) | _KEYS
    slip = find_slip(file, span, [line.start], partial(_read_repair, top_level))
    line, message, fixes = slip or (line, str(error), ())
    return Problem("invalid-frontmatter", f"The frontmatter is not valid YAML. {message}", line, fixes)


def _read_repair(top_level: set[str], source: str) -> Node | None:
    """The repaired frontmatter, unless a key in it is repeated or is where we would ignore it."""
    root = parse_yaml(source)
    if root.repeats or not root.entries or not top_level.issuperset(root.entries):
        return None
    if any(root.get(key).entries for key in _KEYS) or any(tag.entries for tag in root.get("tags").items):
        return None
    for link in root.get("links").items:
        if link.repeats or link.entries.keys() != _LINK_KEYS:
            return None
    for check in root.get("checks").items:
        if check.repeats or not _KEYS.isdisjoint(check.entries):
            return None
    return root


def _needs_quotes(written: str) -> bool:
    if written[0] in "\"'" and written.count(written[0]) == 1:
        return False  # the closing quote has not been typed yet
    try:
        parse_yaml(f"title: {written}")
    except YamlError:
        return True
    return False


def _quoting(file: File, span: Span, *, safe: bool) -> Fix:
    return Fix("Put the title in quotes", plan_edit(file, Edit(span, quote_double(file.text[span]))), safe)


def _replacements(file: File, node: Node, options: Collection[str]) -> Iterator[Fix]:
    for choice in find_nearest(node.scalar, options, 2) or options:
        yield plan_respelling(file, node.span, choice)


class _Fields:
    """Reads the keys of one frontmatter and collects their problems."""

    def __init__(self, root: Node, file: File, text: Text) -> None:
        self.root, self.file, self.text = root, file, text
        self.problems: list[Problem] = []
        self._counts: dict[str, int] = {}
        self.report_repeats(root)

    def report(self, code: str, message: str, span: Span, fixes: Iterable[Fix] = ()) -> None:
        """Fixes are slow to build, so a problem that is past the limit and cannot be shown gets none."""
        self._counts[code] = self._counts.get(code, 0) + 1
        can_be_shown = self._counts[code] <= limits.PROBLEMS_PER_FILE
        self.problems.append(Problem(code, message, span, tuple(fixes) if can_be_shown else ()))

    def report_repeats(self, mapping: Node) -> None:
        for key, span in mapping.repeats:
            self.report("repeated-key", f"The key {quote(key)} is repeated. Only the first is read.", span)

    def scalar(self, key: str) -> str:
        node = self.root.entries.get(key)
        if node is None:
            return ""
        if isinstance(node.value, list | dict):
            self.report("invalid-frontmatter", f"{key} must be one value, not a list or mapping.", node.place)
        return node.scalar

    def choice(self, key: str, options: Collection[str], default: str) -> str:
        written = self.scalar(key)
        if normalize_word(written) in options:
            return normalize_word(written)
        if written:
            node = self.root.get(key)
            message = f"{describe_unknown_name(key, written, options)} It is read as {default}."
            self.report(f"unknown-{key}", message, node.span, _replacements(self.file, node, options))
        return default

    def kind(self, folder_kind: str) -> str:
        stated = kind_of(self.root.get("kind").scalar)
        if stated in KINDS or (stated and folder_kind == "discovery"):
            return stated
        return self.choice("kind", KINDS, folder_kind)

    def title(self) -> str:
        node = self.root.get("title")
        line = _TITLE_LINE.match(self.text.value, node.key.start) if node.key else None
        if line:
            written = line[1].partition(" # ")[0].rstrip()
            # `fix #12`, `!urgent fix` and `[WIP]` are valid YAML, but YAML does not read them as that text.
            if written[0] not in "\"'|>*" and written not in (node.scalar, "~", "null", "Null", "NULL", "#"):
                place = Span(line.start(1), line.start(1) + len(without_comment(line[1])))
                message = f"Without quotes, YAML reads this title as {quote(node.scalar)}."
                fixes = (_quoting(self.file, place, safe=False),)
                if not written.startswith("# "):
                    self.problems.append(Problem("title-needs-quotes", message, place, fixes, (), "warning"))
                return node.scalar
        return self.scalar("title")

    def tags(self) -> tuple[str, ...]:
        node = self.root.get("tags")
        written = [item.scalar for item in node.items] or node.scalar.split(",")
        return tuple(tag.strip() for tag in written if tag.strip())

    def valid_until(self) -> datetime | None:
        written = self.scalar("valid_until")
        try:
            return parse_expiry(written) if written else None
        except ValueError:
            message = f"valid_until {quote(written)} is not an ISO date, so it is ignored. Use YYYY-MM-DD."
            self.report("invalid-date", message, self.root.get("valid_until").span)
            return None

    def links(self) -> tuple[Link, ...]:
        node = self.root.get("links")
        if node.value and not isinstance(node.value, list):
            message = "links must be a list: start each link with `- target:`, and give it a `relation:`."
            self.report("invalid-link", message, node.place)
        links = (self.link(item, node.flow) for item in node.items if item.value is not None)
        return tuple(link for link in links if link)

    def link(self, item: Node, in_flow: bool) -> Link | None:
        self.report_repeats(item)
        target, relation = item.get("target"), item.get("relation")
        if misspelled := list(self.misspelled_link_keys(item)):
            self.problems += misspelled
        elif item.scalar:
            message = f"The link {quote(item.scalar)} is only an id, so it is ignored. Add a relation."
            self.report("invalid-link", message, item.span, self.relation_choices(item, item, in_flow))
        elif not target.scalar:
            message = "This link has no `target:` and is ignored."
            self.report("invalid-link", message, self.text.line_span(item.span.start))
        elif not relation.scalar:
            message = f"The link to {quote(target.scalar)} has no `relation:` and is ignored."
            fixes = () if relation.key else self.relation_choices(item, target, item.flow)
            self.report("invalid-link", message, target.span, fixes)
        else:
            if normalize_word(relation.scalar) not in RELATIONS:
                message = describe_unknown_name("relation", relation.scalar, RELATIONS)
                self.report(
                    "unknown-relation", message, relation.span, _replacements(self.file, relation, RELATIONS)
                )
            return Link(
                intern(target.scalar), name_key(target.scalar), normalize_word(relation.scalar), target.span
            )
        return None

    def misspelled_link_keys(self, item: Node) -> Iterator[Problem]:
        missing = tuple(name for name in ("target", "relation") if name not in item.entries)
        for key, node in item.entries.items():
            if missing and node.key and (name := find_intended(key, missing)):
                message = f"This link is ignored: the key {quote(key)} is unknown. Did you mean '{name}'?"
                yield Problem(
                    "invalid-link", message, node.key, (plan_respelling(self.file, node.key, name),)
                )

    def relation_choices(self, item: Node, target: Node, in_flow: bool) -> Iterator[Fix]:
        column = item.span.start - self.text.line_span(item.span.start).start
        separator = ", " if in_flow else "\n" + " " * min(column, 200)
        opening, closing = ("{", "}") if in_flow and item is target else ("", "")
        key = (insert_text(item.span.start, f"{opening}target: "),) if item is target else ()
        for name in (*DEPENDENCY_PENALTIES, "references"):
            relation = insert_text(target.span.end, f"{separator}relation: {name}{closing}")
            yield Fix(f"Link as '{name}'", plan_edit(self.file, *key, relation))
