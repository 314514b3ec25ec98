// Finds the git that VS Code uses, which on Windows is often not on PATH.
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { exists } from "../documents";

interface GitExtension {
  getAPI(version: 1): { git: { path: string } };
}

const PATIENCE_MS = 3000;

/** Returns an absolute path, or undefined if the server should search PATH. */
export async function editorGit(): Promise<string | undefined> {
  if (!vscode.workspace.isTrusted) return undefined;
  const inUse = await Promise.race([gitInUse(), sleep(PATIENCE_MS, undefined, { ref: false })]);
  // Only the user's own value. With the Git extension disabled, nothing stops a workspace from setting one.
  const configured = vscode.workspace.getConfiguration("git").inspect<unknown>("path")?.globalValue;
  for (const file of [inUse, configured].flat()) {
    if (typeof file === "string" && path.isAbsolute(file) && (await exists(vscode.Uri.file(file))))
      return file;
  }
  return undefined;
}

async function gitInUse(): Promise<string | undefined> {
  try {
    const extension = await vscode.extensions.getExtension<GitExtension>("vscode.git")?.activate();
    return extension?.getAPI(1).git.path;
  } catch {
    return undefined; // git.enabled is off, or VS Code found no git
  }
}
