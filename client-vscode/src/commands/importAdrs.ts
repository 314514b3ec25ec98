import * as vscode from "vscode";
import { windowHasWorkspace } from "../documents";
import { plainText } from "../plainText";
import type { Server } from "../server/server";
import { askChoice, waitForServer } from "./questions";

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

/** Offers Import ADRs in the welcome view. It searches only while that view is on screen. */
export function registerImportOffer(view: vscode.TreeView<unknown>): vscode.Disposable {
  async function update() {
    if (!view.visible) return;
    const isOffered = !(await windowHasWorkspace()) && (await findAdrFolders()).length > 0;
    await vscode.commands.executeCommand("setContext", "forgeplan.hasPlainAdrs", isOffered);
  }

  void update();
  return vscode.Disposable.from(
    view.onDidChangeVisibility(update),
    vscode.workspace.onDidChangeWorkspaceFolders(update),
  );
}

const NAMES = ["adr", "adrs", "ADR", "ADRs", "decisions", "decision-records", "architecture-decisions"];
const NUMBERED_RECORDS = `**/{${NAMES.join(",")}}/**/*[0-9]*.md`;
const NOT_SEARCHED = "**/{.forgeplan,node_modules,vendor,fixtures,testdata}/**";
const MOST_FILES = 2000;

/** Finds folders of plain ADRs by their names. The server decides which files in them are records. */
async function findAdrFolders(): Promise<vscode.Uri[]> {
  const files = await vscode.workspace.findFiles(NUMBERED_RECORDS, NOT_SEARCHED, MOST_FILES);
  const folders = new Map(files.map(adrFolderOf).map((folder) => [folder.path, folder]));
  return [...folders.values()].sort((one, other) => one.path.length - other.path.length);
}

function adrFolderOf(file: vscode.Uri): vscode.Uri {
  const parts = file.path.split("/");
  const depth = Math.max(...NAMES.map((name) => parts.lastIndexOf(name)));
  return file.with({ path: parts.slice(0, depth + 1).join("/") });
}
