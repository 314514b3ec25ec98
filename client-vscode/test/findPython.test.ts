import assert from "node:assert/strict";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, describe, test } from "node:test";
import { findPython, type PythonSearch } from "../src/server/findPython";

const root = fs.mkdtempSync(path.join(tmpdir(), "find-python-"));
after(() => fs.rmSync(root, { recursive: true }));

/** A script that answers the probe as a Python would, and records that it was run. */
function fakePython(folder: string, answer: object = {}) {
  const bin = path.join(root, folder);
  const file = path.join(bin, "python3");
  const report = { executable: file, version: "3.12", standard: true, platform: "linux-x86_64", ...answer };
  fs.mkdirSync(bin, { recursive: true });
  fs.writeFileSync(file, `#!/bin/sh\n: > '${file}.ran'\necho '${JSON.stringify(report)}'\n`, { mode: 0o755 });
  return { bin, file, ran: () => fs.existsSync(`${file}.ran`) };
}

async function find(bins: string[], overrides: Partial<PythonSearch> = {}) {
  const python = await findPython({
    setting: "",
    askPythonExtension: async () => undefined,
    searchPath: bins.join(path.delimiter),
    workspaceFolders: [path.join(root, "project")],
    supported: { pythons: ["3.11", "3.12"], machine: "x86_64" },
    cwd: root,
    log: () => {},
    ...overrides,
  });
  return python.executable;
}

describe("findPython", { skip: process.platform === "win32" && "the fakes are shell scripts" }, () => {
  const good = fakePython("good");

  test("the setting comes before the Python extension, and that before PATH", async () => {
    const [named, selected] = [fakePython("named"), fakePython("selected")];
    const askPythonExtension = async () => selected.file;
    assert.equal(await find([good.bin], { setting: named.file, askPythonExtension }), named.file);
    assert.equal(await find([good.bin], { askPythonExtension }), selected.file);
  });

  test("Pythons that the wheels do not fit are passed over", async () => {
    const unfit = [
      fakePython("old", { version: "3.9" }),
      fakePython("pypy", { standard: false }),
      fakePython("arm", { platform: "linux-aarch64" }),
    ].map(({ bin }) => bin);
    assert.equal(await find([...unfit, good.bin]), good.file);
    await assert.rejects(
      find(unfit),
      /needs Python 3\.11 to 3\.12.*old\/python3: Python 3\.9.*1 more in the log/,
    );
  });

  test("a wrong setting is reported, not replaced by another Python", async () => {
    await assert.rejects(
      find([good.bin], { setting: path.join(root, "missing") }),
      /missing \(no such file\)/,
    );
    await assert.rejects(find([good.bin], { setting: "good/python3" }), /relative path/);
  });

  test("nothing in the workspace is run, however it is reached", async () => {
    const own = fakePython("project/.venv/bin");
    const alias = path.join(root, "alias");
    fs.symlinkSync(own.bin, alias);
    const bins = [own.bin, alias, path.relative(process.cwd(), own.bin), good.bin];
    assert.equal(await find(bins, { askPythonExtension: async () => own.file }), good.file);
    assert.equal(await find(bins, { setting: "python3" }), good.file);
    assert.equal(own.ran(), false);
  });
});
