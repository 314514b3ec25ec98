import assert from "node:assert/strict";
import { test } from "node:test";
import { explainTerms, tooltipText } from "../src/terms";

test("each term in use is explained once", () => {
  const [pack, similar, same, ...others] = explainTerms("2 packs", "supports, CL3", "weakens, CL2", "CL3");
  assert.match(pack ?? "", /test, measurement or audit/);
  assert.match(similar ?? "", /^CL2.*similar/);
  assert.match(same ?? "", /^CL3.*same/);
  assert.deepEqual(others, []);
  assert.match(explainTerms("phase in [unknown, shape]").join(), /until someone sets it/);
});

test("a tooltip without terms is left as it is", () => {
  assert.equal(
    tooltipText("Package the ACL3 reader", false, "phase code"),
    "Package the ACL3 reader\nphase code",
  );
});
