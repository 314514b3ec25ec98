"""What the rules of config.yaml do to the workspace, and violations of its policies."""

from collections import Counter
from collections.abc import Iterator

from forgeplan_lsp.engine.diagnostic_family import Context, Family
from forgeplan_lsp.engine.formatting import listing, plural, quote
from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.rules.policies import find_violations
from forgeplan_lsp.engine.rules.rule_counts import RuleCounts
from forgeplan_lsp.engine.syntax.artifact import Artifact, find_whole_file_span
from forgeplan_lsp.engine.syntax.records import Code, Problem, Related

_CODES = (
    Code("rules-leave-gaps", "warning", "Some artifacts match no rule"),
    Code("rule-outranked", "information", "The rule matches artifacts, but another rule always wins"),
    Code("rule-change-impact", "information", "How an unsaved edit to the rules changes buckets"),
)


def _detect_effects(context: Context, config: Config) -> Iterator[Problem]:
    report = context.report
    if config.problems or report is None or report.config is not config:
        return
    yield from _find_gaps(config, report.counts)
    yield from _find_outranked(config, report.counts)
    if report.moves is not None:
        yield Problem("rule-change-impact", describe_impact(report.moves), config.root.get("fpf").place)


def describe_impact(moves: Counter[tuple[str | None, str | None]]) -> str:
    if not moves:
        return "This unsaved edit does not change the bucket of any artifact."
    parts = (
        f"{count} from {before or 'no bucket'} to {after or 'no bucket'}"
        for (before, after), count in moves.most_common()
    )
    return f"This unsaved edit changes the bucket of {plural(moves.total(), 'artifact')}: {', '.join(parts)}."


def _find_gaps(config: Config, counts: RuleCounts) -> Iterator[Problem]:
    if config.fpf.rules and not config.fpf.extend and counts.unmatched:
        message = (
            f"These rules replace the built-in rules and leave {plural(len(counts.unmatched), 'artifact')} "
            f"without a verdict: {listing(map(quote, counts.unmatched), 3)}. "
            "To keep the built-in rules too, add `extend: true` under `fpf`."
        )
        yield Problem("rules-leave-gaps", message, config.root.get("fpf").get("rules").place)


def _find_outranked(config: Config, counts: RuleCounts) -> Iterator[Problem]:
    for rule in config.rules:
        tally = counts.tallies[rule.name]
        if rule.source == "config" and tally.losses and not tally.wins:
            winners = listing(
                f"{name} ({plural(count, 'artifact')})" for name, count in tally.outranked_by.most_common()
            )
            message = (
                f"{rule.name} matches {plural(len(tally.losses), 'artifact')} but never wins. "
                f"Rules that win instead: {winners}. To make this rule win, lower its priority number."
            )
            yield Problem("rule-outranked", message, rule.span)


def _detect_no_verdict(context: Context, artifact: Artifact) -> Iterator[Problem]:
    error = context.workspace.config_error
    if error and not artifact.retired:
        yield Problem("no-verdict", f"Cannot compute a verdict: {error}", artifact.id_span)


def _detect_violations(context: Context, artifact: Artifact) -> Iterator[Problem]:
    config = context.workspace.config
    for _, policy, message, reason in find_violations(context.workspace, artifact).values():
        if policy.severity != "off":
            why = Related(config, policy.span, f"The policy applies because {reason}")
            span = find_whole_file_span(artifact)
            yield Problem(policy.name, message, span, related=(why,), severity=policy.severity)


EFFECTS = Family(_CODES, Config, _detect_effects)
POLICIES = Family((), Artifact, _detect_violations)  # the code is the name of the policy
_NO_VERDICT = Code("no-verdict", "warning", "There is no verdict while config.yaml is invalid")
NO_VERDICT = Family((_NO_VERDICT,), Artifact, _detect_no_verdict, is_file_problem=False)
