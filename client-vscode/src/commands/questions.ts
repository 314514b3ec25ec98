// The prompts that commands show. Each question returns undefined if the user cancels.

import * as vscode from "vscode";
import { windowHasWorkspace } from "../documents";
import { plainText } from "../plainText";
import type { Server } from "../server/server";

/** Stays open if something else takes the focus, so that the command is not cancelled by accident. */
export function askChoice<Item extends vscode.QuickPickItem>(
  items: readonly Item[] | Thenable<readonly Item[]>,
  options: vscode.QuickPickOptions,
): Thenable<Item | undefined> {
  return vscode.window.showQuickPick(items, { ...options, ignoreFocusOut: true });
}

export async function askName(
  title: string,
  placeHolder: string,
  meanings: Record<string, string>,
): Promise<string | undefined> {
  const items = Object.entries(meanings).map(([label, description]) => ({ label, description }));
  const picked = await askChoice(items, { title: plainText(title), placeHolder });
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

/** Waits until the overview is complete. Returns false if the user cancels; throws if the server is down. */
export async function waitForServer(server: Server): Promise<boolean> {
  // The command itself may have activated the extension, which is then still looking for a workspace.
  if (server.state.name === "idle" && (await windowHasWorkspace())) server.startIfIdle();
  const ready = server.ready().then(() => true);
  if (!server.isBusy) return ready;

  const options = {
    location: vscode.ProgressLocation.Notification,
    title: "Waiting for the Forgeplan server…",
    cancellable: true,
  };
  return vscode.window.withProgress(options, (_progress, token) => {
    const cancelled = new Promise<boolean>((resolve) => token.onCancellationRequested(() => resolve(false)));
    return Promise.race([ready, cancelled]);
  });
}
