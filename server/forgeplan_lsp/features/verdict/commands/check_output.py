"""The output of `fpf check`."""

import re
from collections import Counter
from collections.abc import Iterator

from forgeplan_lsp.engine.formatting import clip, decimal, exact, plural
from forgeplan_lsp.engine.vocabulary import (
    BUCKET_MEANINGS,
    BUCKETS,
    NO_PHASE,
    STATUSES,
    TERMS,
    UNREADABLE_PHASE,
)
from forgeplan_lsp.features.verdict.commands.check import (
    ContentFinding,
    ExplainedRule,
    FileProblem,
    RuleCheck,
)
from forgeplan_lsp.features.verdict.commands.check_all import VerdictRow, VerdictTable
from forgeplan_lsp.features.verdict.commands.rules_output import format_rule
from forgeplan_lsp.operations import output_parts as parts
from forgeplan_lsp.operations.formatter import Formatter, Formatters, then_warnings
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal, style_tag

_LIMITS_SHOWN = 8


def check(out: Terminal, result: RuleCheck) -> None:
    out.line(Styled(result["artifact"]["id"], "bold"), "  ", result["title"])
    out.line()
    _headline(out, result)
    out.line()
    out.table([*_trust_rows(result), *_state_rows(result), *_quality_rows(result)], "")
    _rules(out, result)
    sections: dict[str, list[list[Part]]] = {
        "Problems": [_finding(problem, problem["code"]) for problem in result["problems"]],
        "Content checks": [_finding(finding, finding["rule"]) for finding in result["findings"]],
    }
    for title, table in sections.items():
        if table:
            out.heading(title)
            out.table(table)
    out.line()
    out.line(Styled(TERMS["R_eff"], "dim"))
    if result["result"] or re.search(r"\bCL\d|\bpack", result["limit"]):
        out.line(Styled(TERMS["pack"], "dim"))
    if not (result["retired"] or result["result"]):
        out.line(Styled(f"For what to do next, run `forgeplan-lsp next {result['artifact']['id']}`.", "dim"))


def _headline(out: Terminal, result: RuleCheck) -> None:
    winner = result["winning_rule"]
    if result["summary"]:
        out.line(Styled(result["summary"], "bold"))
    if result["retired"]:
        out.line("It has no verdict. The rules below show what would apply if it were not retired.")
    elif winner:
        meaning = BUCKET_MEANINGS[winner["action"]].lower()
        out.line(style_tag(winner["action"]), f" ({meaning})  ", winner["message"])
    else:
        out.line("No rule matches.")


def _trust_rows(result: RuleCheck) -> Iterator[list[Part]]:
    artifact = result["artifact"]
    yield ["Trust (R_eff)", exact(artifact["r_eff"]), result["limit"]]
    chain = [artifact["id"], *result["score"]["limited_by"]]
    if len(chain) > 2:
        shown = chain if len(chain) <= _LIMITS_SHOWN else [*chain[: _LIMITS_SHOWN - 2], "…", chain[-1]]
        yield ["", "", " -> ".join(shown)]


def _state_rows(result: RuleCheck) -> Iterator[list[Part]]:
    artifact, phase = result["artifact"], UNREADABLE_PHASE if result["phase_error"] else result["phase"]
    yield ["Kind", artifact["kind"], ""]
    yield ["Status", artifact["status"], Styled(STATUSES.get(artifact["status"], ""), "dim")]
    stakes = "How much is at stake."
    if result["exploit_threshold"] is not None:
        stakes += f" At this depth, EXPLOIT needs R_eff {exact(result['exploit_threshold'])}."
    yield ["Depth", artifact["depth"], Styled(stakes, "dim")]
    yield ["Phase", "not set" if phase == NO_PHASE else phase, Styled(TERMS["phase"], "dim")]


