"""The content checks, in Forgeplan's order."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from forgeplan_lsp.engine.checks import placeholders, sections, tracing, wording, words
from forgeplan_lsp.engine.checks.sections import heading, headings_for
from forgeplan_lsp.engine.checks.subject import QUALITY_SECTIONS, Hit, Test
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace

MUST, SHOULD, COULD = "MUST", "SHOULD", "COULD"
MUST_IF_DEEP = "SHOULD/MUST"
DEEP = ("deep", "critical")
STANDARD_UP = ("standard", *DEEP)


class Check(NamedTuple):
    name: str
    severity: str
    test: Test | None = None
    depths: tuple[str, ...] | None = None  # None: all
    test_in_workspace: Callable[[Workspace, Artifact], Iterable[Hit]] | None = None  # hangs on other files
    lowers_formality: bool = True  # not the rules of 0.38, which are known from its documentation only


_UNMEASURABLE = wording.words_in_requirements(words.ADJECTIVES, "cannot be measured: give a number.")
_VAGUE = wording.words_in_requirements(words.QUANTIFIERS, "is vague: say how many.")
_SUMMARY = heading("Summary", "Executive Summary", "Overview")
_RELATED = heading("Related", "Dependencies")
_CONTRACTS = heading(
    "API", "Data Model", "Contract", "Requirements", "Behavioral Contract", "Behavioural Contract"
)
_ROLLBACK = heading("Rollback", "Mitigation")

FOR_EVERY_KIND = (
    Check("meta-id", MUST),  # a file with no id never becomes an artifact
    Check("meta-status", MUST, wording.status_stated),
    Check("no-placeholders", SHOULD, placeholders.placeholders),
    Check("no-stub-content", SHOULD, test_in_workspace=placeholders.stub_content),
    Check("body-links-drift", SHOULD, test_in_workspace=tracing.links_drift),
)
BY_KIND = {
    "prd": (
        Check("prd-problem-exists", MUST, heading("Problem", "Motivation", "Background")),
        Check("prd-goals-exist", MUST, heading("Goals", "Success Criteria", "Objectives")),
        Check("prd-non-goals", MUST, heading("Non-Goals", "Out of Scope", "Product Scope")),
        Check("prd-fr-exist", MUST, heading("Functional Requirements", "Requirements")),
        Check("prd-related", MUST, _RELATED),
        Check("prd-problem-density", MUST_IF_DEEP, sections.problem_density, STANDARD_UP),
        Check("prd-target-audience", MUST, heading("Target", "Audience", "Users"), STANDARD_UP),
        Check("prd-no-impl-leakage", MUST_IF_DEEP, wording.technology_names, STANDARD_UP),
        Check("prd-timeline", MUST, heading("Timeline"), DEEP),
        Check("prd-stakeholders", MUST, heading("Stakeholders"), DEEP),
        Check("prd-acceptance", MUST, heading("Acceptance Criteria"), DEEP),
        Check("prd-risk-assessment", MUST, heading("Risk"), DEEP),
        Check("prd-rollback", SHOULD, heading("Rollback", "Revert"), DEEP),
        Check("prd-success-metrics", MUST, sections.success_metrics, DEEP),
        Check("prd-dependencies", SHOULD, heading("Dependencies", "Depends"), DEEP),
        Check("prd-fr-format", COULD, tracing.requirement_format),
        Check("prd-measurability-adjectives", SHOULD, _UNMEASURABLE),
        Check("prd-vague-quantifiers", SHOULD, _VAGUE),
        Check("prd-filler-phrases", SHOULD, wording.filler_phrases),
        Check("prd-density-score", COULD, wording.filler_density),
        Check("prd-orphan-frs", SHOULD, tracing.orphan_requirements),
        Check("prd-orphan-goals", SHOULD, tracing.orphan_goals),
        Check("prd-domain-sections", MUST, headings_for("domain", words.DOMAIN_SECTIONS)),
        Check("prd-project-type-sections", SHOULD, headings_for("project_type", words.PROJECT_TYPE_SECTIONS)),
        Check("prd-nfr-exist", SHOULD, heading(*QUALITY_SECTIONS), STANDARD_UP, lowers_formality=False),
        Check("prd-nfr-measurable", SHOULD, wording.unmeasurable_qualities, lowers_formality=False),
    ),
    "epic": (
        Check("epic-vision", MUST, heading("Vision", "Goals", "Executive Summary")),
        Check("epic-outcomes", MUST, heading("Outcomes", "Success Criteria", "Goals")),
        Check("epic-children", MUST, heading("Children", "Artifacts", "PRDs", "Components")),
        Check("epic-phases", MUST, heading("Phase", "Implementation Phases", "Timeline")),
        Check("epic-progress", MUST, heading("Progress", "Status")),
    ),
    "spec": (
        Check("spec-summary", MUST, _SUMMARY),
        Check("spec-contracts", MUST, _CONTRACTS),
        Check("spec-related", MUST, _RELATED),
        Check(
            "spec-requirement-has-scenario",
            SHOULD,
            sections.requirements_have_scenarios,
            lowers_formality=False,
        ),
    ),
    "rfc": (
        Check("rfc-summary", MUST, _SUMMARY),
        Check("rfc-motivation", MUST, heading("Motivation", "Problem", "Background", "Why")),
        Check("rfc-options", SHOULD, heading("Options", "Alternatives")),
        Check("rfc-proposed", MUST, heading("Proposed", "Direction", "Architecture", "Design")),
        Check("rfc-phases", SHOULD, heading("Implementation", "Phase", "Plan", "Timeline")),
        Check("rfc-risks", MUST, heading("Risks"), DEEP),
        Check("rfc-invariants", COULD, heading("Invariants")),
        Check("rfc-rollback", COULD, _ROLLBACK),
    ),
    "adr": (
        Check("adr-context", MUST, heading("Context")),
        Check("adr-decision", MUST, heading("Decision")),
        Check("adr-consequences", MUST, heading("Consequences")),
        Check("adr-invariants", MUST_IF_DEEP, heading("Invariants")),
        Check("adr-rollback", MUST_IF_DEEP, _ROLLBACK),
        Check("adr-preconditions", COULD, heading("Preconditions", "Pre-conditions", "Prerequisites")),
        Check("adr-postconditions", COULD, heading("Postconditions", "Post-conditions", "Expected Outcome")),
        Check("adr-affected-files", SHOULD, heading("Affected Files", "Affected Scope", "Scope")),
    ),
}
ALL_CHECKS = tuple(check for checks in (FOR_EVERY_KIND, *BY_KIND.values()) for check in checks)
