"""The quality score, made of formality, granularity and reliability (F-G-R)."""

import re
from typing import NamedTuple

from forgeplan_lsp.engine.content.findings import compute_formality
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.engine.workspace import Workspace

# For each section: its accepted headings, and its minimum number of words.
_PARTS = (
    (("Problem", "Motivation", "Problem Statement", "Background"), 20),
    (("Goals", "Success Criteria", "Objectives", "Outcomes"), 10),
    (("Related", "Dependencies", "Related Artifacts"), 5),
)
_CHECKLIST = regex(r"^[^\S\n]*+[-*] \[", re.MULTILINE)
_LINK_BONUS = (0.0, 0.33, 0.67, 0.67, 1.0)


class Quality(NamedTuple):
    link_count: int
    formality: float
    granularity: float
    reliability: float
    overall: float


def compute_quality(workspace: Workspace, artifact: Artifact) -> Quality:
    weights = workspace.config.fpf.weights
    link_count = workspace.graph.link_count(artifact.path)
    form = compute_formality(workspace, artifact)
    reliability = min(
        1.0,
        workspace.scorer.trust(artifact.path).r_eff * weights.reff
        + _LINK_BONUS[min(link_count, 4)] * weights.links
        + (0.0 if artifact.stale(workspace.now) else weights.freshness),
    )
    granularity = _granularity(artifact)
    overall = (form * granularity * reliability) ** (1 / 3)
    return Quality(link_count, round(form, 9), granularity, round(reliability, 9), round(overall, 9))


@once_per_file
def _granularity(artifact: Artifact) -> float:
    body = artifact.body
    passed = [any(_part_words(body, name) >= words for name in names) for names, words in _PARTS]
    passed += [bool(_CHECKLIST.search(body)), len(body.split(maxsplit=101)) > 100]
    return sum(passed) / len(passed)


def _part_words(body: str, name: str) -> int:
    return len(body.partition(f"## {name}")[2].partition("\n## ")[0].split())
