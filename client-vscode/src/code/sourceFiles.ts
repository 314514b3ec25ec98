// Decides whether a document is a source file in which to show decisions.
import * as vscode from "vscode";
import { isServed } from "../documents";
import type { Server } from "../server/server";

export const SETTING = "forgeplan.code.enabled";

export function isWatchedSource(server: Server, uri: vscode.Uri): boolean {
  const isEnabled = vscode.workspace.getConfiguration().get(SETTING, true);
  return isEnabled && server.state.name === "running" && uri.scheme === "file" && !isServed(uri);
}
