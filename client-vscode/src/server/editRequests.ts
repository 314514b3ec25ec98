// The two steps of an edit that standard LSP has no request for. The server decides when they run.
import * as vscode from "vscode";
import { RequestType } from "vscode-languageclient/node";
import { plainText } from "../plainText";

interface Confirmation {
  message: string;
  detail: string;
  button: string;
  diff: string;
}

export const CONFIRM = new RequestType<Confirmation, boolean, void>("forgeplan/confirm");
export const SAVE = new RequestType<{ uris: string[] }, null, void>("forgeplan/save");

const PREVIEW = "Preview";
const PREVIEW_SCHEME = "forgeplan-preview";
let previewCount = 0;

export async function confirm({ message, detail, button, diff }: Confirmation): Promise<boolean> {
  const options = { modal: true, detail: plainText(detail) };
  const buttons = diff ? [button, PREVIEW] : [button];
  const answer = await vscode.window.showWarningMessage(plainText(message), options, ...buttons);
  return answer === PREVIEW ? confirmBesideDiff(plainText(message), button, diff) : answer === button;
}

/** Asks again in a notification, because a dialog would keep the user from reading the diff. */
async function confirmBesideDiff(message: string, button: string, diff: string): Promise<boolean> {
  const uri = vscode.Uri.from({ scheme: PREVIEW_SCHEME, path: `/${++previewCount}/Preview.diff` });
  const provider = vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, {
    provideTextDocumentContent: () => diff,
  });
  try {
    await vscode.window.showTextDocument(uri, { preview: false });
    return (await vscode.window.showWarningMessage(message, button, "Cancel")) === button;
  } finally {
    provider.dispose();
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.path === uri.path),
    );
  }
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
