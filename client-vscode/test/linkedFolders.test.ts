import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { LinkedFolders } from "../src/linkedFolders";

test("a real path is named through the link that leads to it, and any other is left alone", (context) => {
  const project = mkdtempSync(join(tmpdir(), "links-"));
  context.after(() => rmSync(project, { recursive: true }));
  const at = (path: string) => join(project, path);
  for (const folder of ["plans/prds", "plans-old", "decisions"]) mkdirSync(at(folder), { recursive: true });
  symlinkSync(at("plans"), at(".forgeplan"), "junction");
  symlinkSync(at("decisions"), at("plans/adrs"), "junction");
  const links = new LinkedFolders();
  links.learn(at(".forgeplan"));

  assert.equal(links.throughLink(at("plans/prds/a.md")), at(".forgeplan/prds/a.md"));
  assert.equal(links.throughLink(at("decisions/b.md")), at(".forgeplan/adrs/b.md"));
  assert.equal(links.throughLink(at("plans-old/c.md")), at("plans-old/c.md"));
  links.forget(at(".forgeplan"));
  assert.equal(links.throughLink(at("plans/prds/a.md")), at("plans/prds/a.md"));
});
