// The current artifact's bucket, R_eff and phase in the status bar.
import * as vscode from "vscode";
import { packDetails, summarize, verdictIcon } from "../buckets";
import type { CurrentFile } from "../currentFile";
import type { Overview } from "../overview";
import { joinLines, plainText } from "../plainText";

export function registerStatusBar(overview: Overview, current: CurrentFile): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("verdict", vscode.StatusBarAlignment.Left);
  item.name = "Forgeplan Verdict";

  function update() {
    const found = current.editor && overview.find(current.editor.document.uri);
    if (!found) return item.hide();
    const { row, workspace } = found;
    item.text = `$(${verdictIcon(row)}) ${plainText(summarize(row))}`;
    if (workspace.warning) item.text += " $(warning) unreadable files";
    item.command = row.can_advance ? "forgeplan.ui.advancePhase" : undefined;
    const offer = row.can_advance && "Click to advance the phase";
    const lines = [
      `${row.id}: ${row.title}`,
      packDetails(row),
      row.meaning,
      workspace.error,
      workspace.warning,
      offer,
    ];
    item.tooltip = plainText(joinLines(...lines));
    const label = [row.id, summarize(row), workspace.warning].filter(Boolean).join(", ");
    item.accessibilityInformation = row.can_advance
      ? { label: `${label}. Advance the phase`, role: "button" }
      : { label, role: "status" };
    item.show();
  }

  return vscode.Disposable.from(item, overview.onDidChange(update), current.onDidChange(update));
}
