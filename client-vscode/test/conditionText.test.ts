import assert from "node:assert/strict";
import { test } from "node:test";
import { conditionText } from "../webview/conditionText";

const thresholds = new Map([["explore_reff", "0.33"]]);

test("a threshold is followed by its value", () => {
  const below = (value: unknown) => ({ field: "r_eff", op: "lt", value });
  assert.equal(
    conditionText({ not: { any: [below("explore_reff"), below(0.5)] } }, thresholds),
    "not (r_eff < explore_reff (0.33) or r_eff < 0.5)",
  );
});

test("brackets appear only where the meaning needs them", () => {
  const draft = { field: "status", op: "eq", value: "draft" };
  const plan = { field: "kind", op: "in", value: ["prd", "rfc"] };
  assert.equal(
    conditionText({ all: [{ any: [draft, plan] }] }, thresholds),
    "status = draft or kind in [prd, rfc]",
  );
  assert.equal(
    conditionText({ all: [{ not: draft }, { any: [draft, plan] }] }, thresholds),
    "not (status = draft) and (status = draft or kind in [prd, rfc])",
  );
});
