"""The offline maps of the Trailhead app (PRD-001)."""
