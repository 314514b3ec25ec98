// Shows the server's state: a language status item, the side bar's empty states, and one message on failure.
import * as vscode from "vscode";
import { SERVED_DOCUMENTS } from "../documents";
import { errorText, plainText } from "../plainText";
import type { Server, ServerState } from "../server/server";

export function registerServerStatus(server: Server): vscode.Disposable {
  const item = vscode.languages.createLanguageStatusItem("server", SERVED_DOCUMENTS);
  item.name = "Forgeplan Server";
  item.text = "Forgeplan";
  item.command = { title: "Show Log", command: "forgeplan.ui.showLog" };

  function update(state: ServerState) {
    const { Error: Failed, Information } = vscode.LanguageStatusSeverity;
    item.busy = server.isBusy;
    item.severity = state.name === "failed" ? Failed : Information;
    item.detail =
      state.name === "running" ? plainText(`server ${state.version} is running`) : `server ${state.name}`;
    void vscode.commands.executeCommand("setContext", "forgeplan.server", state.name);
    if (state.name === "failed") void reportFailure(state.error, server);
  }

  update(server.state);
  return vscode.Disposable.from(item, server.onDidChangeState(update));
}

async function reportFailure(error: unknown, server: Server): Promise<void> {
  const { executeCommand } = vscode.commands;
  const choice = await vscode.window.showErrorMessage(
    plainText(errorText(error)),
    { title: "Try Again", run: () => server.restart() },
    {
      title: "Open Settings",
      run: () => executeCommand("workbench.action.openSettings", "forgeplan.server"),
    },
    { title: "Show Log", run: () => executeCommand("forgeplan.ui.showLog") },
  );
  choice?.run();
}
