import * as vscode from "vscode";
import type { CurrentFile } from "../currentFile";
import { forgeplanFolder } from "../documents";
import type { Overview, Workspace } from "../overview";
import { plainText } from "../plainText";
import type { Server } from "../server/server";
import { askChoice, askName, askText, waitForServer } from "./questions";
import { askRow, pathOf, unretiredRows } from "./subject";
import { DEPTHS, KINDS, KINDS_WITH_DEPTH } from "./vocabulary";

const TITLE = "New Artifact";

/** In a folder with no workspace, the server creates one. */
export async function newArtifact(server: Server, overview: Overview, current: CurrentFile): Promise<void> {
  const around = current.editor && forgeplanFolder(current.editor.document.uri);
  if (!around && !vscode.workspace.workspaceFolders?.length) {
    throw new Error("Open a folder first: the artifact goes in its .forgeplan folder.");
  }
  server.startIfIdle();
  if (!(await waitForServer(server))) return;
  const home = around ?? (await askFolder(overview.workspaces));
  if (!home) return;
  const kind = await askName(TITLE, "Pick its kind", KINDS);
  if (!kind) return;
  const title = await askText({
    title: TITLE,
    placeHolder: "Title",
    objectionTo: (title) => server.objectionTo("new", { uri: home.toString(), kind, title }),
  });
  if (!title) return;
  const workspace = overview.workspaces.find(({ uri }) => vscode.Uri.parse(uri).path === home.path);
  const details = await askDetails(kind, workspace);
  if (!details) return;
  await server.execute("new", { uri: home.toString(), kind, title, ...details });
}

/** Asks where to create the artifact: in a workspace, or in an open folder that has none. */
async function askFolder(workspaces: Workspace[]): Promise<vscode.Uri | undefined> {
  const existing = workspaces.map(({ name, uri }) => ({ name, uri: vscode.Uri.parse(uri) }));
  const taken = existing.map(({ uri }) => vscode.workspace.getWorkspaceFolder(uri)?.index);
  const bare = (vscode.workspace.workspaceFolders ?? []).filter(({ index }) => !taken.includes(index));
  const items = [...existing, ...bare].map(({ name, uri }) => ({
    uri,
    label: plainText(name),
    description: plainText(uri.fsPath),
  }));
  if (items.length === 1) return items[0]?.uri;
  return (
    await askChoice(items, {
      title: TITLE,
      placeHolder: "Pick the folder for the artifact",
    })
  )?.uri;
}

async function askDetails(kind: string, workspace?: Workspace): Promise<object | undefined> {
  if (KINDS_WITH_DEPTH.includes(kind)) {
    const depth = await askName(TITLE, "Pick its depth", DEPTHS);
    return depth ? { depth } : undefined;
  }
  if (kind !== "evidence" || !workspace) return {};
  const claims = unretiredRows(workspace).filter((row) => row.kind !== "evidence");
  if (claims.length === 0) return {};
  const claim = await askRow(TITLE, "What is it evidence for?", claims);
  return claim && { link: [`informs:${pathOf(workspace, claim)}`] };
}
