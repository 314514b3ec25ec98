import assert from "node:assert/strict";
import { test } from "node:test";
import { effectText, isUneventful } from "../src/effect";
import type { Moved } from "../src/protocol";

const lift = (id: string): Moved => ({
  id,
  before: { bucket: "EXPLORE", r_eff: 0 },
  after: { bucket: "EXPLOIT", r_eff: 0.9 },
});

test("a long list of moves is cut short, and the warnings still follow", () => {
  const moved = [..."1234567"].map((digit) => lift(`PRD-00${digit}`));
  const lines = effectText({ effect: "This lifts 7.", moved, warnings: ["Mind the index."] }).split("\n");
  assert.equal(lines[0], "This lifts 7.");
  assert.deepEqual(lines.slice(-4), [
    "PRD-005: EXPLORE 0.00 → EXPLOIT 0.90",
    "and 2 more",
    "",
    "Mind the index.",
  ]);
});

test("a move or a warning is each reason enough to ask", () => {
  assert.ok(isUneventful({ effect: "", moved: [], warnings: [] }));
  assert.ok(!isUneventful({ effect: "", moved: [lift("PRD-001")], warnings: [] }));
  assert.ok(!isUneventful({ effect: "", moved: [], warnings: ["Mind the index."] }));
});
