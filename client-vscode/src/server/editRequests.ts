// The two steps of an edit that standard LSP has no request for. The server decides when they run.
import * as vscode from "vscode";
import { RequestType } from "vscode-languageclient/node";
import { plainText } from "../plainText";

interface Confirmation {
  message: string;
  detail: string;
  button: string;
}

export const CONFIRM = new RequestType<Confirmation, boolean, void>("forgeplan/confirm");
export const SAVE = new RequestType<{ uris: string[] }, null, void>("forgeplan/save");

export async function confirm({ message, detail, button }: Confirmation): Promise<boolean> {
  const options = { modal: true, detail: plainText(detail) };
  return (await vscode.window.showWarningMessage(plainText(message), options, button)) !== undefined;
}

/** VS Code reports a failed save itself, and the server checks the disk afterwards. */
export async function save({ uris }: { uris: string[] }): Promise<null> {
  await Promise.allSettled(
    uris.map(async (uri) => {
      const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
      if (document.isDirty) await document.save();
    }),
  );
  return null;
}
