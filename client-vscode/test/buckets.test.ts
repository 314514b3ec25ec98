import assert from "node:assert/strict";
import { test } from "node:test";
import { shownBucket, summarize, verdictIcon } from "../src/buckets";
import { row } from "./rows";

test("a pack leads with its own result, whatever its bucket", () => {
  const result = "weakens, CL3, audit";
  const pack = row("EVID-1", {
    result,
    result_name: "weakens",
    label: result,
    own_score: 0.5,
    bucket: "EXPLOIT",
    r_eff: 1,
  });
  assert.equal(summarize(pack), "weakens (0.50) · R_eff 1.00");
  assert.equal(summarize({ ...pack, r_eff: 0.5 }), "weakens (0.50)");
  assert.equal(verdictIcon(pack), "warning");
  assert.equal(shownBucket(pack), null);
});

test("a retired artifact leads with its successor, even if it is a pack", () => {
  const retired = { retired: true, label: "superseded, see EVID-2" };
  const pack = row("EVID-1", { ...retired, result: "supports, CL3", result_name: "supports", own_score: 1 });
  assert.equal(summarize(pack), "superseded, see EVID-2");
  assert.equal(verdictIcon(pack), "archive");
});
