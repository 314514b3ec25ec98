// Asks Microsoft's Python extension which interpreter the user has selected.
import { isAbsolute } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { errorText } from "../plainText";

interface PythonApi {
  environments: { getActiveEnvironmentPath(): { path: string } };
}

const ACTIVATION_TIMEOUT_MS = 3000;

export async function askPythonExtension(log: vscode.LogOutputChannel): Promise<string | undefined> {
  const extension = vscode.extensions.getExtension<PythonApi>("ms-python.python");
  if (!extension) return undefined;
  const chosenByWorkspace = vscode.workspace.workspaceFolders?.some(({ uri }) => {
    const setting = vscode.workspace.getConfiguration("python", uri).inspect("defaultInterpreterPath");
    return setting?.workspaceValue ?? setting?.workspaceFolderValue;
  });
  if (!vscode.workspace.isTrusted || chosenByWorkspace) {
    log.info("Not asking the Python extension: its answer could come from the workspace's settings");
    return undefined;
  }
  try {
    const api = await Promise.race([extension.activate(), sleep(ACTIVATION_TIMEOUT_MS)]);
    const selected = api?.environments.getActiveEnvironmentPath().path;
    return selected && isAbsolute(selected) ? selected : undefined;
  } catch (error) {
    log.warn(`The Python extension failed: ${errorText(error)}`);
    return undefined;
  }
}
