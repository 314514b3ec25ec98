# The commits that a copy of this example gets, oldest first. This file itself is not copied.
# The last commit contains the files in this folder, and each earlier one is found by undoing the next.
# A file that no commit `adds` is in the first commit.
- date: 2026-04-06
  branch: main
  message: Plan offline maps and route sharing
- date: 2026-04-13
  branch: main
  message: Measure the size of vector tiles
  adds:
  - .forgeplan/evidence/EVID-001-vector-tiles-fit-a-park-in-40-mb.md
  - src/tiles.py
  - tests/test_tiles.py
- date: 2026-04-21
  branch: main
  message: Record the field trial and the interviews
  adds:
  - .forgeplan/evidence/EVID-003-field-trial-in-flight-mode.md
  - .forgeplan/evidence/EVID-004-groups-prefer-their-chat-app.md
- date: 2026-04-28
  branch: main
  message: Enlarge stored tiles for closer views
  edits:
  - file: src/tiles.py
    before: "    extra_levels = 0\n"
    after: "    extra_levels = max(0, zoom - MAX_ZOOM)\n"
  - file: tests/test_tiles.py
    before: ""
    after: |2

          def test_a_closer_view_reuses_a_stored_tile(self) -> None:
              self.assertEqual(tile_path(16, 40, 83), "vector/14/10/20")
- date: 2026-05-12
  branch: tile-cache
  message: Build the tile cache and test its eviction
  adds:
  - .forgeplan/evidence/EVID-002-eviction-removes-the-active-region.md
  - .forgeplan/state/RFC-001.yaml
  - src/cache.py
  - tests/test_cache.py
  edits:
  - file: .forgeplan/rfcs/RFC-001-tile-cache-on-the-device.md
    before: "status: draft\n"
    after: "status: active\n"
- date: 2026-05-18
  branch: tile-cache
  message: Never evict the active region
  edits:
  - file: src/cache.py
    before: |2
              evictable = list(kept)
    after: |2
              # Never evict the active region. EVID-002 found that bug.
              evictable = [name for name in kept if name != self.active_region]
