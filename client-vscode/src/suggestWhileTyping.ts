// VS Code suggests nothing while Markdown is typed, and a default that changed that would apply to every
// Markdown file. This opens the list in our files alone: at a new word of the frontmatter, and for the
// value of a key, such as an evidence pack's verdict. Elsewhere, trigger characters open it.
import * as vscode from "vscode";
import { CompletionRequest } from "vscode-languageclient/node";
import { isServed } from "./documents";
import type { Server } from "./server/server";

export function registerSuggestWhileTyping(server: Server, log: vscode.LogOutputChannel): vscode.Disposable {
  return vscode.workspace.onDidChangeTextDocument(async ({ document, contentChanges, reason }) => {
    const [change] = contentChanges;
    if (!change || reason || !/^(\w|\w*: )$/.test(change.text) || server.state.name !== "running") return;
    if (document !== vscode.window.activeTextEditor?.document || !isServed(document.uri)) return;
    const { start } = change.range;
    const before = document.lineAt(start).text.slice(0, start.character);
    const startsValue = change.text.endsWith(": ") || /^\w+: $/.test(before);
    const shouldSuggest = startsValue || (!/[\w-]$/.test(before) && inFrontmatter(document, start));
    const settings = vscode.workspace.getConfiguration("editor", document);
    if (!shouldSuggest || !settings.get("suggestOnTriggerCharacters")) return;

    // With nothing from the server, as in a title, the list would fill with the document's own words.
    try {
      const client = await server.client();
      const params = client.code2ProtocolConverter.asTextDocumentPositionParams(
        document,
        start.translate(0, change.text.length),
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
