// The steps of an edit that standard LSP has no request for. The server decides when they run.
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
let previewCount = 0;

export async function confirm({ message, detail, button, diff }: Confirmation): Promise<boolean> {
  const options = { modal: true, detail: plainText(detail) };
  const buttons = diff ? [button, PREVIEW] : [button];
  for (;;) {
    const answer = await vscode.window.showWarningMessage(plainText(message), options, ...buttons);
    if (answer !== PREVIEW) return answer !== undefined;
    await showUntilClosed(`${message}\nNothing has changed yet. Close this tab to answer.\n\n${diff}`);
  }
}

async function showUntilClosed(text: string): Promise<void> {
  // A scheme for each preview, because VS Code keeps the text of a closed document.
  const scheme = `forgeplan-preview-${++previewCount}`;
  const provider = vscode.workspace.registerTextDocumentContentProvider(scheme, {
    provideTextDocumentContent: () => text,
  });
  const isPreview = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputText && input.uri.scheme === scheme;
  await vscode.window.showTextDocument(vscode.Uri.from({ scheme, path: "/Preview.diff" }), {
    preview: false,
  });
  await new Promise<void>((resolve) => {
    const listener = vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      if (!closed.some(isPreview)) return;
      listener.dispose();
      resolve();
    });
  });
  provider.dispose();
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

interface Question {
  title: string;
  choices: string[];
}

export const PICK = new RequestType<Question, string | null, void>("forgeplan/pick");

/** Asks in a quick pick: a notification's buttons would cut long choices short. */
export async function pick({ title, choices }: Question): Promise<string | null> {
  const items = choices.map((choice) => ({ choice, label: plainText(choice) }));
  // The click that led here may still move the focus, as the second half of a double click does.
  const picked = await vscode.window.showQuickPick(items, { title: plainText(title), ignoreFocusOut: true });
  return picked?.choice ?? null;
}
