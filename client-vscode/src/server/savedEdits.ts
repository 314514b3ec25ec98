// An edit that touches many files would leave as many unsaved tabs, and the disk half changed.
import * as vscode from "vscode";
import { TextDocumentEdit, type WorkspaceEdit } from "vscode-languageclient/node";
import { plainText } from "../plainText";

/** Runs `apply`, then saves the files that it edited, less those that had unsaved text before. */
export async function applyAndSave(edited: vscode.Uri[], apply: () => Thenable<boolean>): Promise<boolean> {
  const toSave = new Set(edited.filter((uri) => !hasUnsavedText(uri)).map(String));
  const spared = new Set(edited.filter(hasUnsavedText).map(String));
  const moves = vscode.workspace.onDidRenameFiles(({ files }) => {
    for (const { oldUri, newUri } of files) {
      for (const uris of [toSave, spared]) if (uris.delete(String(oldUri))) uris.add(String(newUri));
    }
  });
  try {
    if (!(await apply())) return false;
  } finally {
    moves.dispose();
  }
  // VS Code reports a failed save itself, and the edit stands either way.
  await Promise.allSettled([...toSave].map((uri) => save(vscode.Uri.parse(uri))));
  if (toSave.size > 0 && spared.size > 0) void offerToSave([...spared].map((uri) => vscode.Uri.parse(uri)));
  return true;
}

async function offerToSave(files: vscode.Uri[]): Promise<void> {
  const names = files.map(({ path }) => path.split("/").at(-1)).join(", ");
  const message = `This change is only half on disk until you save ${names}, which had unsaved edits.`;
  if (await vscode.window.showWarningMessage(plainText(message), "Save")) await Promise.all(files.map(save));
}

/**
 * What to hand VS Code as the result of F2. It would save every file of the rename, the author's unsaved
 * text included. Where there is such text, the edit is made here instead, at the cost of the preview.
 */
export async function sparingUnsavedText(rename: vscode.WorkspaceEdit): Promise<vscode.WorkspaceEdit> {
  const edited = rename.entries().map(([uri]) => uri);
  if (!edited.some(hasUnsavedText)) return rename;
  if (await applyAndSave(edited, () => vscode.workspace.applyEdit(rename))) return new vscode.WorkspaceEdit();
  throw new Error("The rename was not made. A file may have been edited meanwhile.");
}

export function editedFiles({ changes = {}, documentChanges = [] }: WorkspaceEdit): vscode.Uri[] {
  const documents = documentChanges.filter(TextDocumentEdit.is).map(({ textDocument }) => textDocument.uri);
  return [...Object.keys(changes), ...documents].map((uri) => vscode.Uri.parse(uri));
}

function hasUnsavedText(file: vscode.Uri): boolean {
  return vscode.workspace.textDocuments.some(({ uri, isDirty }) => isDirty && String(uri) === String(file));
}

async function save(file: vscode.Uri): Promise<void> {
  const document = await vscode.workspace.openTextDocument(file);
  await document.save();
}
