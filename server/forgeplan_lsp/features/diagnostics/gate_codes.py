"""The codes for differences between two versions of a workspace. `gate/` detects them."""

from forgeplan_lsp.engine.syntax.records import Code

MOVED = "verdict-moved"
UNEARNED_LIFT = "unearned-lift"
TRUST_LOST = "trust-lost"
DECISION_CHANGED = "decision-changed"
EVIDENCE_BROKEN = "evidence-broken"
CHECKS_CHANGED = "checks-changed"
RECORD_CHANGED = "record-changed"
SILENCING_ADDED = "silencing-added"
ID_COLLISION = "id-collision"
CODES = (
    Code(MOVED, "information", "An artifact's bucket or R_eff changed"),
    Code(UNEARNED_LIFT, "information", "An artifact moved to a higher bucket without a new result"),
    Code(TRUST_LOST, "information", "An active artifact moved to a lower bucket without a new result"),
    Code(DECISION_CHANGED, "warning", "An active decision was rewritten without a new result"),
    Code(EVIDENCE_BROKEN, "warning", "A check of a supporting pack fails, or was removed when it would fail"),
    Code(CHECKS_CHANGED, "information", "The checks of a pack changed, or their result was not verified"),
    Code(RECORD_CHANGED, "information", "A recorded pack names another artifact, or a kind changed"),
    Code(SILENCING_ADDED, "information", "A new comment or config entry silences a diagnostic"),
    Code(ID_COLLISION, "information", "Two branches add different artifacts with the same id"),
)
