"""The output of `fpf check`."""

from collections import Counter

from forgeplan_lsp.cli.formatters import parts
from forgeplan_lsp.cli.formatters.rules import rule_cells
from forgeplan_lsp.cli.terminal import Part, Styled, Terminal, tagged
from forgeplan_lsp.engine.formatting import clip, decimal, exact, plural
from forgeplan_lsp.engine.vocabulary import BUCKETS
from forgeplan_lsp.operations.check import Check, ContentFinding, FileProblem
from forgeplan_lsp.operations.check_all import VerdictRow, VerdictTable

_LIMITS_SHOWN = 8


def check(out: Terminal, result: Check) -> None:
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
        out.line("It has no verdict. The rules below show what would apply if it were not retired.")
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
        rows.insert(1, ["", "", " -> ".join(shown)])
    out.table(rows, "")
    sections: dict[str, list[list[Part]]] = {
        "Matched rules": [
            [*rule_cells(rule), "" if place else "wins"] for place, rule in enumerate(result["matched"])
        ],
        "Unmatched rules": [[*rule_cells(rule), rule["reason"]] for rule in result["unmatched"]],
        "Problems": [_finding(problem, problem["code"]) for problem in result["problems"]],
        "Content checks": [_finding(finding, finding["rule"]) for finding in result["findings"]],
    }
    for title, table in sections.items():
        if table:
            out.heading(title)
            out.table(table)


def table(out: Terminal, result: VerdictTable) -> None:
    order: dict[str | None, int] = {bucket: place for place, bucket in enumerate(BUCKETS)}
    titles = ("ID", "BUCKET", "R_EFF", "STATUS", "PHASE", "RULE", "TITLE")
    rows = sorted(result.rows, key=lambda row: order.get(row.bucket, len(order)))
    if rows:
        out.table([[Styled(title, "bold") for title in titles], *map(_cells, rows)], "", clip_last=True)
        out.line()
    counts = Counter(row.bucket for row in rows)
    totals = [f"{counts[bucket]} {bucket}" for bucket in BUCKETS]
    totals += [f"{counts[None]} with no verdict"] if counts[None] else []
    hidden = (
        f" {plural(result.retired, 'retired artifact')} not shown; use --status." if result.retired else ""
    )
    out.line(f"{plural(len(rows), 'artifact')}: {', '.join(totals)}.{hidden}")
    if result.warning:
        parts.warnings(out, [result.warning])


def _cells(row: VerdictRow) -> list[Part]:
    artifact, lead = row.artifact, row.lead
    pack_result = f"[{lead['result']}: {exact(lead['own_score'] or 0)}] " if lead["result"] else ""
    return [
        clip(artifact.id, 24),
        tagged(row.bucket or "-"),
        exact(row.r_eff),
        artifact.status,
        row.phase,
        row.rule or "-",
        pack_result + artifact.title,
    ]


def _finding(finding: FileProblem | ContentFinding, name: str) -> list[Part]:
    return [
        Styled(f"line {finding['line']}", "dim"),
        tagged(finding["severity"]),
        name,
        finding["message"],
    ]
