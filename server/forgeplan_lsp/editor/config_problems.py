"""Notes on a valid config.yaml."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from forgeplan_lsp.editor.config_binary import binary_differences, rules_without_when
from forgeplan_lsp.editor.config_names import misplaced_keys, unknown_placeholders
from forgeplan_lsp.editor.config_values import disordered_thresholds, unknown_values, unreachable_values
from forgeplan_lsp.engine.census import Census
from forgeplan_lsp.engine.config import Config
from forgeplan_lsp.engine.files import Problem, once_per_file
from forgeplan_lsp.engine.text import listing, plural, quote

_CHECKS = (
    rules_without_when,
    unknown_values,
    unreachable_values,
    disordered_thresholds,
    misplaced_keys,
    unknown_placeholders,
    binary_differences,
)
_NOTES_PER_CHECK = 500  # each may search for a nearest name


class RuleReport(NamedTuple):
    """What takes a pass over the whole workspace to know."""

    config: Config
    census: Census
    moves: Counter[tuple[str | None, str | None]] | None = None  # against the saved config, where it differs


def config_problems(config: Config, report: RuleReport | None) -> Iterator[Problem]:
    if config.problems:
        yield from config.problems
        return
    yield from _notes(config)
    if report and report.config is config:
        yield from _gaps(config, report.census)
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


@once_per_file
def _notes(config: Config) -> list[Problem]:
    notes = (note for check in _CHECKS for note in islice(check(config), _NOTES_PER_CHECK))
    return list(dict.fromkeys(notes))  # an alias leads to the same place again


def _gaps(config: Config, census: Census) -> Iterator[Problem]:
    if config.fpf.rules and not config.fpf.extend and census.unmatched:
        message = (
            f"These rules replace the built-in ones, and leave {plural(len(census.unmatched), 'artifact')} "
            f"with no verdict: {listing(map(quote, census.unmatched), 3)}. "
            "To keep the built-in rules too, add `extend: true` under `fpf`."
        )
        yield Problem("rules-leave-gaps", message, config.root.get("fpf").get("rules").place)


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
