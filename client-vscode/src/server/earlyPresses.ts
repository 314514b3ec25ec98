// A press of Ctrl+. made while the server is starting.
import * as vscode from "vscode";
import { isServed } from "../documents";
import { notePress } from "./actionMenu";
import type { Server } from "./server";

/** Holds a press until the server has started. Before that, the language client has no provider. */
export function registerEarlyPresses(server: Server): vscode.Disposable {
  const provider: vscode.CodeActionProvider = {
    async provideCodeActions(document, range, context) {
      if (server.state.name !== "starting" || !isServed(document.uri)) return undefined;
      const openMenu = notePress(document, range, context);
      // The first diagnostics would cancel the press again, so it waits for the scan.
      // A failure to start has its own notification.
      if (openMenu) await server.ready().then(openMenu, () => {});
      return undefined;
    },
  };
  return vscode.languages.registerCodeActionsProvider({ scheme: "file" }, provider);
}
