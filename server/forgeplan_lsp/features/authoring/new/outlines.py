"""The sections of each kind's built-in template.

Forgeplan's checks read comments too, so the guidance avoids the words that they look for.
"""

from typing import NamedTuple

from forgeplan_lsp.engine.content.table import DEEP, STANDARD_UP
from forgeplan_lsp.engine.syntax.evidence_fields import FIELD_VALUES
from forgeplan_lsp.engine.vocabulary import TYPE_PENALTIES


class OutlineSection(NamedTuple):
    name: str
    guidance: str
    depths: tuple[str, ...] | None = None  # None: all
    lines: str = ""


_EVIDENCE_TYPES = {
    "test": "A pass or fail check",
    "measurement": "An observed number",
    "benchmark": "A performance comparison",
    "audit": "A review",
}


def _field_guidance() -> str:
    """A comment with the values of each field, and a sample check. No line of it looks like a field."""
    types = {
        name: _EVIDENCE_TYPES[name] + (f" (scores {penalty} less)" if penalty else "")
        for name, penalty in TYPE_PENALTIES.items()
    }
    fields = {
        "verdict": FIELD_VALUES["verdict"],
        "congruence_level": FIELD_VALUES["congruence_level"],
        "evidence_type": types,
    }
    lines = ["<!--"]
    for field, values in fields.items():
        lines.append(f"Values of {field}")
        lines += (f"  {value:<13}{meaning}" for value, meaning in values.items())
    lines += [
        "To have this pack verified, add checks to the frontmatter, then run `forgeplan-lsp verify --record`",
        "  checks:",
        "  - file: package.json",
        "    contains: postgres",
    ]
    return "\n".join([*lines, "-->"])


FIELD_GUIDANCE = _field_guidance()
_RELATED = OutlineSection(
    "Related Artifacts", "What to read next. Only the `links` in the frontmatter affect the score."
)
_INVARIANTS = OutlineSection("Invariants", "What must stay true, whatever changes later.")
_ROLLBACK = OutlineSection("Rollback Plan", "How to undo this, and when to do so.")
_RISKS = OutlineSection("Risks", "What could go wrong, how likely it is, and what you would do then.", DEEP)

OUTLINES = {
    "prd": (
        OutlineSection(
            "Problem", "Who has the problem, what it is, and what it costs them. Write fifty words or more."
        ),
        OutlineSection("Goals", "One bullet for each outcome that would show the problem is solved."),
        OutlineSection("Non-Goals", "What is out of scope."),
        OutlineSection("Target Audience", "Who will use it, and in which situation.", STANDARD_UP),
        OutlineSection(
            "Functional Requirements",
            "One line each: `- [ ] FR-<number>: <who> can <do what>`. Cover every goal, using its words. "
            "Do not name technologies.",
        ),
        OutlineSection(
            "Non-Functional Requirements", "Limits on speed, size or safety, each with a number.", STANDARD_UP
        ),
        OutlineSection(
            "Acceptance Criteria",
            "One bullet for each requirement: its FR number, and how you will see that it is met.",
        ),
        OutlineSection("Success Metrics", "The target numbers, and where you will measure them.", DEEP),
        OutlineSection("Stakeholders", "Who decides, who builds and who must be told.", DEEP),
        OutlineSection("Timeline", "The dates that others plan around.", DEEP),
        OutlineSection("Dependencies", "What must exist first, and who provides it.", DEEP),
        _RISKS,
        _ROLLBACK._replace(depths=DEEP),
        _RELATED,
    ),
    "epic": (
        OutlineSection("Vision", "The situation after all of this work is done."),
        OutlineSection("Outcomes", "The results by which the whole will be judged."),
        OutlineSection("Children", "The PRDs, RFCs and ADRs that make it up."),
        OutlineSection("Phases", "The order of the work, and what each stage delivers."),
        OutlineSection("Progress", "What is done, and what is in progress."),
    ),
    "spec": (
        OutlineSection("Summary", "What this specifies, and for whom."),
        OutlineSection("API Contracts", "Each call or message: its input, its output and its errors."),
        OutlineSection("Data Model", "What is stored, and the rules that it must follow."),
        _RELATED,
    ),
    "rfc": (
        OutlineSection("Summary", "The proposal in a paragraph."),
        OutlineSection("Motivation", "What is wrong with the current situation."),
        OutlineSection("Options Considered", "Each realistic option, with its advantages and disadvantages."),
        OutlineSection("Proposed Direction", "The choice that you recommend, in enough detail to build."),
        OutlineSection("Implementation Phases", "The steps, each of which leaves things working."),
        _RISKS,
        _INVARIANTS,
        _ROLLBACK,
    ),
    "adr": (
        OutlineSection("Context", "The facts and pressures that call for a decision."),
        OutlineSection("Decision", "What was decided, in a sentence, and then why."),
        OutlineSection("Consequences", "What this gains, and what it costs."),
        _INVARIANTS,
        OutlineSection("Preconditions", "What must be true before the decision is implemented."),
        OutlineSection("Postconditions", "What will be true afterwards."),
        _ROLLBACK,
        OutlineSection("Affected Files", "One bullet for each path or pattern that this governs."),
    ),
    "evidence": (
        OutlineSection(
            "Structured Fields", "", lines=f"verdict:\ncongruence_level:\nevidence_type:\n\n{FIELD_GUIDANCE}"
        ),
        OutlineSection("Measurement", "What you did, where and when, so that someone else can repeat it."),
        OutlineSection(
            "Result", "What you saw. Then fill in the fields above, even if the result is negative."
        ),
    ),
    "problem": (
        OutlineSection("Signal", "What was seen, and by whom."),
        OutlineSection("Constraints", "What any solution must respect."),
        OutlineSection("Acceptance Criteria", "How you will know that it is solved."),
    ),
    "solution": (
        OutlineSection("Variants", "The ways to solve it, each with its weakest point."),
        OutlineSection("Choice", "Which one you prefer, and why."),
    ),
    "refresh": (
        OutlineSection("What Changed", "What is different since the decision was made."),
        OutlineSection("Conclusion", "Whether the decision is still valid."),
    ),
}
ANY_OTHER_KIND = (OutlineSection("Summary", "The main points."),)
