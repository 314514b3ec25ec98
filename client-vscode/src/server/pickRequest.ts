// The server's questions, as a quick pick: a notification's buttons would cut long choices short.
import * as vscode from "vscode";
import { RequestType } from "vscode-languageclient/node";
import { plainText } from "../plainText";

interface Question {
  title: string;
  choices: string[];
}

export const PICK = new RequestType<Question, string | null, void>("forgeplan/pick");

export async function pick({ title, choices }: Question): Promise<string | null> {
  const items = choices.map((choice) => ({ choice, label: plainText(choice) }));
  // The click that led here may still move the focus, as the second half of a double click does.
  const picked = await vscode.window.showQuickPick(items, { title: plainText(title), ignoreFocusOut: true });
  return picked?.choice ?? null;
}
