import * as vscode from "vscode";

/** For lenses: the server sends plain JSON, and the editor's own commands want its classes. */
export async function showReferences(target: string, at: { line: number; character: number }): Promise<void> {
  const uri = vscode.Uri.parse(target);
  const position = new vscode.Position(at.line, at.character);
  const locations = await vscode.commands.executeCommand("vscode.executeReferenceProvider", uri, position);
  await vscode.commands.executeCommand("editor.action.showReferences", uri, position, locations);
}
