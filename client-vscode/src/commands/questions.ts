// The questions that the editing commands ask. Each returns undefined if the user cancels.
import * as vscode from "vscode";
import { plainText } from "../plainText";

export async function askName(
  title: string,
  placeHolder: string,
  meanings: Record<string, string>,
): Promise<string | undefined> {
  const items = Object.entries(meanings).map(([label, description]) => ({ label, description }));
  const picked = await vscode.window.showQuickPick(items, { title: plainText(title), placeHolder });
  return picked?.label;
}

export async function askText(title: string, placeHolder: string, value = ""): Promise<string | undefined> {
  const answer = await vscode.window.showInputBox({
    title: plainText(title),
    placeHolder,
    value,
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? undefined : "This cannot be empty."),
  });
  return answer?.trim();
}
