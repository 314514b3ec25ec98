import assert from "node:assert/strict";
import { test } from "node:test";
import { whenToAddToPath } from "../src/terminalPath";

test("a Windows path never goes through the shell's script", () => {
  assert.deepEqual(whenToAddToPath("c:\\Users\\me\\.vscode\\extensions\\forgeplan\\bundled\\bin"), {
    applyAtProcessCreation: true,
    applyAtShellIntegration: false,
  });
});

test("another path is added again after the shell's profile", () => {
  assert.equal(whenToAddToPath("/home/me/forgeplan/bundled/bin").applyAtShellIntegration, true);
});
