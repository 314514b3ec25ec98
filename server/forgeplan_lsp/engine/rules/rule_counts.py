"""Counts how often each rule matches and wins in a workspace."""

from collections import Counter
from dataclasses import dataclass, field

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.policies import find_violations
from forgeplan_lsp.engine.rules.verdict import find_shown_verdict
from forgeplan_lsp.engine.workspace import Workspace


@dataclass
class Tally:
    wins: list[str] = field(default_factory=list)  # paths
    losses: list[str] = field(default_factory=list)  # paths where the rule matched, but another rule won
    outranked_by: Counter[str] = field(default_factory=Counter)


@dataclass
class RuleCounts:
    tallies: dict[str, Tally] = field(default_factory=dict)  # by rule name
    violators: dict[str, list[str]] = field(default_factory=dict)  # paths, by policy name
    buckets: dict[str, str | None] = field(default_factory=dict)  # by path; excludes retired artifacts
    unmatched: list[str] = field(default_factory=list)  # ids of non-retired artifacts that match no rule

    def matching(self, name: str) -> list[str]:
        """The paths that the rule or policy of this name matches."""
        tally = self.tallies.get(name)
        return tally.wins + tally.losses if tally else self.violators.get(name, [])


def count_rules(workspace: Workspace) -> Job[RuleCounts]:
    counts = RuleCounts({rule.name: Tally() for rule in workspace.config.rules})
    for path in sorted(workspace.graph.artifacts):
        yield
        artifact = workspace.graph.artifacts.get(path)  # it may have been removed during the pause
        verdict = find_shown_verdict(workspace, artifact) if artifact else None
        if verdict:
            counts.buckets[path] = verdict.bucket
            for name in find_violations(workspace, verdict.artifact):
                counts.violators.setdefault(name, []).append(path)
            if not verdict.matched:
                counts.unmatched.append(verdict.artifact.id)
            for place, (rule, _) in enumerate(verdict.matched):
                tally = counts.tallies.setdefault(rule.name, Tally())
                if place == 0:
                    tally.wins.append(path)
                else:
                    tally.losses.append(path)
                    tally.outranked_by[verdict.matched[0].rule.name] += 1
    return counts


def count_moves(before: RuleCounts, after: RuleCounts) -> Counter[tuple[str | None, str | None]]:
    pairs = ((before.buckets.get(path, bucket), bucket) for path, bucket in after.buckets.items())
    return Counter(pair for pair in pairs if pair[0] != pair[1])
