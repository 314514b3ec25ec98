"""Every diagnostic of one file, with its final severity. The editor and `lint` both show this list."""

from collections.abc import Iterable, Iterator
from itertools import islice

from forgeplan_lsp.editor.artifact_problems import artifact_problems, duplicate_id
from forgeplan_lsp.editor.config_problems import RuleReport, config_problems
from forgeplan_lsp.editor.settings import Settings
from forgeplan_lsp.editor.silencing import levels_for, silencing_problems
from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.checks.review import findings
from forgeplan_lsp.engine.codes import CODES, EVERY_VERDICT, Level, Severity
from forgeplan_lsp.engine.config import Config
from forgeplan_lsp.engine.evidence import evidence_fields
from forgeplan_lsp.engine.explain import describe_pack, limit_sentence, pack_standing
from forgeplan_lsp.engine.files import File, Problem, Related
from forgeplan_lsp.engine.reading import role_of
from forgeplan_lsp.engine.text import Span, exact
from forgeplan_lsp.engine.trust import Trust
from forgeplan_lsp.engine.verdict import shown_verdict
from forgeplan_lsp.engine.workspace import Workspace

_CHECK_SEVERITIES: dict[str, Severity] = {"MUST": "warning", "SHOULD": "information", "COULD": "hint"}
_STEPS_SHOWN = 4


def open_diagnostics(
    workspace: Workspace, file: File, settings: Settings, report: RuleReport | None = None
) -> list[Problem]:
    problems = list(silencing_problems(workspace, file))
    verdict: list[Problem] = []
    if isinstance(file, Artifact):
        verdict = _verdict(workspace, file, settings, with_related=True)
        problems += artifact_problems(workspace, file)
        if not file.retired:
            problems += _content_checks(workspace, file)
            if error := workspace.config_error:
                problems.append(Problem("no-verdict", f"There is no verdict: {error}", file.id_span))
    elif isinstance(file, Config):
        problems += config_problems(file, report)
    elif role_of(file.path) != "state":
        problems += file.problems
    return verdict + graded(workspace, file, problems)


def closed_diagnostics(workspace: Workspace, file: File, settings: Settings) -> list[Problem]:
    """Only what spoils other files' answers, unless the user asked for every verdict."""
    if not isinstance(file, Artifact):
        return [] if role_of(file.path) == "state" else graded(workspace, file, list(file.problems))
    verdict = _verdict(workspace, file, settings, with_related=False) if settings.whole_workspace else []
    return verdict + graded(workspace, file, duplicate_id(workspace, file))


def result_span(workspace: Workspace, pack: Artifact) -> Span:
    """The line that decides a pack's score."""
    if pack.expired(workspace.now):
        return pack.frontmatter().get("valid_until").span
    stated = evidence_fields(pack).counted.get("verdict")
    return stated.span if stated else pack.id_span


def graded(workspace: Workspace, file: File, problems: list[Problem]) -> list[Problem]:
    levels = levels_for(workspace, file) if problems else {}
    kept = []
    for problem in problems:
        level = levels.get(problem.code) or problem.severity or CODES[problem.code]
        if level != "off":
            kept.append(problem._replace(severity=level))
    return kept


def _content_checks(workspace: Workspace, artifact: Artifact) -> Iterable[Problem]:
    for rule, severity, hit in findings(workspace, artifact):
        if not hit.false_alarm:
            yield Problem(rule, hit.message, hit.span, hit.fixes, severity=_CHECK_SEVERITIES[severity])


def _verdict(
    workspace: Workspace, artifact: Artifact, settings: Settings, *, with_related: bool
) -> list[Problem]:
    verdict = shown_verdict(workspace, artifact)
    if verdict is None or verdict.winner is None:
        return []
    rule, levels = verdict.winner, levels_for(workspace, artifact)
    usual: Level = settings.levels[rule.action]
    if not artifact.owes_evidence and usual != "off":
        usual = "hint"
    level = levels.get(rule.name.lower()) or levels.get(EVERY_VERDICT) or usual
    if level == "off":
        return []
    message = f"{rule.action}: {verdict.message}"
    if artifact.is_evidence:
        message = f"{pack_standing(workspace, artifact)} {message}"
    elif rule.action != "EXPLOIT" and verdict.trust.r_eff < 1:
        message += f" {limit_sentence(workspace, artifact)}"
    related = tuple(_limits(workspace, verdict.trust)) if with_related else ()
    return [Problem(rule.name, message, artifact.id_span, related=related, severity=level)]


def _limits(workspace: Workspace, trust: Trust) -> Iterator[Related]:
    """The cause first, then the dependencies that lead to it."""
    graph, limit = workspace.graph, trust.limit
    if limit.evidence and (trust.length or limit.cause == "evidence"):
        pack = graph[limit.evidence]
        message = f"{pack.id} scores {exact(limit.score)} ({describe_pack(workspace, pack)})"
        yield Related(pack, result_span(workspace, pack), message)
    elif limit.cause == "no-evidence" and trust.length:
        holder = graph[limit.holder]
        yield Related(holder, holder.id_span, f"{holder.id} has no evidence that counts")
    for path, relation, cost in islice(trust.steps(), _STEPS_SHOWN):
        if path != limit.holder or limit.cause in ("evidence", "revisit"):
            price = f", which costs {exact(cost)}" if cost else ""
            yield Related(graph[path], graph[path].id_span, f"Through {graph[path].id} ({relation}{price})")
