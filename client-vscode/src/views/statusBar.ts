// The current artifact's bucket, R_eff and phase in the status bar.
import * as vscode from "vscode";
import { summarize, verdictIcon } from "../buckets";
import type { CurrentFile } from "../currentFile";
import type { Overview } from "../overview";
import { plainText } from "../plainText";

export function registerStatusBar(overview: Overview, current: CurrentFile): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("verdict", vscode.StatusBarAlignment.Left);
  item.name = "Forgeplan Verdict";
  item.command = "forgeplan.ui.advancePhase";

  function update() {
    const found = current.editor && overview.find(current.editor.document.uri);
    if (!found) return item.hide();
    const { row, workspace } = found;
    item.text = `$(${verdictIcon(row)}) ${plainText(summarize(row))}`;
    const lines = [`${row.id}: ${row.title}`, workspace.error, "Click to advance the phase"];
    item.tooltip = plainText(lines.filter(Boolean).join("\n"));
    item.accessibilityInformation = {
      label: `${row.id}, ${summarize(row)}. Advance the phase`,
      role: "button",
    };
    item.show();
  }

  return vscode.Disposable.from(item, overview.onDidChange(update), current.onDidChange(update));
}
