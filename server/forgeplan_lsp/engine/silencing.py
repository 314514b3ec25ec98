"""Turning off a diagnostic or changing its severity, in config.yaml or with a comment in one file."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from forgeplan_lsp.engine.diagnostic_family import Context, Family
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.rules.config import Config, load_preset_rules
from forgeplan_lsp.engine.severities import LEVEL_SYNONYMS, LEVELS, Level
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import plan_edit
from forgeplan_lsp.engine.syntax.records import Code, File, Fix, Problem, once_per_file
from forgeplan_lsp.engine.syntax.spelling import plan_respellings
from forgeplan_lsp.engine.syntax.text import Span, insert_text
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, PRESETS, describe_unknown_name, suggest_name
from forgeplan_lsp.engine.workspace import Workspace

_CODES = (Code("invalid-silencing", "warning", "A silencing entry has an unknown code or severity"),)
EVERY_VERDICT = "verdict"  # means all rule names
_COMMENT = regex(r"^[ \t]*+(?P<sign><!--|#)[ \t]*+forgeplan-lsp:(?P<entries>(?:(?!-->).)*+)", re.MULTILINE)
_MAX_REPORTED = 20  # each report compares a name with every code to suggest one


class Directive(NamedTuple):
    code: str
    level: str
    span: Span


def read_levels(workspace: Workspace, file: File) -> dict[str, Level]:
    """Return the configured severities by lowercase code. A comment in the file overrides the config."""
    levels = {code.lower(): level for code, level in workspace.config.fpf.diagnostics.items()}
    commented = workspace.comments_from.get(file.path, file)
    own = {
        directive.code.lower(): directive.level
        for directive in find_directives(commented)
        if directive.level in LEVELS
    }
    if EVERY_VERDICT in own:
        levels |= {rule.name.lower(): own[EVERY_VERDICT] for rule in workspace.config.rules}
    return levels | own


def list_known_codes(config: Config, codes: Collection[str]) -> list[str]:
    rules = [*config.rules, *(rule for preset in PRESETS for rule in load_preset_rules(preset))]
    names = [*(rule.name for rule in rules), *(policy.name for policy in config.policies)]
    return list(dict.fromkeys([EVERY_VERDICT, *codes, *names]))


def _detect(context: Context, file: File) -> Iterator[Problem]:
    workspace = context.workspace
    directives = list(find_directives(file))
    if isinstance(file, Config):
        entries = file.root.get("fpf").get("diagnostics").entries
        directives += [Directive(code, "off", node.key or node.span) for code, node in entries.items()]
    if not directives or workspace.config_error:
        return
    codes = list_known_codes(workspace.config, context.codes)
    lowered = {code.lower() for code in codes}
    invalid = [
        entry for entry in directives if entry.level not in LEVELS or entry.code.lower() not in lowered
    ]
    for code, level, span in invalid[:_MAX_REPORTED]:
        fixes: tuple[Fix, ...] = ()
        if not level:
            message = f"{quote(code)} has no severity. Add one, for example `{code}=off`."
        elif level not in LEVELS:
            message = describe_unknown_name("severity", level, LEVELS)
            level_span = Span(span.end - len(level), span.end)
            fixes = plan_respellings(file, level_span, suggest_name(level, LEVELS))
        else:
            message = describe_unknown_name("diagnostic code", code, codes)
            start = span.start + file.text[span].find(code)
            if start >= span.start:  # a quoted key can spell the code with escapes
                fixes = plan_respellings(file, Span(start, start + len(code)), suggest_name(code, codes))
        yield Problem("invalid-silencing", message, span, fixes)


def plan_silencing_fix(file: File, code: str) -> Fix | None:
    title = f"Silence {code} in this file"
    if re.search(r",|-->|[\r\n]", code):
        return None
    if file.path == CONFIG_PATH:
        return Fix(title, plan_edit(file, insert_text(0, f"# forgeplan-lsp: {code}=off\n")))
    if not isinstance(file, Artifact):
        return None
    # Insert the comment above the first heading, so that it does not add to any section's word count.
    offset, text = file.markdown.content_start, file.text
    opening = "" if text.value[offset - 1] == "\n" else "\n"
    return Fix(title, plan_edit(file, insert_text(offset, f"{opening}<!-- forgeplan-lsp: {code}=off -->\n")))


@once_per_file
def find_directives(file: File) -> list[Directive]:
    if b"forgeplan-lsp:" not in file.raw:
        return []
    directives = []
    for comment in _COMMENT.finditer(file.text.value):
        if isinstance(file, Artifact) and _is_only_text(file, comment):
            continue
        for entry in re.finditer(r"[^,\s][^,]*", comment["entries"]):
            written = entry[0].rstrip()
            code, _, level = written.rpartition("=") if "=" in written else (written, "", "")
            level, start = level.strip().lower(), comment.start("entries") + entry.start()
            span = Span(start, start + len(written))
            directives.append(Directive(code.strip(), LEVEL_SYNONYMS.get(level, level), span))
    return directives


def _is_only_text(artifact: Artifact, comment: re.Match[str]) -> bool:
    """Whether the match is in a code block, or is a Markdown heading that starts with `forgeplan-lsp:`."""
    if comment.start() < artifact.body_start:
        return False
    if artifact.markdown.kind_at(comment.start("sign")) == "fence":
        return True
    level = comment["entries"].partition(",")[0].partition("=")[2].strip().lower()
    return comment["sign"] == "#" and level not in (*LEVELS, *LEVEL_SYNONYMS)


FAMILY = Family(_CODES, File, _detect, is_file_problem=False)


def apply_levels(
    workspace: Workspace, file: File, problems: list[Problem], codes: Mapping[str, Code]
) -> list[Problem]:
    """Give each problem its configured severity, and remove the silenced ones."""
    levels = read_levels(workspace, file) if problems else {}
    kept = []
    for problem in problems:
        level = levels.get(problem.code.lower()) or problem.severity or codes[problem.code].severity
        if level != "off":
            kept.append(problem._replace(severity=level))
    return kept
