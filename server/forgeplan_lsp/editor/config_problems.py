"""Notes on a valid config.yaml."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from forgeplan_lsp.editor.config_context import VALUES_BY_FIELD
from forgeplan_lsp.engine.census import Census
from forgeplan_lsp.engine.conditions import comparisons
from forgeplan_lsp.engine.config import Config
from forgeplan_lsp.engine.files import Problem
from forgeplan_lsp.engine.text import listing, plural
from forgeplan_lsp.engine.vocabulary import kind_of, unknown_name


class RuleReport(NamedTuple):
    """What takes a pass over the whole workspace to know."""

    config: Config
    census: Census
    moves: Counter[tuple[str | None, str | None]] | None = None  # against the saved config, where it differs


def config_problems(config: Config, report: RuleReport | None) -> Iterator[Problem]:
    if config.problems:
        yield from config.problems
        return
    without_when = [
        rule for rule in config.root.get("fpf").get("rules").items if not rule.get("when").entries
    ]
    if without_when:
        message = (
            "The Forgeplan binary refuses a config with a rule that has no `when`. Here, the rule works."
        )
        yield Problem("rule-without-when", message, without_when[0].get("condition").place)
    yield from _unknown_values(config)
    if report and report.config is config:
        yield from _outranked(config, report.census)
        if report.moves is not None:
            yield Problem("rule-change-impact", impact(report.moves), config.root.get("fpf").place)


def impact(moves: Counter[tuple[str | None, str | None]]) -> str:
    if not moves:
        return "This unsaved edit moves no artifact between buckets."
    parts = (
        f"{count} from {before or 'no bucket'} to {after or 'no bucket'}"
        for (before, after), count in moves.most_common()
    )
    return f"This unsaved edit moves {plural(moves.total(), 'artifact')}: {', '.join(parts)}."


def _unknown_values(config: Config) -> Iterator[Problem]:
    for rule in config.rules:
        unknown = (
            unknown_name(field, value, VALUES_BY_FIELD[field])
            for field, op, wanted in comparisons(rule.condition)
            if field in VALUES_BY_FIELD and (op != "contains" or field == "linked_kinds")
            for value in (wanted if isinstance(wanted, tuple) else (wanted,))
            if kind_of(value) not in VALUES_BY_FIELD[field]
        )
        if message := next(unknown, None):
            yield Problem("unknown-rule-value", message.replace("linked_kinds", "kind", 1), rule.span)


def _outranked(config: Config, census: Census) -> Iterator[Problem]:
    for rule in config.rules:
        tally = census.tallies[rule.name]
        if rule.source == "config" and tally.losses and not tally.wins:
            winners = listing(f"{name} ({count})" for name, count in tally.outranked_by.most_common())
            message = (
                f"{rule.name} matches {plural(len(tally.losses), 'artifact')} but never wins. "
                f"It is outranked by {winners}; a lower priority number would put it first."
            )
            yield Problem("rule-outranked", message, rule.span)
