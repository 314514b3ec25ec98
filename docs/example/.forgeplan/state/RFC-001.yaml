artifact_id: RFC-001
workflow_type: greenfield
current_phase: test
advanced_at: 2026-05-12T14:30:00.000000Z
history:
- to: shape
  at: 2026-05-04T09:00:00.000000Z
- from: shape
  to: code
  at: 2026-05-06T10:15:00.000000Z
  reason: Design agreed
- from: code
  to: test
  at: 2026-05-12T14:30:00.000000Z
schema_version: 1
