// Tells the server which documents have no unsaved edits, so that it follows the disk for them.
// VS Code keeps a document open after its file is deleted, and for minutes after its tab is closed.
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { SYNCED_DOCUMENTS } from "../documents";

/** Call this after the client has started and sent the open documents. */
export function reportUnedited(client: LanguageClient): vscode.Disposable {
  async function report(document: vscode.TextDocument) {
    if (document.isDirty || !vscode.languages.match(SYNCED_DOCUMENTS, document)) return;
    const { version } = document;
    // The first edit arrives before the document is marked dirty. After a round trip to the window,
    // the mark is set, and the client has sent its own didOpen or didChange.
    await vscode.commands.executeCommand("noop");
    if (document.isDirty || document.isClosed || document.version !== version) return;
    const uri = client.code2ProtocolConverter.asUri(document.uri);
    await client.sendNotification("forgeplan/unedited", { uri, version });
  }

  function tryReport(document: vscode.TextDocument) {
    report(document).catch((error) => client.error("Sending forgeplan/unedited failed", error));
  }

  vscode.workspace.textDocuments.forEach(tryReport);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(tryReport),
    // Also fires when only the dirty mark changes, as on a save or an undo.
    vscode.workspace.onDidChangeTextDocument(({ document }) => tryReport(document)),
  );
}
