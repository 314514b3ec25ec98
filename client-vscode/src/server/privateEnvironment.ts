// The virtual environment that holds the bundled server. Every window of the editor shares it.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { lock } from "proper-lockfile";
import { run } from "./executables";
import type { Python } from "./findPython";

/** bundled/manifest.json, written by scripts/build_vsix.py. */
export interface Manifest {
  /** Of the content of every wheel. */
  digest: string;
  pip: string;
  server: string;
  pythons: string[];
  machine: string;
}

const READY = "ready";
const INSTALL_TIMEOUT_MS = 180_000;
const UNUSED_AFTER_MS = 30 * 24 * 3600 * 1000;

export function environmentFolder(storage: string, manifest: Manifest, python: Python): string {
  const key = createHash("sha256").update([manifest.digest, python.executable, python.version].join("\n"));
  return path.join(storage, `env-${key.digest("hex").slice(0, 12)}`);
}

export function environmentPython(folder: string): string {
  return path.join(folder, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
}

export function isReady(folder: string): boolean {
  return existsSync(path.join(folder, READY)) && existsSync(environmentPython(folder));
}

export async function install(
  folder: string,
  python: Python,
  wheels: string,
  manifest: Manifest,
  log: (line: string) => void,
): Promise<void> {
  const release = await lock(folder, {
    realpath: false,
    // The lock of a window that was killed stops being refreshed, and is taken over after this long.
    stale: 10_000,
    retries: { retries: INSTALL_TIMEOUT_MS / 250, factor: 1, minTimeout: 250 },
    onCompromised: (error) => log(`Lost the lock on ${folder}: ${error.message}`),
  });
  try {
    if (isReady(folder)) return log("Another window has set up the server");
    log(`Installing the server in ${folder}`);
    await fs.rm(folder, { recursive: true, force: true, maxRetries: 5 });
    const options = {
      cwd: path.dirname(folder),
      timeout: INSTALL_TIMEOUT_MS,
      // --isolated leaves the machine-wide pip configuration in force; this turns that off too.
      env: { ...process.env, PIP_CONFIG_FILE: process.platform === "win32" ? "nul" : "/dev/null" },
    };
    // pip runs from its own wheel, because Debian and others ship Python without ensurepip.
    await run(python.executable, ["-I", "-m", "venv", "--without-pip", folder], options);
    const pip = ["-I", path.join(wheels, manifest.pip, "pip"), "--isolated", "--disable-pip-version-check"];
    const offline = ["--no-index", "--no-cache-dir", "--no-compile", "--find-links", wheels];
    const server = path.join(wheels, manifest.server);
    await run(environmentPython(folder), [...pip, "install", ...offline, server], options);
    // Last, so that an interrupted install is never taken for a whole one.
    await fs.writeFile(path.join(folder, READY), "");
    log("Installed the server");
  } finally {
    await release().catch((error) => log(`Could not release the lock on ${folder}: ${error.message}`));
  }
}

/** Has the next start install the environment afresh. */
export async function distrust(folder: string): Promise<void> {
  await fs.rm(path.join(folder, READY), { force: true });
}

/** Marks `folder` as in use, and deletes its siblings that no window has started for a month. */
export async function removeUnused(folder: string): Promise<void> {
  const now = new Date();
  await fs.utimes(folder, now, now);
  const storage = path.dirname(folder);
  for (const name of await fs.readdir(storage)) {
    const other = path.join(storage, name);
    if (/^env-[0-9a-f]+$/.test(name) && now.getTime() - (await fs.stat(other)).mtimeMs > UNUSED_AFTER_MS) {
      await distrust(other);
      await fs.rm(other, { recursive: true, force: true });
    }
  }
}
