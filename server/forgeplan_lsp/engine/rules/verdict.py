"""Applies the rules to one artifact. Every front end uses the same Verdict."""

from functools import lru_cache
from typing import Any, NamedTuple

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.bucket_names import name_bucket
from forgeplan_lsp.engine.rules.conditions import Trace, evaluate
from forgeplan_lsp.engine.rules.config import Config, Rule
from forgeplan_lsp.engine.rules.facts import ArtifactFacts, fields_shown
from forgeplan_lsp.engine.rules.wording import explain_match, state_reason
from forgeplan_lsp.engine.score.trust import Trust
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import Bucket
from forgeplan_lsp.engine.workspace import Workspace


class Outcome(NamedTuple):
    rule: Rule
    trace: Trace


_Outcomes = tuple[Outcome, ...]


class Verdict(NamedTuple):
    """The outcome of every rule for one artifact. Later changes to the workspace do not affect it."""

    artifact: Artifact
    trust: Trust
    facts: ArtifactFacts
    matched: list[Outcome]  # the winner first
    unmatched: list[Outcome]

    @property
    def winner(self) -> Rule | None:
        return self.matched[0].rule if self.matched else None

    @property
    def bucket(self) -> Bucket | None:
        return self.matched[0].rule.action if self.matched else None

    @property
    def bucket_name(self) -> str | None:
        return name_bucket(self.bucket, self.trust.r_eff, self.facts.fpf) if self.bucket else None

    @property
    def message(self) -> str:
        return self.facts.filled(self.winner.message) if self.winner else "No rule matches."

    def reason(self, outcome: Outcome) -> str:
        return state_reason(outcome.trace, self.facts)

    def explanation(self, outcome: Outcome) -> str:
        """The reason in plain words: the facts that make the rule match, or that rule it out."""
        return explain_match(outcome.trace, self.facts)


def judge(workspace: Workspace, artifact: Artifact, **assumed: float) -> Verdict:
    """Apply the rules to an artifact. The result is valid only if there is no `config_error`."""
    facts = _facts(workspace, artifact, assumed)
    matched, unmatched = map(list, _apply_rules(workspace.config, tuple(facts.values.items())))
    if matched:
        facts.read(workspace, artifact, fields_shown(matched[0].rule.message))
    return Verdict(artifact, workspace.scorer.trust(artifact.path), facts, matched, unmatched)


def format_message(workspace: Workspace, verdict: Verdict, rule: Rule) -> str:
    """The message of any rule, with the artifact's values filled in."""
    verdict.facts.read(workspace, verdict.artifact, fields_shown(rule.message))
    return verdict.facts.filled(rule.message)


def judge_pausably(workspace: Workspace, artifact: Artifact) -> Job[Verdict]:
    """Run `judge` as a pausable job. The workspace must not change during the pauses."""
    yield from workspace.scorer.scoring(artifact.path)
    return judge(workspace, artifact)


def bucket_at(workspace: Workspace, artifact: Artifact, r_eff: float, **assumed: str) -> Bucket | None:
    """The bucket that the artifact would have with this R_eff. The real R_eff is not looked up."""
    facts = _facts(workspace, artifact, {"r_eff": float(r_eff), **assumed})
    matched, _ = _apply_rules(workspace.config, tuple(facts.values.items()))
    return matched[0].rule.action if matched else None


@lru_cache(maxsize=256)
def _apply_rules(config: Config, values: tuple[tuple[str, Any], ...]) -> tuple[_Outcomes, _Outcomes]:
    """The matched and unmatched rules. Cached: most artifacts have the same few values in these fields."""
    facts = ArtifactFacts(dict(values), config.fpf)
    outcomes = [Outcome(rule, evaluate(rule.condition, facts)) for rule in config.rules]
    return tuple(it for it in outcomes if it.trace.holds), tuple(it for it in outcomes if not it.trace.holds)


def _facts(workspace: Workspace, artifact: Artifact, assumed: dict[str, Any]) -> ArtifactFacts:
    facts = ArtifactFacts({**assumed, "depth": artifact.depth}, workspace.config.fpf)
    facts.read(workspace, artifact, workspace.config.fields_in_use)
    return facts


def find_shown_verdict(workspace: Workspace, artifact: Artifact) -> Verdict | None:
    """The verdict that an editor shows: none for a retired artifact, or while the config is invalid."""
    return judge(workspace, artifact) if shows_verdict(workspace, artifact) else None


def shows_verdict(workspace: Workspace, artifact: Artifact) -> bool:
    return not (artifact.retired or workspace.config_error)
