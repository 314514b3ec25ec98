"""The hover: an artifact's full verdict, or a summary where another file mentions it."""

from forgeplan_lsp.engine.formatting import exact
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.verdict import Verdict, find_shown_verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, describe_phase
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import (
    describe_lead_facts,
    explain_level,
    explain_limit,
    summarize_pack,
)
from forgeplan_lsp.features.navigation.config_context import find_config_help
from forgeplan_lsp.features.navigation.symbols import find_mention_at, is_header
from forgeplan_lsp.features.verdict.diagnostic import VerdictSettings, choose_level
from forgeplan_lsp.features.verdict.verdict_card import build_verdict_card, format_name
from forgeplan_lsp.features.verify.evidence_basis import classify_basis
from forgeplan_lsp.operations.markup import Markup

_MAX_ARTIFACTS = 8
_TITLE_LENGTH = 200
_HINT_WIDTH = 2  # VS Code shows a hint on the first two characters of its range only


def build_hover(
    workspace: Workspace, file: File, offset: int, markup: Markup, settings: VerdictSettings
) -> Job[tuple[str, Span] | None]:
    """Returns the text of the hover at an offset, and the span that it is about."""
    if file.path == CONFIG_PATH:
        return _explain_setting(workspace, file, offset, markup)
    mention = find_mention_at(workspace, file, offset)
    if isinstance(file, Artifact) and is_header(file, offset):
        is_on_link = mention and any(link.span.holds(offset) for link in file.links)
        if not is_on_link:
            text = yield from _explain_verdict(workspace, file, offset, markup, settings)
            return text, file.text.line_span(offset)
    if mention is None:
        return None
    return summarize_artifacts(workspace, mention.targets, markup), mention.span


def summarize_artifacts(workspace: Workspace, artifacts: list[Artifact], markup: Markup) -> str:
    """Returns the hover for a mention. It has several artifacts if they share the id."""
    summaries = (_summarize_artifact(workspace, artifact, markup) for artifact in artifacts[:_MAX_ARTIFACTS])
    return markup.paragraphs(*summaries, markup.text(workspace.unreadable_warning or ""))


def _explain_setting(
    workspace: Workspace, file: File, offset: int, markup: Markup
) -> tuple[str, Span] | None:
    setting = find_config_help(workspace.config, file.text, offset)
    if setting is None:
        return None
    return markup.paragraphs(markup.bold(setting.name), markup.text(setting.about)), setting.span


def _explain_verdict(
    workspace: Workspace, artifact: Artifact, offset: int, markup: Markup, settings: VerdictSettings
) -> Job[str]:
    verdict = find_shown_verdict(workspace, artifact)
    if verdict is None:
        return _explain_no_verdict(workspace, artifact, markup)
    with_message = not _is_under_diagnostic(workspace, verdict, offset, settings)
    return (yield from build_verdict_card(workspace, verdict, markup, with_message=with_message))


def _is_under_diagnostic(
    workspace: Workspace, verdict: Verdict, offset: int, settings: VerdictSettings
) -> bool:
    """Whether the editor shows the verdict's diagnostic above a hover at this offset."""
    if not settings.shown_in_hover:
        return False
    level, span = choose_level(workspace, verdict, settings), verdict.artifact.id_span
    if level == "hint":
        return span.start <= offset < span.start + _HINT_WIDTH
    return level != "off" and span.holds(offset)


def _explain_no_verdict(workspace: Workspace, artifact: Artifact, markup: Markup) -> str:
    why = describe_lead_facts(workspace, artifact) if artifact.retired else workspace.config_error
    return markup.text(f"No verdict: {why}")


def _summarize_artifact(workspace: Workspace, artifact: Artifact, markup: Markup) -> str:
    phase = describe_phase(workspace.state(artifact).shown_phase)
    return markup.paragraphs(
        format_name(artifact, markup, _TITLE_LENGTH),
        markup.text(f"{artifact.kind} · {artifact.status} · depth {artifact.depth} · {phase}"),
        _summarize_verdict(workspace, artifact, markup),
    )


def _summarize_verdict(workspace: Workspace, artifact: Artifact, markup: Markup) -> str:
    verdict = find_shown_verdict(workspace, artifact)
    if verdict is None:
        return _explain_no_verdict(workspace, artifact, markup)
    if artifact.is_evidence:
        result = markup.text(f"{summarize_pack(workspace, artifact)} {explain_level(artifact)}")
        return markup.lines(result, markup.text(classify_basis(workspace, artifact).sentence))
    meaning = f" ({verdict.bucket_name.lower()})" if verdict.bucket_name else ""
    return markup.lines(
        f"{markup.bold(verdict.bucket or 'No bucket')}{meaning} · R_eff {exact(verdict.trust.r_eff)}",
        markup.text(explain_limit(workspace, artifact)),
    )
