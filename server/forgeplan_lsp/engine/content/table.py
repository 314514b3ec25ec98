"""The content checks, in Forgeplan's order."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from forgeplan_lsp.engine.content import placeholders, sections, tracing, wording, words
from forgeplan_lsp.engine.content.sections import heading, headings_for
from forgeplan_lsp.engine.content.subject import QUALITY_SECTIONS, Hit, Test
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace

MUST, SHOULD, COULD = "MUST", "SHOULD", "COULD"
MUST_IF_DEEP = "SHOULD/MUST"
DEEP = ("deep", "critical")
STANDARD_UP = ("standard", *DEEP)


class ContentCheck(NamedTuple):
    name: str
    severity: str
    test: Test | None = None
    depths: tuple[str, ...] | None = None  # None means all depths
    # Used instead of `test` when the result depends on other files.
    test_in_workspace: Callable[[Workspace, Artifact], Iterable[Hit]] | None = None
    lowers_formality: bool = True  # False for the checks of 0.38, which are known only from its documentation


_UNMEASURABLE = wording.check_words_in_requirements(words.ADJECTIVES, "is not measurable. Use a number.")
_VAGUE = wording.check_words_in_requirements(words.QUANTIFIERS, "is vague. Use a number.")
_SUMMARY = heading("Summary", "Executive Summary", "Overview")
_RELATED = heading("Related", "Dependencies")
_CONTRACTS = heading(
    "API", "Data Model", "Contract", "Requirements", "Behavioral Contract", "Behavioural Contract"
)
_ROLLBACK = heading("Rollback", "Mitigation")

FOR_EVERY_KIND = (
    ContentCheck("meta-id", MUST),  # no test: a file without an id is never loaded as an artifact
    ContentCheck("meta-status", MUST, wording.check_status_stated),
    ContentCheck("no-placeholders", SHOULD, placeholders.check_placeholders),
    ContentCheck("no-stub-content", SHOULD, test_in_workspace=placeholders.check_stub_content),
    ContentCheck("body-links-drift", SHOULD, test_in_workspace=tracing.check_links_drift),
)
BY_KIND = {
    "prd": (
        ContentCheck("prd-problem-exists", MUST, heading("Problem", "Motivation", "Background")),
        ContentCheck("prd-goals-exist", MUST, heading("Goals", "Success Criteria", "Objectives")),
        ContentCheck("prd-non-goals", MUST, heading("Non-Goals", "Out of Scope", "Product Scope")),
        ContentCheck("prd-fr-exist", MUST, heading("Functional Requirements", "Requirements")),
        ContentCheck("prd-related", MUST, _RELATED),
        ContentCheck("prd-problem-density", MUST_IF_DEEP, sections.check_problem_density, STANDARD_UP),
        ContentCheck("prd-target-audience", MUST, heading("Target", "Audience", "Users"), STANDARD_UP),
        ContentCheck("prd-no-impl-leakage", MUST_IF_DEEP, wording.check_technology_names, STANDARD_UP),
        ContentCheck("prd-timeline", MUST, heading("Timeline"), DEEP),
        ContentCheck("prd-stakeholders", MUST, heading("Stakeholders"), DEEP),
        ContentCheck("prd-acceptance", MUST, heading("Acceptance Criteria"), DEEP),
        ContentCheck("prd-risk-assessment", MUST, heading("Risk"), DEEP),
        ContentCheck("prd-rollback", SHOULD, heading("Rollback", "Revert"), DEEP),
        ContentCheck("prd-success-metrics", MUST, sections.check_success_metrics, DEEP),
        ContentCheck("prd-dependencies", SHOULD, heading("Dependencies", "Depends"), DEEP),
        ContentCheck("prd-fr-format", COULD, tracing.check_requirement_format),
        ContentCheck("prd-measurability-adjectives", SHOULD, _UNMEASURABLE),
        ContentCheck("prd-vague-quantifiers", SHOULD, _VAGUE),
        ContentCheck("prd-filler-phrases", SHOULD, wording.check_filler_phrases),
        ContentCheck("prd-density-score", COULD, wording.check_filler_density),
        ContentCheck("prd-orphan-frs", SHOULD, tracing.check_orphan_requirements),
        ContentCheck("prd-orphan-goals", SHOULD, tracing.check_orphan_goals),
        ContentCheck("prd-domain-sections", MUST, headings_for("domain", words.DOMAIN_SECTIONS)),
        ContentCheck(
            "prd-project-type-sections", SHOULD, headings_for("project_type", words.PROJECT_TYPE_SECTIONS)
        ),
        ContentCheck(
            "prd-nfr-exist", SHOULD, heading(*QUALITY_SECTIONS), STANDARD_UP, lowers_formality=False
        ),
        ContentCheck(
            "prd-nfr-measurable", SHOULD, wording.check_unmeasurable_qualities, lowers_formality=False
        ),
    ),
    "epic": (
        ContentCheck("epic-vision", MUST, heading("Vision", "Goals", "Executive Summary")),
        ContentCheck("epic-outcomes", MUST, heading("Outcomes", "Success Criteria", "Goals")),
        ContentCheck("epic-children", MUST, heading("Children", "Artifacts", "PRDs", "Components")),
        ContentCheck("epic-phases", MUST, heading("Phase", "Implementation Phases", "Timeline")),
        ContentCheck("epic-progress", MUST, heading("Progress", "Status")),
    ),
    "spec": (
        ContentCheck("spec-summary", MUST, _SUMMARY),
        ContentCheck("spec-contracts", MUST, _CONTRACTS),
        ContentCheck("spec-related", MUST, _RELATED),
        ContentCheck(
            "spec-requirement-has-scenario",
            SHOULD,
            sections.check_scenarios,
            lowers_formality=False,
        ),
    ),
    "rfc": (
        ContentCheck("rfc-summary", MUST, _SUMMARY),
        ContentCheck("rfc-motivation", MUST, heading("Motivation", "Problem", "Background", "Why")),
        ContentCheck("rfc-options", SHOULD, heading("Options", "Alternatives")),
        ContentCheck("rfc-proposed", MUST, heading("Proposed", "Direction", "Architecture", "Design")),
        ContentCheck("rfc-phases", SHOULD, heading("Implementation", "Phase", "Plan", "Timeline")),
        ContentCheck("rfc-risks", MUST, heading("Risks"), DEEP),
        ContentCheck("rfc-invariants", COULD, heading("Invariants")),
        ContentCheck("rfc-rollback", COULD, _ROLLBACK),
    ),
    "adr": (
        ContentCheck("adr-context", MUST, heading("Context")),
        ContentCheck("adr-decision", MUST, heading("Decision")),
        ContentCheck("adr-consequences", MUST, heading("Consequences")),
        ContentCheck("adr-invariants", MUST_IF_DEEP, heading("Invariants")),
        ContentCheck("adr-rollback", MUST_IF_DEEP, _ROLLBACK),
        ContentCheck("adr-preconditions", COULD, heading("Preconditions", "Pre-conditions", "Prerequisites")),
        ContentCheck(
            "adr-postconditions", COULD, heading("Postconditions", "Post-conditions", "Expected Outcome")
        ),
        ContentCheck("adr-affected-files", SHOULD, heading("Affected Files", "Affected Scope", "Scope")),
    ),
}
ALL_CHECKS = tuple(check for checks in (FOR_EVERY_KIND, *BY_KIND.values()) for check in checks)
