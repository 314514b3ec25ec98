import assert from "node:assert/strict";
import { test } from "node:test";
import { type Grouping, groupRows, sortRows } from "../src/views/grouping";
import { row } from "./rows";

const rows = [
  row("PRD-3", { retired: true, bucket: null }),
  row("EVID-1", { kind: "evidence", bucket: "EXPLOIT", result: "weakens, CL3", phase: "done" }),
  row("PRD-10", { bucket: null, phase: "shape" }),
  row("HYP-1", { kind: "hypothesis" }),
  row("PRD-9", { bucket: "INVESTIGATE", phase: "code" }),
];
const names = (grouping: Grouping) => groupRows(rows, grouping).map(({ name }) => name);

test("groups come in reading order, with retired artifacts last", () => {
  assert.deepEqual(names("bucket"), ["EXPLORE", "INVESTIGATE", "No verdict", "Evidence", "Retired"]);
  assert.deepEqual(names("kind"), ["prd", "hypothesis", "evidence", "Retired"]);
  assert.deepEqual(names("phase"), ["shape", "code", "done", "No phase yet", "Retired"]);
});

test("rows sort by kind, then by the number in the id", () => {
  const ids = sortRows(rows).map(({ id }) => id);
  assert.deepEqual(ids, ["PRD-3", "PRD-9", "PRD-10", "HYP-1", "EVID-1"]);
});
