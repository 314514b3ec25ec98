import * as vscode from "vscode";
import type { CurrentFile } from "../currentFile";
import type { Server } from "../server/server";
import type { TreeNode } from "../views/treeItems";

/** Opens the step's file first: the server may ask a question that the user needs its text to answer. */
export async function takeStep(server: Server, current: CurrentFile, { next }: TreeNode): Promise<void> {
  if (!next) return;
  const file = vscode.Uri.joinPath(vscode.Uri.parse(next.workspace), next.step.path);
  await vscode.window.showTextDocument(file, { viewColumn: current.editor?.viewColumn });
  await server.takeStep(next.workspace, next.step);
}
