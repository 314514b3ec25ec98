"""What the gate's rules report about a branch."""

from collections.abc import Iterable
from typing import NamedTuple

from forgeplan_lsp.advice.moves import Standing
from forgeplan_lsp.diagnostics.gate_codes import MOVED, TRUST_LOST, UNEARNED_LIFT
from forgeplan_lsp.engine.formatting import exact, listing, plural
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.gate.comparison import Shift
from forgeplan_lsp.gate.differences import Difference
from forgeplan_lsp.gate.waivers import PLACEHOLDER, TRAILER, Waiver


class Finding(NamedTuple):
    code: str
    file: File
    span: Span
    message: str
    causes: tuple[Difference, ...] = ()
    shift: Shift | None = None
    objection: str = ""  # why the gate would block it; empty if it never does
    waiver: Waiver | None = None

    @property
    def blocks(self) -> bool:
        return bool(self.objection) and self.waiver is None

    @property
    def advice(self) -> str:
        if self.waiver:
            return f"Accepted: {self.waiver.reason}"
        if not self.blocks:
            return ""
        if not self.causes:
            return self.objection
        trailer = f"{TRAILER}: {self.causes[0].name} {PLACEHOLDER}"
        return f"{self.objection} To accept it, add the commit trailer `{trailer}`."


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Those that block first, then the largest groups. A move is left out where the gate says the same."""
    groups: dict[object, list[Finding]] = {}
    findings = list(findings)
    judged = {(it.file, it.causes) for it in findings if it.shift and it.code != MOVED}
    for finding in findings:
        if finding.code == MOVED and (finding.file, finding.causes) in judged:
            continue
        key = finding.code, frozenset(finding.causes) or finding.message, finding.advice
        groups.setdefault(key, []).append(finding)
    return sorted(groups.values(), key=lambda group: (not group[0].blocks, -len(group)))


def shift_words(shift: Shift) -> str:
    return f"{_standing_words(shift.before, shift.earlier)} -> {_standing_words(shift.after, shift.artifact)}"


def _standing_words(standing: Standing, artifact: Artifact) -> str:
    return (
        artifact.status if artifact.retired else f"{standing.bucket or 'no bucket'} {exact(standing.r_eff)}"
    )


def cause_words(causes: Iterable[Difference]) -> str:
    return listing(map(str, causes), separator="; ")


def headline(group: list[Finding]) -> str:
    """What a group of `by_cause` has in common."""
    first = group[0]
    if not first.causes:
        return first.message
    count = plural(len(group), "artifact")
    outcomes = {
        MOVED: f"This moves {count}",
        UNEARNED_LIFT: f"This lifts {count}, with no new result",
        TRUST_LOST: f"This drops {count}, with no new result",
    }
    return f"{cause_words(first.causes)}. {outcomes.get(first.code, f'This breaks the policy in {count}')}."


def member_words(finding: Finding) -> str:
    """What is particular to one of a group."""
    return f"{finding.shift.artifact.id}: {shift_words(finding.shift)}" if finding.shift else finding.message
