// VS Code suggests nothing while Markdown is typed, and a default that changed that would apply to every
// Markdown file. This opens the list in an artifact's frontmatter alone; elsewhere the server's trigger
// characters do.
import * as vscode from "vscode";
import { CompletionRequest } from "vscode-languageclient/node";
import { mayBeArtifact } from "./documents";
import type { Server } from "./server/server";

export function registerSuggestWhileTyping(server: Server, log: vscode.LogOutputChannel): vscode.Disposable {
  return vscode.workspace.onDidChangeTextDocument(async ({ document, contentChanges, reason }) => {
    const [change] = contentChanges;
    if (!change || reason || !/^\w$/.test(change.text) || server.state.name !== "running") return;
    if (document !== vscode.window.activeTextEditor?.document || !mayBeArtifact(document)) return;
    const { start } = change.range;
    const startsWord = !/[\w-]/.test(document.lineAt(start).text.charAt(start.character - 1));
    const settings = vscode.workspace.getConfiguration("editor", document);
    if (!startsWord || !settings.get("suggestOnTriggerCharacters") || !inFrontmatter(document, start)) return;

    // With nothing from the server, as in a title, the list would fill with the document's own words.
    try {
      const client = await server.client();
      const params = client.code2ProtocolConverter.asTextDocumentPositionParams(
        document,
        start.translate(0, 1),
      );
      const result = await client.sendRequest(CompletionRequest.type, params);
      const items = Array.isArray(result) ? result : (result?.items ?? []);
      const editor = vscode.window.activeTextEditor;
      if (items.length > 0 && editor?.document === document && editor.selection.active.line === start.line) {
        await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
      }
    } catch (error) {
      log.warn("Completion failed", error);
    }
  });
}

function inFrontmatter(document: vscode.TextDocument, position: vscode.Position): boolean {
  const above = document.getText(new vscode.Range(0, 0, position.line, 0));
  return /^\s*---/.test(above) && above.match(/^---[ \t]*$/gm)?.length === 1;
}
