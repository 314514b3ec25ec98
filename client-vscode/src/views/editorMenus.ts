// Tells the `when` clauses of the editor's menus which of the files in view they apply to.
import * as vscode from "vscode";
import type { Overview } from "../overview";

export function registerEditorMenus(overview: Overview): vscode.Disposable {
  function update() {
    const visible = vscode.window.visibleTextEditors.map(({ document }) => document.uri);
    const artifacts = visible.filter((uri) => overview.find(uri));
    const advanceable = artifacts.filter((uri) => overview.find(uri)?.row.can_advance);
    void vscode.commands.executeCommand("setContext", "forgeplan.artifactFiles", artifacts);
    void vscode.commands.executeCommand("setContext", "forgeplan.advanceableFiles", advanceable);
  }

  return vscode.Disposable.from(
    overview.onDidChange(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
  );
}
