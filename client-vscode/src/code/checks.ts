// Source files are not sent to the server. For the checks of evidence packs, it only needs to know when
// one is saved, and to be asked for the fix where a check fails.
import * as vscode from "vscode";
import { CodeActionRequest, DidSaveTextDocumentNotification } from "vscode-languageclient/node";
import { isFailedCheck, SYNCED_DOCUMENTS } from "../documents";
import type { Server } from "../server/server";
import { tickWalkthrough } from "../walkthrough";

export function registerChecks(server: Server): vscode.Disposable {
  const isOurs = (document: vscode.TextDocument) =>
    document.uri.scheme === "file" &&
    ["loading", "running"].includes(server.state.name) &&
    !vscode.languages.match(SYNCED_DOCUMENTS, document);

  async function reportSave(document: vscode.TextDocument) {
    if (!isOurs(document)) return;
    const textDocument = { uri: document.uri.toString() };
    await (await server.client()).sendNotification(DidSaveTextDocumentNotification.type, { textDocument });
  }

  const fixes: vscode.CodeActionProvider = {
    async provideCodeActions(document, range, context, token) {
      if (!isOurs(document) || !context.diagnostics.some(isFailedCheck)) return undefined;
      const client = await server.client();
      const params = {
        textDocument: { uri: document.uri.toString() },
        range: client.code2ProtocolConverter.asRange(range),
        context: client.code2ProtocolConverter.asCodeActionContextSync(context),
      };
      const actions = await client.sendRequest(CodeActionRequest.type, params, token);
      return server.actionCommands.bindAll(
        await client.protocol2CodeConverter.asCodeActionResult(actions ?? []),
      );
    },
  };

  return vscode.Disposable.from(
    vscode.workspace.onDidSaveTextDocument(reportSave),
    vscode.languages.registerCodeActionsProvider({ scheme: "file" }, fixes, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
    vscode.languages.onDidChangeDiagnostics(() => {
      const uri = vscode.window.activeTextEditor?.document.uri;
      if (uri && vscode.languages.getDiagnostics(uri).some(isFailedCheck)) tickWalkthrough("check");
    }),
  );
}
