import assert from "node:assert/strict";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { test } from "node:test";
import { environmentFolder, removeUnused } from "../src/server/privateEnvironment";

test("other wheels of the same version, or another Python, get another environment", () => {
  const manifest = {
    digest: "a",
    pip: "pip.whl",
    server: "server.whl",
    pythons: ["3.12"],
    machine: "x86_64",
  };
  const python = { executable: "/bin/python3", version: "3.12" };
  const folders = [
    environmentFolder("storage", manifest, python),
    environmentFolder("storage", { ...manifest, digest: "b" }, python),
    environmentFolder("storage", manifest, { ...python, version: "3.13" }),
    environmentFolder("storage", manifest, { ...python, executable: "/opt/python3" }),
  ];
  assert.equal(new Set(folders).size, 4);
});

test("only environments that have long been unused are removed", async (context) => {
  const storage = fs.mkdtempSync(path.join(tmpdir(), "environments-"));
  context.after(() => fs.rmSync(storage, { recursive: true }));
  for (const name of ["env-01", "env-02", "env-03", "forgeplan-example"]) {
    fs.mkdirSync(path.join(storage, name));
    if (name !== "env-03") fs.utimesSync(path.join(storage, name), 0, 0);
  }
  await removeUnused(path.join(storage, "env-01"));
  assert.deepEqual(fs.readdirSync(storage).sort(), ["env-01", "env-03", "forgeplan-example"]);
});
