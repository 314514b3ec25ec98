// Follows an edit that the server wrote to disk. VS Code reloads changed files, but cannot see a move.
import * as vscode from "vscode";
import { NotificationType } from "vscode-languageclient/node";
import { plainText } from "../plainText";

interface Written {
  message: string;
  moves: { from: string; to: string }[];
  undo: object | null;
}

export const WRITTEN = new NotificationType<Written>("forgeplan/written");

export async function followWritten({ message, moves, undo }: Written): Promise<void> {
  const answer = vscode.window.showInformationMessage(plainText(message), ...(undo ? ["Undo"] : []));
  for (const { from, to } of moves) await moveTabs(vscode.Uri.parse(from), vscode.Uri.parse(to));
  if (await answer) await vscode.commands.executeCommand("forgeplan.undo", undo);
}

async function moveTabs(from: vscode.Uri, to: vscode.Uri): Promise<void> {
  const isOld = (uri: vscode.Uri) => uri.toString() === from.toString();
  const findOldTab = (column: vscode.ViewColumn) =>
    vscode.window.tabGroups.all
      .find((group) => group.viewColumn === column)
      ?.tabs.find(({ input }) => input instanceof vscode.TabInputText && isOld(input.uri));

  for (const { viewColumn, isActive } of vscode.window.tabGroups.all) {
    const tab = findOldTab(viewColumn);
    if (!tab || tab.isDirty) continue;
    const editor = vscode.window.visibleTextEditors.find((shown) => isOld(shown.document.uri));
    await vscode.commands.executeCommand("vscode.open", to, {
      viewColumn,
      selection: editor?.selection,
      preview: tab.isPreview,
      background: !tab.isActive,
      preserveFocus: !(tab.isActive && isActive),
    });
    const left = findOldTab(viewColumn); // a preview tab has been replaced already
    if (left) await vscode.window.tabGroups.close(left, true);
  }
}
