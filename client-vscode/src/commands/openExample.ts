// The user's own copy of the bundled example, which keeps their edits from one visit to the next.
import * as vscode from "vscode";
import { exists } from "../documents";

const COPY = "forgeplan-example";
/** Opening a folder starts another extension host. This file tells it to open the first PRD. */
const LANDING_REQUEST = "forgeplan-example.landing";
const FIRST_PRD = ".forgeplan/prds/PRD-001-offline-trail-maps.md";

export async function openExample(context: vscode.ExtensionContext): Promise<void> {
  const copy = stored(context, COPY);
  if (!(await exists(copy))) {
    await vscode.workspace.fs.copy(vscode.Uri.joinPath(context.extensionUri, "bundled", "example"), copy);
  }
  if (isOpenHere(copy)) return land(copy);
  await vscode.workspace.fs.writeFile(stored(context, LANDING_REQUEST), new Uint8Array());
  const forceNewWindow = Boolean(vscode.workspace.workspaceFolders?.length);
  await vscode.commands.executeCommand("vscode.openFolder", copy, { forceNewWindow });
}

/** Finishes `openExample` in the example's window: a new one, or an old one that was brought forward. */
export function registerExampleLanding(context: vscode.ExtensionContext): vscode.Disposable {
  const copy = stored(context, COPY);
  const request = stored(context, LANDING_REQUEST);
  async function landIfAsked() {
    if (!isOpenHere(copy)) return;
    const wasAsked = await vscode.workspace.fs.delete(request).then(
      () => true,
      () => false,
    );
    if (wasAsked) await land(copy);
  }

  void landIfAsked();
  return vscode.window.onDidChangeWindowState(({ focused }) => focused && landIfAsked());
}

async function land(copy: vscode.Uri): Promise<void> {
  await vscode.commands.executeCommand("forgeplan.artifacts.focus");
  const prd = vscode.Uri.joinPath(copy, FIRST_PRD);
  if (await exists(prd)) await vscode.window.showTextDocument(prd, { preview: false });
}

function isOpenHere(folder: vscode.Uri): boolean {
  return vscode.workspace.workspaceFolders?.some(({ uri }) => uri.fsPath === folder.fsPath) ?? false;
}

function stored(context: vscode.ExtensionContext, name: string): vscode.Uri {
  return vscode.Uri.joinPath(vscode.Uri.file(context.globalStorageUri.fsPath), name);
}
