import * as vscode from "vscode";
import { registerChecks } from "./code/checks";
import { registerCitations } from "./code/citations";
import { registerDecisionsItem } from "./code/decisionsItem";
import { registerExampleLanding } from "./commands/openExample";
import { registerCommands } from "./commands/register";
import { CurrentFile } from "./currentFile";
import { isServed, windowHasWorkspace } from "./documents";
import { Overview, registerEditorMenus } from "./overview";
import { registerPanels } from "./panels/register";
import { registerEarlyPresses } from "./server/earlyPresses";
import { Server } from "./server/server";
import { registerSuggestWhileTyping } from "./suggestWhileTyping";
import { addCommandToTerminals, registerMcpServers } from "./terminalAndMcp";
import { registerArtifactsView } from "./views/artifactsView";
import { registerBranchView } from "./views/branchView";
import { registerNextStepsView } from "./views/nextStepsView";
import { registerPlacesView } from "./views/placesView";
import { registerServerStatus } from "./views/serverStatus";
import { registerStatusBar } from "./views/statusBar";
import { registerWalkthrough, tickWalkthrough } from "./walkthrough";

let stopServer: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Forgeplan", { log: true });
  const server = new Server(context, log);
  const overview = new Overview(server);
  const current = new CurrentFile();
  stopServer = () => server.dispose();

  context.subscriptions.push(
    log,
    overview,
    current,
    registerServerStatus(server),
    registerStatusBar(overview, current),
    registerDecisionsItem(server, overview, current),
    registerCitations(server),
    registerChecks(server),
    registerEarlyPresses(server),
    registerEditorMenus(overview),
    registerArtifactsView(overview, context.workspaceState),
    registerNextStepsView(server, overview),
    registerBranchView(server, overview),
    registerPlacesView(server),
    registerSuggestWhileTyping(server, log),
    registerExampleLanding(context),
    registerWalkthrough(),
    overview.onDidChange(() => overview.workspaces.length > 0 && tickWalkthrough("open")),
    registerMcpServers(context, server, overview),
    startWhenNeeded(server),
    // The server reads the workspace trust state only at startup.
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.state.name !== "idle" && server.restart()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("forgeplan.server.path") && server.state.name !== "idle")
        server.restart();
    }),
  );
  addCommandToTerminals(context);
  const panels = registerPanels(context, server, overview, current);
  registerCommands(context, log, server, overview, current, panels);
}

export function deactivate(): Promise<void> | undefined {
  return stopServer?.();
}

/** Any Markdown file activates the extension, but the server starts only for a Forgeplan workspace. */
function startWhenNeeded(server: Server): vscode.Disposable {
  async function look() {
    if (server.state.name !== "idle") return;
    if (vscode.workspace.textDocuments.some(({ uri }) => isServed(uri)) || (await windowHasWorkspace()))
      server.startIfIdle();
  }

  void look();
  const disk = vscode.workspace.createFileSystemWatcher("**/.forgeplan/**", false, true, true);
  return vscode.Disposable.from(
    disk,
    vscode.workspace.onDidChangeWorkspaceFolders(look),
    vscode.workspace.onDidOpenTextDocument(({ uri }) => isServed(uri) && server.startIfIdle()),
    disk.onDidCreate(() => server.startIfIdle()),
  );
}
