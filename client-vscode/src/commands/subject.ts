// The artifact that an editing command acts on, and the artifacts that the user can pick for it.

import * as vscode from "vscode";
import { throughLink } from "../documents";
import type { Overview, Workspace } from "../overview";
import { plainText } from "../plainText";
import type { SideBarRow } from "../protocol";
import type { Server } from "../server/server";
import { sortRows } from "../views/grouping";
import { artifactItem } from "./pickers";
import { askChoice } from "./questions";

export interface Subject {
  server: Server;
  workspace: Workspace;
  row: SideBarRow;
}

export function subjectAt(server: Server, overview: Overview, uri: vscode.Uri): Subject {
  const found = overview.find(uri);
  if (found) return { server, ...found };
  const file = vscode.workspace.asRelativePath(throughLink(uri));
  throw new Error(`${file} is not an artifact. It needs valid frontmatter with an id.`);
}

/** The server takes a path wherever it takes an id, and a path is never shared by two files. */
export function pathOf(workspace: Workspace, row: SideBarRow): string {
  return vscode.Uri.parse(row.uri).path.slice(vscode.Uri.parse(workspace.uri).path.length + 1);
}

export function unretiredRows(workspace: Workspace): SideBarRow[] {
  return sortRows([...workspace.rows.values()].filter(({ retired }) => !retired));
}

export function otherUnretiredRows({ workspace, row }: Subject): SideBarRow[] {
  return unretiredRows(workspace).filter(({ uri }) => uri !== row.uri);
}

export async function askRow(
  title: string,
  placeHolder: string,
  rows: SideBarRow[],
): Promise<SideBarRow | undefined> {
  if (rows.length === 0) throw new Error(`${title}: there is no artifact to choose. Create one first.`);
  const options = { title: plainText(title), placeHolder, matchOnDescription: true };
  const picked = await askChoice(
    rows.map((row) => artifactItem(row)),
    options,
  );
  return picked?.row;
}
