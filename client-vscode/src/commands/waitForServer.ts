import * as vscode from "vscode";
import { windowHasWorkspace } from "../documents";
import type { Server } from "../server/server";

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
