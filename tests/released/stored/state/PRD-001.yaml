artifact_id: PRD-001
workflow_type: greenfield
current_phase: audit
advanced_at: 2026-12-26T16:31:41.178535Z
history:
- to: shape
  at: 2026-12-26T16:31:40.455054Z
- from: shape
  to: code
  at: 2026-12-26T16:31:40.455054Z
  reason: "Agreed: \"ship\" \U0001F642\nпотом"
- from: code
  to: audit
  at: 2026-12-26T16:31:41.178535Z
schema_version: 1
