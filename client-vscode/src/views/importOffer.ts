// Offers Import ADRs in the welcome view. It searches only while that view is on screen.
import * as vscode from "vscode";
import { findAdrFolders } from "../adrFolders";
import { windowHasWorkspace } from "../documents";

export function registerImportOffer(view: vscode.TreeView<unknown>): vscode.Disposable {
  async function update() {
    if (!view.visible) return;
    const isOffered = !(await windowHasWorkspace()) && (await findAdrFolders()).length > 0;
    await vscode.commands.executeCommand("setContext", "forgeplan.hasPlainAdrs", isOffered);
  }

  void update();
  return vscode.Disposable.from(
    view.onDidChangeVisibility(update),
    vscode.workspace.onDidChangeWorkspaceFolders(update),
  );
}
