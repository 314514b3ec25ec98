import assert from "node:assert/strict";
import { test } from "node:test";
import { conditionText } from "../webview/conditionText";

test("brackets appear only where the meaning needs them", () => {
  const draft = { field: "status", op: "eq", value: "draft" };
  const plan = { field: "kind", op: "in", value: ["prd", "rfc"] };
  assert.equal(conditionText({ all: [{ any: [draft, plan] }] }), "status = draft or kind in [prd, rfc]");
  assert.equal(
    conditionText({ all: [{ not: draft }, { any: [draft, plan] }] }),
    "not (status = draft) and (status = draft or kind in [prd, rfc])",
  );
});
