"""What the gate's rules report about a branch."""

from collections.abc import Iterable
from typing import NamedTuple

from forgeplan_lsp.engine.formatting import exact, listing, plural, printable
from forgeplan_lsp.engine.moves import Rating
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.verification.typed_values import format_entries
from forgeplan_lsp.features.diagnostics.gate_codes import (
    CHECKS_CHANGED,
    DECISION_CHANGED,
    EVIDENCE_BROKEN,
    MOVED,
    TRUST_LOST,
    UNEARNED_LIFT,
)
from forgeplan_lsp.features.gate.baseline import PLACEHOLDER, TRAILER, Waiver
from forgeplan_lsp.features.gate.compare.comparison import ScoreChange
from forgeplan_lsp.features.gate.compare.differences import Difference
from forgeplan_lsp.features.verify.results import CheckResult, Verified

_SELF_DESCRIBING = (UNEARNED_LIFT, DECISION_CHANGED, EVIDENCE_BROKEN, CHECKS_CHANGED)


class Finding(NamedTuple):
    code: str
    file: File
    span: Span
    message: str
    causes: tuple[Difference, ...] = ()
    score_change: ScoreChange | None = None
    objection: str = ""  # why the gate blocks it; empty if it never blocks
    waiver: Waiver | None = None
    warning: str = ""  # the advice of a finding that does not block
    rests_on: tuple[Verified, ...] = ()  # of a lift: the new packs behind it
    outcome: str = ""  # if the message opens with the causes: the rest of it

    @property
    def blocks(self) -> bool:
        return bool(self.objection) and self.waiver is None

    @property
    def advice(self) -> str:
        if self.waiver:
            return f"Accepted: {self.waiver.reason}"
        if not self.blocks:
            return self.warning
        if not self.causes:
            return self.objection
        return f"{self.objection} {waiver_advice(self.causes[0].name)}"


def waiver_advice(name: str) -> str:
    return f"To merge anyway, add the commit trailer `{TRAILER}: {name} {PLACEHOLDER}`."


def group_by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Groups findings by cause: blocking groups first, then the largest.

    A verdict-moved finding is left out if another finding reports the same score change.
    """
    groups: dict[object, list[Finding]] = {}
    findings = list(findings)
    judged = {
        (finding.file, finding.causes)
        for finding in findings
        if finding.score_change and finding.code != MOVED
    }
    for finding in findings:
        if finding.code == MOVED and (finding.file, finding.causes) in judged:
            continue
        key = finding.code, frozenset(finding.causes) or finding.message, finding.advice
        groups.setdefault(key, []).append(finding)
    return sorted(groups.values(), key=lambda group: (not group[0].blocks, -len(group)))


def describe_score_change(score_change: ScoreChange) -> str:
    before = _describe_score(score_change.before, score_change.earlier)
    after = _describe_score(score_change.after, score_change.artifact)
    return f"{before} -> {after}"


def _describe_score(rating: Rating, artifact: Artifact) -> str:
    return artifact.status if artifact.retired else f"{rating.bucket or 'no bucket'} {exact(rating.r_eff)}"


def describe_new_packs(packs: Iterable[Verified]) -> list[str]:
    """Returns a sentence for each pack, with all its checks."""
    return [f"New pack {verified.pack.id}: {describe_checks(verified)}." for verified in packs]


def describe_checks(verified: Verified) -> str:
    return "; ".join(map(_describe_check, verified.checks)) or "no checks"


def _describe_check(result: CheckResult) -> str:
    check = result.check
    as_yaml = format_entries(check)  # shows the type of a value
    entries = {
        key: it if isinstance(it, str) and key != "equals" else as_yaml[key]
        for key, it in check.written.items()
    }
    written = ", ".join(f"{key}: {value}" for key, value in entries.items())
    noun = "test" if check.test else "file"
    matched = (
        f", {plural(result.matched, noun)} matched" if result.matched or result.result != "unknown" else ""
    )
    skipped = f", {result.skipped} skipped" if result.skipped else ""
    return f"`{printable(written) or check.label}` ({result.result}{matched}{skipped})"


def describe_causes(causes: Iterable[Difference]) -> str:
    return listing(map(str, causes), separator="; ")


def format_headline(group: list[Finding]) -> str:
    """Describes what the findings in one group of `group_by_cause` have in common."""
    first, effect = group[0], describe_effect(group)
    return f"{describe_causes(first.causes)}. {effect}." if effect else first.message


def describe_effect(group: list[Finding]) -> str | None:
    """Says what the group's causes do to its artifacts. None if the findings' own message says it."""
    first = group[0]
    if not first.causes or (first.code in _SELF_DESCRIBING and not first.score_change):
        return None
    count = plural(len(group), "artifact")
    effects = {
        MOVED: f"This changes the score of {count}",
        UNEARNED_LIFT: f"This raises {count} without a new result",
        TRUST_LOST: f"This lowers {count} without a new result",
    }
    return effects.get(first.code, f"This makes {count} violate the policy")


def describe_outcome(group: list[Finding]) -> str:
    """The headline, for a reader who has just been told the causes."""
    first, effect = group[0], describe_effect(group)
    return f"{effect}." if effect else first.outcome or first.message


def list_members(group: list[Finding]) -> list[str]:
    """Describes the findings of a group, except one that the headline already describes."""
    title = format_headline(group)
    return [member for member in map(describe_member, group) if member != title] if group[0].causes else []


def describe_member(finding: Finding) -> str:
    """Describes one finding within its group."""
    return (
        f"{finding.score_change.artifact.id}: {describe_score_change(finding.score_change)}"
        if finding.score_change
        else finding.message
    )
