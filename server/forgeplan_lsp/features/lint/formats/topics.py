"""Joins the groups of findings that share a cause, so that a report can name each cause once."""

from dataclasses import dataclass, field

from forgeplan_lsp.features.diagnostics.gate_codes import MOVED
from forgeplan_lsp.features.gate.compare.differences import Difference
from forgeplan_lsp.features.gate.entries import CauseGroup
from forgeplan_lsp.features.gate.findings import Finding


@dataclass(eq=False)
class Topic:
    """Some edits, and everything that the gate reports about them."""

    causes: list[Difference] = field(default_factory=list)
    groups: list[CauseGroup] = field(default_factory=list)  # the most severe first; not verdict-moved
    findings: list[Finding] = field(default_factory=list)  # of every code


def group_by_topic(groups: list[CauseGroup]) -> list[Topic]:
    topics: list[Topic] = []
    by_cause: dict[Difference, Topic] = {}
    for group in sorted(groups, key=lambda group: (_is_score_change(group), group.severity != "error")):
        causes = group.findings[0].causes
        topic = next((by_cause[cause] for cause in causes if cause in by_cause), None)
        if topic is None:
            topic = Topic()
            topics.append(topic)
        topic.findings += group.findings
        if not _is_score_change(group):
            topic.groups.append(group)
        elif topic.groups:
            continue  # its other causes are not at fault, so they do not belong under a finding
        for cause in causes:
            if cause not in by_cause:
                by_cause[cause] = topic
                topic.causes.append(cause)
    return topics


def _is_score_change(group: CauseGroup) -> bool:
    return group.findings[0].code == MOVED
