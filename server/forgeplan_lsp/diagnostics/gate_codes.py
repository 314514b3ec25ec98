"""The codes that come from comparing two workspaces. `gate/` finds them."""

from forgeplan_lsp.diagnostics.family import Family
from forgeplan_lsp.engine.syntax.records import Code, File

MOVED = "verdict-moved"
UNEARNED_LIFT = "unearned-lift"
TRUST_LOST = "trust-lost"
SILENCING_ADDED = "silencing-added"
ID_COLLISION = "id-collision"
_CODES = (
    Code(MOVED, "information", "A bucket or an R_eff has changed"),
    Code(UNEARNED_LIFT, "information", "An artifact rose a bucket, and no new result earned it"),
    Code(TRUST_LOST, "information", "An active artifact fell a bucket, and no new result explains it"),
    Code(SILENCING_ADDED, "information", "A comment or the config now silences something"),
    Code(ID_COLLISION, "information", "Two branches each add an artifact with one id"),
)

FAMILY = Family(_CODES, File, lambda _context, _file: (), is_file_fault=False)
