"""The sections of each kind's built-in template.

Forgeplan's checks read comments too, so the guidance avoids the words that they look for.
"""

from typing import NamedTuple

from forgeplan_lsp.engine.checks.table import DEEP, STANDARD_UP
from forgeplan_lsp.engine.syntax.evidence_fields import FIELD_VALUES
from forgeplan_lsp.engine.vocabulary import TYPE_PENALTIES


class Section(NamedTuple):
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
_RELATED = Section(
    "Related Artifacts", "What to read next. Only the `links` in the frontmatter affect the score."
)
_INVARIANTS = Section("Invariants", "What must stay true, whatever changes later.")
_ROLLBACK = Section("Rollback Plan", "How to undo this, and when to do so.")
_RISKS = Section("Risks", "What could go wrong, how likely it is, and what you would do then.", DEEP)

OUTLINES = {
    "prd": (
        Section(
            "Problem", "Who has the problem, what it is, and what it costs them. Write fifty words or more."
        ),
        Section("Goals", "One bullet for each outcome that would show the problem is solved."),
        Section("Non-Goals", "What is out of scope."),
        Section("Target Audience", "Who will use it, and in which situation.", STANDARD_UP),
        Section(
            "Functional Requirements",
            "One line each: `- [ ] FR-<number>: <who> can <do what>`. Cover every goal, using its words. "
            "Do not name technologies.",
        ),
        Section(
            "Non-Functional Requirements", "Limits on speed, size or safety, each with a number.", STANDARD_UP
        ),
        Section(
            "Acceptance Criteria",
            "One bullet for each requirement: its FR number, and how you will see that it is met.",
        ),
        Section("Success Metrics", "The target numbers, and where you will measure them.", DEEP),
        Section("Stakeholders", "Who decides, who builds and who must be told.", DEEP),
        Section("Timeline", "The dates that others plan around.", DEEP),
        Section("Dependencies", "What must exist first, and who provides it.", DEEP),
        _RISKS,
        _ROLLBACK._replace(depths=DEEP),
        _RELATED,
    ),
    "epic": (
        Section("Vision", "The situation after all of this work is done."),
        Section("Outcomes", "The results by which the whole will be judged."),
        Section("Children", "The PRDs, RFCs and ADRs that make it up."),
        Section("Phases", "The order of the work, and what each stage delivers."),
        Section("Progress", "What is done, and what is in progress."),
    ),
    "spec": (
        Section("Summary", "What this specifies, and for whom."),
        Section("API Contracts", "Each call or message: its input, its output and its errors."),
        Section("Data Model", "What is stored, and the rules that it must follow."),
        _RELATED,
    ),
    "rfc": (
        Section("Summary", "The proposal in a paragraph."),
        Section("Motivation", "What is wrong with the current situation."),
        Section("Options Considered", "Each realistic option, with its advantages and disadvantages."),
        Section("Proposed Direction", "The choice that you recommend, in enough detail to build."),
        Section("Implementation Phases", "The steps, each of which leaves things working."),
        _RISKS,
        _INVARIANTS,
        _ROLLBACK,
    ),
    "adr": (
        Section("Context", "The facts and pressures that call for a decision."),
        Section("Decision", "What was decided, in a sentence, and then why."),
        Section("Consequences", "What this gains, and what it costs."),
        _INVARIANTS,
        Section("Preconditions", "What must be true before the decision is implemented."),
        Section("Postconditions", "What will be true afterwards."),
        _ROLLBACK,
        Section("Affected Files", "One bullet for each path or pattern that this governs."),
    ),
    "evidence": (
        Section(
            "Structured Fields", "", lines=f"verdict:\ncongruence_level:\nevidence_type:\n\n{FIELD_GUIDANCE}"
        ),
        Section("Measurement", "What you did, where and when, so that someone else can repeat it."),
        Section("Result", "What you saw. Then fill in the fields above, even if the result is negative."),
    ),
    "problem": (
        Section("Signal", "What was seen, and by whom."),
        Section("Constraints", "What any solution must respect."),
        Section("Acceptance Criteria", "How you will know that it is solved."),
    ),
    "solution": (
        Section("Variants", "The ways to solve it, each with its weakest point."),
        Section("Choice", "Which one you prefer, and why."),
    ),
    "refresh": (
        Section("What Changed", "What is different since the decision was made."),
        Section("Conclusion", "Whether the decision is still valid."),
    ),
}
ANY_OTHER_KIND = (Section("Summary", "The main points."),)
