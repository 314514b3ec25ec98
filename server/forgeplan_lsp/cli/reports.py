"""The operations' results, laid out for a person at a terminal."""

from collections import Counter

from forgeplan_lsp.cli.terminal import Part, Styled, Terminal, tagged
from forgeplan_lsp.engine.conditions import as_words
from forgeplan_lsp.engine.text import clip, decimal, exact, listing, plural
from forgeplan_lsp.engine.vocabulary import BUCKETS
from forgeplan_lsp.operations.parameters import Json

_LIMITS_SHOWN = 8


def check(out: Terminal, result: Json) -> None:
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
    else:
        out.line(*([tagged(winner["action"]), "  ", winner["message"]] if winner else ["No rule matches."]))
    out.line()
    parts = ", ".join(
        f"{name} {decimal(score[name])}" for name in ("formality", "granularity", "reliability")
    )
    rows = [
        ["R_eff", exact(artifact["r_eff"]), result["limit"]],
        ["Quality", decimal(score["overall"]), parts],
    ]
    if chain := score["limited_by"][1:] and [artifact["id"], *score["limited_by"]]:
        shown = chain if len(chain) <= _LIMITS_SHOWN else [*chain[: _LIMITS_SHOWN - 2], "…", chain[-1]]
        rows.insert(1, ["", "", " > ".join(shown)])
    out.table(rows, "")
    sections: dict[str, list[list[Part]]] = {
        "Matched rules": [
            [*_rule(it), "" if place else "wins"] for place, it in enumerate(result["matched"])
        ],
        "Unmatched rules": [[*_rule(it), it["reason"]] for it in result["unmatched"]],
        "Problems": [_finding(it, "code") for it in result["problems"]],
        "Content checks": [_finding(it, "rule") for it in result["findings"]],
    }
    for title, table in sections.items():
        if table:
            out.heading(title)
            out.table(table)
    unreadable(out, result["unreadable_files"])


def review(out: Terminal, rows: list[Json], retired: int) -> None:
    order = {bucket: place for place, bucket in enumerate(BUCKETS)}
    titles = ("ID", "BUCKET", "R_EFF", "STATUS", "PHASE", "RULE", "TITLE")
    table: list[list[Part]] = [[Styled(title, "bold") for title in titles]]
    for row in sorted(rows, key=lambda row: order.get(row["bucket"], len(order))):
        standing = [
            tagged(row["bucket"] or "-"),
            exact(row["r_eff"]),
            row["status"],
            row["phase"],
            row["rule"] or "-",
        ]
        result = f"[{row['result']}: {exact(row['own_score'])}] " if row["result"] else ""
        table.append([clip(row["id"], 24), *standing, result + row["title"]])
    if rows:
        out.table(table, "", clip_last=True)
        out.line()
    counts = Counter(row["bucket"] for row in rows)
    totals = [f"{counts[bucket]} {bucket}" for bucket in BUCKETS]
    totals += [f"{counts[None]} with no verdict"] if counts[None] else []
    hidden = f" {retired} retired not shown; see --status." if retired else ""
    out.line(f"{plural(len(rows), 'artifact')}: {', '.join(totals)}.{hidden}")


def unreadable(out: Terminal, paths: list[str]) -> None:
    if paths:
        out.line()
        out.line(
            tagged("warning"), f": scores leave out what cannot be read: {listing(paths)}. `lint` says why."
        )


def rules(out: Terminal, result: Json) -> None:
    out.line(f"{plural(result['count'], 'rule')}; source in use: {result['source_in_use']}")
    if not any("condition" in rule for rule in result["rules"]):
        out.table([_rule(rule) for rule in result["rules"]])
        return
    thresholds = (f"{name} {exact(value)}" for name, value in result["thresholds"].items())
    out.line(Styled(", ".join(thresholds), "dim"))
    for rule in result["rules"]:
        out.line()
        origin = Styled(f"  priority {rule['priority']}, {rule['source']}", "dim")
        out.line(Styled(rule["name"], "bold"), "  ", tagged(rule["action"]), origin)
        out.table(
            [[Styled("when", "dim"), as_words(rule["condition"])], [Styled("says", "dim"), rule["message"]]]
        )


def phase(out: Terminal, result: Json) -> None:
    was = f" (it was at {result['previous_phase']})" if result.get("changed") else ""
    out.line(
        Styled(result["artifact_id"], "bold"), " is at phase ", Styled(result["current_phase"], "bold"), was
    )
    history: list[list[Part]] = [
        [
            Styled(str(entry.get("at", "")), "dim"),
            f"{entry['from']} > {entry['to']}" if "from" in entry else entry["to"],
            str(entry.get("reason", "")),
        ]
        for entry in result.get("history", ())
    ]
    out.table(history)
    out.line(result["_next_action"])


def steps(out: Terminal, result: Json) -> None:
    standing = f"  R_eff {exact(result['r_eff'])}"
    out.line(Styled(result["artifact_id"], "bold"), "  ", tagged(result["bucket"] or "no verdict"), standing)
    if result["summary"] and result["steps"]:
        out.line(result["summary"])
    for number, step in enumerate(result["steps"], 1):
        out.heading(f"{number}. {step['title']}")
        out.line("   ", step["detail"])
        out.line(f"   Then: R_eff {exact(step['r_eff'])}, ", tagged(step["bucket"] or "no verdict"))
    if result["obstacle"] or not result["steps"]:
        out.line()
        out.line(result["obstacle"] or result["_next_action"])


def changes(out: Terminal, result: Json) -> None:
    out.line(
        "The changes that would lift the most artifacts:" if result["changes"] else result["_next_action"]
    )
    for number, change in enumerate(result["changes"], 1):
        out.heading(f"{number}. {change['title']}")
        out.line("   ", change["detail"])
        out.line(
            f"   Lifts {change['lifts']}: ", listing(f"{it['id']} to {it['to']}" for it in change["lifted"])
        )


def _rule(rule: Json) -> list[Part]:
    return [Styled(str(rule["priority"]), "dim"), rule["name"], tagged(rule["action"])]


def _finding(finding: Json, name: str) -> list[Part]:
    return [
        Styled(f"line {finding['line']}", "dim"),
        tagged(finding["severity"]),
        finding[name],
        finding["message"],
    ]
