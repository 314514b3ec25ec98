"""The operations' results, laid out for a person at a terminal."""

from collections import Counter
from collections.abc import Callable
from typing import Any, cast

from forgeplan_lsp.cli import code_reports, edit_reports, time_reports
from forgeplan_lsp.cli.terminal import Part, Styled, Terminal, tagged
from forgeplan_lsp.editor.overview import Row
from forgeplan_lsp.engine.formatting import clip, decimal, exact, listing, plural
from forgeplan_lsp.engine.rules.conditions import as_words
from forgeplan_lsp.engine.rules.config import Rule
from forgeplan_lsp.engine.vocabulary import BUCKETS
from forgeplan_lsp.engine.workspace import unreadable_sentence
from forgeplan_lsp.operations.decisions import DecisionsByFile
from forgeplan_lsp.operations.drift import Drift
from forgeplan_lsp.operations.editing import Edited
from forgeplan_lsp.operations.lifecycle import Review
from forgeplan_lsp.operations.listing import Listing
from forgeplan_lsp.operations.next_steps import ArtifactPlan, NextStep, WorkspacePlan
from forgeplan_lsp.operations.over_time import Expiries, History
from forgeplan_lsp.operations.phases import PhaseAdvance, PhaseStanding, PhaseState
from forgeplan_lsp.operations.verdicts import (
    Check,
    ContentFinding,
    FileFault,
    FullPolicy,
    FullRule,
    Rules,
    RuleSummary,
)

Report = Callable[[Terminal, Any], None]
_LIMITS_SHOWN = 8


def _check(out: Terminal, result: Check) -> None:
    artifact, winner, score = result["artifact"], result["winning_rule"], result["score"]
    out.line(Styled(artifact["id"], "bold"), "  ", result["title"])
    out.line(
        Styled(
            f"{artifact['kind']}, {artifact['status']}, {artifact['depth']}, phase {result['phase']}", "dim"
        )
    )
    out.line()
    if result["summary"]:
        out.line(Styled(result["summary"], "bold"))
    if result["retired"]:
        out.line("It has no verdict. What follows is only what the rules would say of a live artifact.")
    elif winner:
        out.line(tagged(winner["action"]), "  ", winner["message"])
    else:
        out.line("No rule matches.")
    out.line()
    parts = (
        f"formality {decimal(score['formality'])}, granularity {decimal(score['granularity'])}, "
        f"reliability {decimal(score['reliability'])}"
    )
    rows = [
        ["R_eff", exact(artifact["r_eff"]), result["limit"]],
        ["Quality", decimal(score["overall"]), parts],
    ]
    if len(score["limited_by"]) > 1:
        chain = [artifact["id"], *score["limited_by"]]
        shown = chain if len(chain) <= _LIMITS_SHOWN else [*chain[: _LIMITS_SHOWN - 2], "…", chain[-1]]
        rows.insert(1, ["", "", " > ".join(shown)])
    out.table(rows, "")
    sections: dict[str, list[list[Part]]] = {
        "Matched rules": [
            [*_rule(it), "" if place else "wins"] for place, it in enumerate(result["matched"])
        ],
        "Unmatched rules": [[*_rule(it), it["reason"]] for it in result["unmatched"]],
        "Problems": [_finding(it, it["code"]) for it in result["problems"]],
        "Content checks": [_finding(it, it["rule"]) for it in result["findings"]],
    }
    for title, table in sections.items():
        if table:
            out.heading(title)
            out.table(table)


def overview(out: Terminal, rows: list[tuple[Row, Rule | None]], retired: int) -> None:
    order: dict[str | None, int] = {bucket: place for place, bucket in enumerate(BUCKETS)}
    titles = ("ID", "BUCKET", "R_EFF", "STATUS", "PHASE", "RULE", "TITLE")
    table: list[list[Part]] = [[Styled(title, "bold") for title in titles]]
    for row, winner in sorted(rows, key=lambda it: order.get(it[0]["bucket"], len(order))):
        standing: list[Part] = [
            tagged(row["bucket"] or "-"),
            exact(row["r_eff"] or 0),
            row["status"],
            row["phase"],
            winner.name if winner and not row["retired"] else "-",
        ]
        result = f"[{row['result']}: {exact(row['own_score'] or 0)}] " if row["result"] else ""
        table.append([clip(row["id"], 24), *standing, result + row["title"]])
    if rows:
        out.table(table, "", clip_last=True)
        out.line()
    counts = Counter(row["bucket"] for row, _ in rows)
    totals = [f"{counts[bucket]} {bucket}" for bucket in BUCKETS]
    totals += [f"{counts[None]} with no verdict"] if counts[None] else []
    hidden = f" {retired} retired not shown; see --status." if retired else ""
    out.line(f"{plural(len(rows), 'artifact')}: {', '.join(totals)}.{hidden}")