def _quality_rows(result: RuleCheck) -> Iterator[list[Part]]:
    score = result["score"]
    yield [
        "Quality",
        decimal(score["overall"]),
        Styled("From 0 to 1. The geometric mean of these three:", "dim"),
    ]
    for name, value, meaning in (
        ("formality", score["formality"], "How well the text passes the content checks."),
        (
            "granularity",
            score["granularity"],
            "How detailed the text is: its sections, checklist and length.",
        ),
        ("reliability", score["reliability"], "R_eff, the number of links, and not being stale."),
    ):
        yield [f"  {name}", decimal(value), Styled(meaning, "dim")]


def _rules(out: Terminal, result: RuleCheck) -> None:
    sections = (
        ("Matched rules (the lowest priority number wins)", True),
        ("Unmatched rules", False),
    )
    for title, is_matched in sections:
        rules = [rule for rule in result["rules"] if (rule["outcome"] != "unmatched") == is_matched]
        if rules:
            out.heading(title)
            header: list[Part] = [Styled(name, "dim") for name in ("PRIORITY", "RULE", "BUCKET", "WHY")]
            out.table([header, *(row for rule in rules for row in _rule_rows(rule))])


def _rule_rows(rule: ExplainedRule) -> Iterator[list[Part]]:
    prefix = "" if rule["outcome"] == "unmatched" else f"{rule['outcome']}: it "
    yield [*format_rule(rule), prefix + rule["explanation"]]
    if rule["message"]:
        yield ["", "", "", Styled(rule["message"], "dim")]


def print_verdict_table(out: Terminal, result: VerdictTable) -> None:
    if result.rows and all(row.artifact.is_evidence for row in result.rows):
        parts.print_packs(out, map(_pack_row, result.rows))
        total = f"{plural(len(result.rows), 'evidence pack')}."
    else:
        total = _verdicts(out, result.rows)
    out.line(total)
    if result.other_kinds:
        counts = ", ".join(f"{count} of kind {kind}" for kind, count in sorted(result.other_kinds.items()))
        out.line(f"Not shown, because they are not decisions: {counts}. Use --kind to see them.")
    if result.retired:
        out.line(f"{plural(result.retired, 'retired artifact')} not shown; use --status.")
    parts.print_warnings(out, result.warnings)


def _verdicts(out: Terminal, rows: list[VerdictRow]) -> str:
    """Print the table, and return a sentence with its totals."""
    order: dict[str | None, int] = {bucket: place for place, bucket in enumerate(BUCKETS)}
    titles = ("ID", "BUCKET", "R_EFF", "STATUS", "PHASE", "RULE", "TITLE")
    rows = sorted(rows, key=lambda row: order.get(row.bucket, len(order)))
    if rows:
        out.table([[Styled(title, "bold") for title in titles], *map(_cells, rows)], "", clip_last=True)
        out.line()
    counts = Counter(row.bucket for row in rows)
    totals = [f"{counts[bucket]} {bucket}" for bucket in BUCKETS]
    totals += [f"{counts[None]} with no verdict"] if counts[None] else []
    noun = "decision" if all(row.artifact.needs_evidence for row in rows) else "artifact"
    return f"{plural(len(rows), noun)}: {', '.join(totals)}."


def _pack_row(row: VerdictRow) -> parts.PackRow:
    pack, lead = row.artifact, row.lead
    return parts.PackRow(pack.id, lead["result"] or "", lead["own_score"] or 0, pack.status, pack.title)


def _cells(row: VerdictRow) -> list[Part]:
    return [
        clip(row.artifact.id, 24),
        style_tag(row.bucket or "-"),
        exact(row.r_eff),
        row.artifact.status,
        parts.format_phase(row.phase),
        row.rule or "-",
        row.artifact.title,
    ]


def _finding(finding: FileProblem | ContentFinding, name: str) -> list[Part]:
    return [
        Styled(f"line {finding['line']}", "dim"),
        style_tag(finding["severity"]),
        name,
        finding["message"],
    ]


FORMATTERS: Formatters = {
    RuleCheck: then_warnings(check),
    list[RuleCheck] | VerdictTable: Formatter(print_verdict_table),
}
