// Adds the forgeplan-lsp command to terminals, and registers MCP servers for the editor's agents.
import * as path from "node:path";
import * as vscode from "vscode";
import type { Overview } from "./overview";
import type { Server } from "./server/server";
import { serverCommand } from "./server/serverCommand";
import { whenToAddToPath } from "./terminalPath";

/** The MCP API of VS Code 1.101 and later. The extension also supports older versions. */
interface McpApi {
  lm?: {
    registerMcpServerDefinitionProvider?(
      id: string,
      provider: {
        onDidChangeMcpServerDefinitions: vscode.Event<void>;
        provideMcpServerDefinitions(): Promise<object[]>;
      },
    ): vscode.Disposable;
  };
  McpStdioServerDefinition: new (
    label: string,
    command: string,
    args: string[],
    env: Record<string, string>,
    version: string,
  ) => { cwd?: vscode.Uri };
}

export function addCommandToTerminals(context: vscode.ExtensionContext): void {
  const variables = context.environmentVariableCollection;
  variables.description = "Adds the command forgeplan-lsp";
  const folder = context.asAbsolutePath("bundled/bin");
  // Last, so that the user's own install wins.
  variables.append("PATH", path.delimiter + folder, whenToAddToPath(folder));
}

/** Registers one MCP server for each workspace in the window. */
export function registerMcpServers(
  context: vscode.ExtensionContext,
  server: Server,
  overview: Overview,
): vscode.Disposable {
  const api = vscode as unknown as McpApi;
  const changes = new vscode.EventEmitter<void>();
  let projects: string[] = [];

  function follow() {
    // The overview is empty during a restart, which must not stop an agent's server.
    if (server.state.name !== "running") return;
    const found = overview.workspaces.map(({ uri }) => path.dirname(vscode.Uri.parse(uri).fsPath));
    if (found.join("\n") === projects.join("\n")) return;
    projects = found;
    changes.fire();
  }

  async function definitions(): Promise<object[]> {
    // The MCP server cannot detect Restricted Mode, so it would run git.
    if (!vscode.workspace.isTrusted) return [];
    const { file, args, cwd, variables } = await serverCommand(context);
    const { version } = context.extension.packageJSON;
    return projects.map((project) => {
      const place = vscode.workspace.asRelativePath(project);
      const label = projects.length > 1 ? `forgeplan-lsp (${place})` : "forgeplan-lsp";
      const command = [...args, "mcp", "--workspace", project];
      const definition = new api.McpStdioServerDefinition(label, file, command, variables, version);
      definition.cwd = vscode.Uri.file(cwd);
      return definition;
    });
  }

  const provider = api.lm?.registerMcpServerDefinitionProvider?.("forgeplan-lsp", {
    onDidChangeMcpServerDefinitions: changes.event,
    provideMcpServerDefinitions: definitions,
  });
  return vscode.Disposable.from(
    changes,
    ...(provider ? [provider] : []),
    vscode.workspace.onDidGrantWorkspaceTrust(() => changes.fire()),
    overview.onDidChange(follow),
    server.onDidChangeState(follow),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("forgeplan.server.path")) changes.fire();
    }),
  );
}
