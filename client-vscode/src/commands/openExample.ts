import * as vscode from "vscode";
import { exists } from "../documents";

/** Opens the user's own copy of the bundled example, which keeps their edits from one visit to the next. */
export async function openExample(context: vscode.ExtensionContext): Promise<void> {
  const copy = vscode.Uri.joinPath(vscode.Uri.file(context.globalStorageUri.fsPath), "forgeplan-example");
  if (!(await exists(copy))) {
    await vscode.workspace.fs.copy(vscode.Uri.joinPath(context.extensionUri, "bundled", "example"), copy);
  }
  const forceNewWindow = Boolean(vscode.workspace.workspaceFolders?.length);
  await vscode.commands.executeCommand("vscode.openFolder", copy, { forceNewWindow });
}
