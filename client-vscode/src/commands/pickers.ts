// Works out which artifact or workspace a command is meant for, asking only when it must.

import * as vscode from "vscode";
import { joinFacts, summarize, verdictIcon } from "../buckets";
import type { CurrentFile } from "../currentFile";
import { forgeplanFolder, mayBeArtifact } from "../documents";
import type { Overview } from "../overview";
import { plainText } from "../plainText";
import type { SideBarRow } from "../protocol";
import { sortRows } from "../views/grouping";
import type { TreeNode } from "../views/treeItems";
import { askChoice } from "./questions";

/** What VS Code passes: a lens's string, an editor menu's URI, a side bar row, or nothing from the palette. */
export type ArtifactArgument = string | vscode.Uri | TreeNode | undefined;

export const NO_ARTIFACTS =
  "This window has no Forgeplan artifacts. Open a folder that contains a .forgeplan folder.";

export async function chooseArtifact(argument: ArtifactArgument, current: CurrentFile, overview: Overview) {
  if (typeof argument === "string") return vscode.Uri.parse(argument);
  if (argument instanceof vscode.Uri) return argument;
  if (argument?.artifact) return argument.artifact;
  const uri = current.editor?.document.uri;
  return uri && mayBeArtifact(uri) ? uri : pickArtifact(overview);
}

export async function pickArtifact(overview: Overview): Promise<vscode.Uri | undefined> {
  const { workspaces } = overview;
  if (workspaces.length === 0) throw new Error(NO_ARTIFACTS);
  const items = workspaces.flatMap(({ name, rows }) =>
    sortRows([...rows.values()]).map((row) => artifactItem(row, workspaces.length > 1 ? name : "")),
  );
  const placeHolder = "Search artifacts by id, title, bucket or phase";
  const picked = await askChoice(items, { placeHolder, matchOnDescription: true });
  return picked && vscode.Uri.parse(picked.row.uri);
}

export function artifactItem(row: SideBarRow, workspaceName = "") {
  return {
    row,
    label: plainText(`${row.id}  ${row.title}`),
    description: plainText(joinFacts(summarize(row), workspaceName)),
    iconPath: new vscode.ThemeIcon(verdictIcon(row)),
  };
}

export async function chooseWorkspace(
  current: CurrentFile,
  overview: Overview,
): Promise<vscode.Uri | undefined> {
  const around = current.editor && forgeplanFolder(current.editor.document.uri);
  if (around) return around;
  const items = overview.workspaces.map(({ name, uri }) => {
    const folder = vscode.Uri.parse(uri);
    return { folder, label: plainText(name), description: plainText(folder.fsPath) };
  });
  if (items.length === 0) throw new Error(NO_ARTIFACTS);
  const picked = items.length === 1 ? items[0] : await askChoice(items, { placeHolder: "Which workspace?" });
  return picked?.folder;
}
