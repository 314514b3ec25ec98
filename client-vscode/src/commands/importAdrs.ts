import * as vscode from "vscode";
import { findAdrFolders } from "../adrFolders";
import { plainText } from "../plainText";
import type { Server } from "../server/server";
import { askChoice } from "./questions";
import { waitForServer } from "./waitForServer";

const TITLE = "Import ADRs";

/** The server shows the preview and asks for confirmation. `offered` is set by the welcome view's button. */
export async function importAdrs(server: Server, offered = false): Promise<void> {
  if (!vscode.workspace.workspaceFolders?.length) {
    throw new Error("Open the folder of your repository first.");
  }
  const found = await findAdrFolders();
  const folder = offered && found.length === 1 ? found[0] : await askFolder(found);
  if (!folder) return;
  const home = vscode.workspace.getWorkspaceFolder(folder);
  if (!home) throw new Error("Pick a folder that is inside one of this window's folders.");
  server.startIfIdle();
  if (!(await waitForServer(server))) return;
  await server.execute("import", { uri: home.uri.toString(), folder: folder.fsPath });
}

async function askFolder(found: vscode.Uri[]): Promise<vscode.Uri | undefined> {
  if (found.length === 0) return browse();
  const items = found.map((uri) => ({ uri, label: plainText(vscode.workspace.asRelativePath(uri)) }));
  const picked = await askChoice([...items, { uri: undefined, label: "Another folder…" }], {
    title: TITLE,
    placeHolder: "Pick the folder that contains the ADRs",
  });
  return picked && (picked.uri ?? browse());
}

async function browse(): Promise<vscode.Uri | undefined> {
  const picked = await vscode.window.showOpenDialog({
    title: TITLE,
    canSelectFiles: false,
    canSelectFolders: true,
    defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri,
  });
  return picked?.[0];
}
