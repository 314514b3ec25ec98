// The user's own copy of the bundled example, which keeps their edits from one visit to the next.
import { execFile } from "node:child_process";
import * as fs from "node:fs/promises";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { exists } from "../documents";
import { errorText } from "../plainText";
import { serverCommand } from "../server/serverCommand";
import { openWalkthrough } from "../walkthrough";

const COPY = "trailhead-example";
/** Opening a folder starts another extension host. This file contains the path of the example to show. */
const LANDING_REQUEST = "example.landing";
const FIRST_PRD = ".forgeplan/prds/PRD-001-offline-trail-maps.md";
const CHECKED_SOURCE = "src/tiles.py";

let opening: Promise<void> | undefined;

/** A double click opens it once. */
export function openExample(context: vscode.ExtensionContext): Promise<void> {
  opening ??= copyAndOpen(context).finally(() => {
    opening = undefined;
  });
  return opening;
}

/** Opens the source file that the example's evidence checks. */
export async function openExampleSource(column?: vscode.ViewColumn): Promise<void> {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const source = vscode.Uri.joinPath(uri, CHECKED_SOURCE);
    if (await exists(source)) {
      await vscode.window.showTextDocument(source, { viewColumn: column });
      return;
    }
  }
  await offerExample(`${CHECKED_SOURCE} is part of the example, which is not open in this window.`);
}

export async function offerExample(message: string): Promise<void> {
  if (await vscode.window.showInformationMessage(message, "Open the Example"))
    await vscode.commands.executeCommand("forgeplan.ui.openExample");
}

async function copyAndOpen(context: vscode.ExtensionContext): Promise<void> {
  const copy = stored(context, COPY);
  if (!(await exists(copy))) await createCopy(context, copy);
  if (isOpenHere(copy)) return land(copy);
  await fs.writeFile(stored(context, LANDING_REQUEST).fsPath, copy.fsPath);
  const forceNewWindow = Boolean(vscode.workspace.workspaceFolders?.length);
  await vscode.commands.executeCommand("vscode.openFolder", copy, { forceNewWindow });
}

/** Finishes `openExample` in the example's window: a new one, or an old one that was brought forward. */
export function registerExampleLanding(context: vscode.ExtensionContext): vscode.Disposable {
  const request = stored(context, LANDING_REQUEST).fsPath;
  async function landIfAsked() {
    const copy = await fs.readFile(request, "utf8").then(vscode.Uri.file, () => undefined);
    if (!copy || !isOpenHere(copy)) return;
    const isFirstToAnswer = await fs.unlink(request).then(
      () => true,
      () => false,
    );
    if (isFirstToAnswer) await land(copy);
  }

  void landIfAsked();
  return vscode.window.onDidChangeWindowState(({ focused }) => focused && landIfAsked());
}

async function createCopy(context: vscode.ExtensionContext, copy: vscode.Uri): Promise<void> {
  const { file, args, cwd, variables } = await serverCommand(context);
  const env = { ...process.env, ...variables };
  const command = [...args, "copy-example", context.asAbsolutePath("bundled/example"), copy.fsPath];
  await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Creating the example" },
    () =>
      promisify(execFile)(file, command, { cwd, env, windowsHide: true }).catch((error) => {
        // Node's own message starts with the whole command line.
        throw new Error(
          error.stderr?.trim().replace(/^error: /, "") || `Cannot copy the example: ${errorText(error)}`,
        );
      }),
  );
}

async function land(copy: vscode.Uri): Promise<void> {
  await vscode.commands.executeCommand("forgeplan.artifacts.focus");
  const prd = vscode.Uri.joinPath(copy, FIRST_PRD);
  if (await exists(prd)) {
    await vscode.window.showTextDocument(prd, { preview: false, viewColumn: vscode.ViewColumn.One });
  }
  await openWalkthrough("verdict");
}

function isOpenHere(folder: vscode.Uri): boolean {
  return vscode.workspace.workspaceFolders?.some(({ uri }) => uri.fsPath === folder.fsPath) ?? false;
}

function stored(context: vscode.ExtensionContext, name: string): vscode.Uri {
  return vscode.Uri.joinPath(vscode.Uri.file(context.globalStorageUri.fsPath), name);
}
