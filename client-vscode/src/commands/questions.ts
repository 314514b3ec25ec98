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

interface TextQuestion {
  title: string;
  placeHolder: string;
  prompt?: string;
  value?: string;
  /** Returns what is wrong with the text. It runs while the user types, and a result blocks Enter. */
  objectionTo(text: string): Promise<string | undefined>;
}

export async function askText({ title, objectionTo, ...options }: TextQuestion): Promise<string | undefined> {
  const answer = await vscode.window.showInputBox({
    ...options,
    title: plainText(title),
    ignoreFocusOut: true,
    async validateInput(text) {
      const objection = await objectionTo(text.trim());
      return objection && plainText(objection);
    },
  });
  return answer?.trim();
}