def unreadable(out: Terminal, paths: list[str]) -> None:
    if paths:
        edit_reports.warnings(out, [unreadable_sentence(paths)])


def _rules(out: Terminal, result: Rules) -> None:
    out.line(f"{plural(result['count'], 'rule')}; source in use: {result['source_in_use']}")
    if "thresholds" not in result or not result["rules"]:
        out.table([_rule(rule) for rule in result["rules"]])
        return
    thresholds = (f"{name} {exact(value)}" for name, value in result["thresholds"].items())
    out.line(Styled(", ".join(thresholds), "dim"))
    for rule in cast(list[FullRule], result["rules"]):
        _conditional(out, rule, rule["action"], f"priority {rule['priority']}, {rule['source']}")
    for policy in result["policies"]:
        _conditional(out, policy, policy["severity"], "a policy")


def _conditional(out: Terminal, rule: FullRule | FullPolicy, outcome: str, origin: str) -> None:
    out.line()
    out.line(Styled(rule["name"], "bold"), "  ", tagged(outcome), Styled(f"  {origin}", "dim"))
    out.table(
        [[Styled("when", "dim"), as_words(rule["condition"])], [Styled("says", "dim"), rule["message"]]]
    )


def _phase(out: Terminal, result: PhaseState) -> None:
    out.line(*_at_phase(result))
    history: list[list[Part]] = []
    for entry in result["history"]:
        move = f"{entry['from']} > {entry['to']}" if "from" in entry else entry["to"]
        history.append([Styled(str(entry.get("at", "")), "dim"), move, str(entry.get("reason", ""))])
    out.table(history)
    out.line(result["_next_action"])


def _advance(out: Terminal, result: PhaseAdvance) -> None:
    out.line(*_at_phase(result), f" (it was at {result['previous_phase']})" if result["changed"] else "")
    edit_reports.warnings(out, result["warnings"])
    out.line(result["_next_action"])


def _at_phase(result: PhaseStanding) -> list[Part]:
    return [Styled(result["artifact_id"], "bold"), " is at phase ", Styled(result["current_phase"], "bold")]


def _plan(out: Terminal, result: Any) -> None:
    if "steps" in result:
        _steps(out, result)
    else:
        _changes(out, result)


def _steps(out: Terminal, result: ArtifactPlan) -> None:
    standing = f"  R_eff {exact(result['r_eff'])}"
    out.line(Styled(result["artifact_id"], "bold"), "  ", tagged(result["bucket"] or "no verdict"), standing)
    if result["summary"] and result["steps"]:
        out.line(result["summary"])
    for number, step in enumerate(result["steps"], 1):
        out.heading(f"{number}. {step['title']}")
        _detail(out, step)
        out.line(f"   Then: R_eff {exact(step['r_eff'])}, ", tagged(step["bucket"] or "no verdict"))
    if result["obstacle"] or not result["steps"]:
        out.line()
        out.line(result["obstacle"] or result["_next_action"])


def _changes(out: Terminal, result: WorkspacePlan) -> None:
    out.line(
        "The changes that would lift the most artifacts:" if result["changes"] else result["_next_action"]
    )
    for number, change in enumerate(result["changes"], 1):
        out.heading(f"{number}. {change['title']}")
        _detail(out, change)
        out.line(
            f"   Lifts {change['lifts']}: ", listing(f"{it['id']} to {it['to']}" for it in change["lifted"])
        )


def _detail(out: Terminal, step: NextStep) -> None:
    out.line("   ", step["detail"])
    if candidates := step.get("candidates"):
        command = f"forgeplan-lsp supersede {step['target']} --by {candidates[0]} --dry-run"
        out.line(f"   Later packs that cite it: {listing(candidates)}. If one answers it: `{command}`")


def _rule(rule: RuleSummary) -> list[Part]:
    return [Styled(str(rule["priority"]), "dim"), rule["name"], tagged(rule["action"])]


def _finding(finding: FileFault | ContentFinding, name: str) -> list[Part]:
    return [
        Styled(f"line {finding['line']}", "dim"),
        tagged(finding["severity"]),
        name,
        finding["message"],
    ]


def _then_warnings(report: Report) -> Report:
    def show(out: Terminal, result: Any) -> None:
        report(out, result)
        edit_reports.warnings(out, result.get("warnings", []))

    return show


BY_RESULT: dict[object, Report] = {
    Check: _then_warnings(_check),
    Rules: _rules,
    PhaseState: _phase,
    PhaseAdvance: _advance,
    ArtifactPlan | WorkspacePlan: _then_warnings(_plan),
    Edited: edit_reports.edited,
    Review: edit_reports.review,
    Listing: _then_warnings(edit_reports.listing),
    DecisionsByFile: _then_warnings(code_reports.decisions),
    Drift: _then_warnings(code_reports.drift),
    History: _then_warnings(time_reports.history),
    Expiries: _then_warnings(time_reports.forecast),
}
