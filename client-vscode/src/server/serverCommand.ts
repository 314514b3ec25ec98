// Decides what to run: the user's own server, or the bundled one.
import * as fs from "node:fs/promises";
import * as vscode from "vscode";
import { errorText } from "../plainText";
import { editorGit } from "./editorGit";
import { resolveSetting } from "./executables";

export interface ServerCommand {
  file: string;
  /** What comes before `serve` or `mcp`. */
  args: string[];
  /** Never the workspace, where shims and Windows would look for things to run. */
  cwd: string;
  /** To add to the environment. */
  variables: Record<string, string>;
  isBundled: boolean;
}

const BUNDLED_PYTHON = `bundled/python/${process.platform === "win32" ? "python.exe" : "bin/python3.13"}`;

export async function serverCommand(context: vscode.ExtensionContext): Promise<ServerCommand> {
  const cwd = context.globalStorageUri.fsPath;
  await fs.mkdir(cwd, { recursive: true });
  const git = await editorGit();
  const variables: Record<string, string> = git ? { FORGEPLAN_LSP_GIT: git } : {};
  // The setting has the scope "machine", so VS Code never reads it from a workspace.
  const own = vscode.workspace.getConfiguration("forgeplan.server").get("path", "").trim();
  if (!own) {
    // -I keeps PYTHONPATH, the user's packages and the current folder out of the server's imports.
    const args = ["-I", "-m", "forgeplan_lsp"];
    return { file: context.asAbsolutePath(BUNDLED_PYTHON), args, cwd, variables, isBundled: true };
  }
  const workspaceFolders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
  const file = await resolveSetting(own, process.env.PATH ?? "", workspaceFolders).catch((error) => {
    throw new Error(`The setting forgeplan.server.path is ${own}, but ${errorText(error)}.`);
  });
  return { file, args: [], cwd, variables, isBundled: false };
}
