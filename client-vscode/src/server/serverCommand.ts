// Decides what to run: the user's own server, or the bundled one, installed first if need be.
import * as fs from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { errorText } from "../plainText";
import { resolveSetting } from "./executables";
import { findPython } from "./findPython";
import * as environment from "./privateEnvironment";
import { askPythonExtension } from "./pythonExtension";

export interface ServerCommand {
  file: string;
  args: string[];
  /** Never the workspace, where shims and Windows would look for things to run. */
  cwd: string;
  /** The private environment's folder, for the bundled server. */
  environment?: string;
}

export async function serverCommand(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
): Promise<ServerCommand> {
  const cwd = context.globalStorageUri.fsPath;
  await fs.mkdir(cwd, { recursive: true });
  // Both settings have the scope "machine", so VS Code never reads them from a workspace.
  const settings = vscode.workspace.getConfiguration("forgeplan.server");
  const searchPath = process.env.PATH ?? "";
  const workspaceFolders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);

  const own = settings.get("path", "").trim();
  if (own) {
    log.info(`Using the setting forgeplan.server.path: ${own}`);
    const file = await resolveSetting(own, searchPath, workspaceFolders).catch((error) => {
      throw new Error(`The setting forgeplan.server.path names ${own}, but ${errorText(error)}.`);
    });
    return { file, args: ["serve"], cwd };
  }

  const bundled = context.asAbsolutePath("bundled");
  const manifest: environment.Manifest = JSON.parse(
    await fs.readFile(path.join(bundled, "manifest.json"), "utf8"),
  );
  const info = (line: string) => log.info(line);
  const python = await findPython({
    setting: settings.get("python", "").trim(),
    askPythonExtension: () => askPythonExtension(log),
    searchPath,
    workspaceFolders,
    supported: manifest,
    cwd,
    log: info,
  });

  const folder = environment.environmentFolder(cwd, manifest, python);
  if (!environment.isReady(folder)) {
    const title = "Setting up Forgeplan. This happens once, and needs no network.";
    try {
      await vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () =>
        environment.install(folder, python, path.join(bundled, "wheels"), manifest, info),
      );
    } catch (error) {
      throw new Error(
        `Forgeplan could not install its server with ${python.executable}: ${errorText(error)}`,
        {
          cause: error instanceof Error ? error.cause : undefined,
        },
      );
    }
  }
  environment.removeUnused(folder).catch((error) => log.warn(`Could not tidy ${cwd}: ${errorText(error)}`));
  // -I keeps PYTHONPATH, the user's packages and the current folder out of the server's imports.
  const args = ["-I", "-m", "forgeplan_lsp", "serve"];
  return { file: environment.environmentPython(folder), args, cwd, environment: folder };
}
