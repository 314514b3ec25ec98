// Helpers shared by the side bar's trees. Labels and tooltips are plain strings, never Markdown.
import * as vscode from "vscode";
import type { Step } from "../buckets";
import { BUCKETS } from "../buckets";
import type { Workspace } from "../overview";
import type { Bucket } from "../protocol";

export interface TreeNode extends vscode.TreeItem {
  children?: () => TreeNode[];
  /** What a command that is run from this row acts on. */
  artifact?: vscode.Uri;
  /** The step that this row takes, and the URI of its workspace. */
  next?: { step: Step; workspace: string };
}

export function createTree(id: string, roots: () => TreeNode[]) {
  const changes = new vscode.EventEmitter<void>();
  const view = vscode.window.createTreeView<TreeNode>(id, {
    treeDataProvider: {
      onDidChangeTreeData: changes.event,
      getTreeItem: (node) => node,
      getChildren: (node) => (node ? node.children?.() : roots()),
    },
  });
  return { view, refresh: () => changes.fire() };
}

/** One branch for each workspace, or the content itself where there is only one. Its warning comes first. */
export function perWorkspace(
  workspaces: Workspace[],
  nodes: (workspace: Workspace) => TreeNode[],
): TreeNode[] {
  const content = (workspace: Workspace) => [...warningNodes(workspace), ...nodes(workspace)];
  if (workspaces.length === 1) return workspaces.flatMap(content);
  return workspaces.map((workspace) => {
    const project = vscode.Uri.joinPath(vscode.Uri.parse(workspace.uri), "..");
    const hasDuplicateName = workspaces.some((other) => other !== workspace && other.name === workspace.name);
    return {
      id: workspace.uri,
      label: workspace.name,
      description: hasDuplicateName && vscode.workspace.asRelativePath(project),
      tooltip: project.fsPath,
      iconPath: new vscode.ThemeIcon("root-folder"),
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
      children: () => content(workspace),
    };
  });
}

function warningNodes({ warning }: Workspace): TreeNode[] {
  if (!warning) return [];
  const command = { command: "workbench.actions.view.problems", title: "Show Problems" };
  return [{ ...note("Unreadable files", "warning"), description: warning, tooltip: warning, command }];
}

export function coloredIcon(icon: string, bucket: Bucket | null): vscode.ThemeIcon {
  const color = bucket ? BUCKETS[bucket].color : "descriptionForeground";
  return new vscode.ThemeIcon(icon, new vscode.ThemeColor(color));
}

/** `line` starts at 1. */
export function openCommand(uri: vscode.Uri, line?: number): vscode.Command {
  const options = line ? [{ selection: new vscode.Range(line - 1, 0, line - 1, 0) }] : [];
  return { command: "vscode.open", title: "Open", arguments: [uri, ...options] };
}

export function note(label: string, icon: string): TreeNode {
  return { label, tooltip: label, iconPath: new vscode.ThemeIcon(icon) };
}

const SCHEME = "forgeplan-color";

/** VS Code colors a row's label only through a file decoration. `color` is the id of a theme color. */
export function colored(label: string, icon: string, color: string): TreeNode {
  return {
    label,
    iconPath: new vscode.ThemeIcon(icon, new vscode.ThemeColor(color)),
    resourceUri: vscode.Uri.from({ scheme: SCHEME, path: color }),
  };
}

export function registerLabelColors(): vscode.Disposable {
  return vscode.window.registerFileDecorationProvider({
    provideFileDecoration: ({ scheme, path }) =>
      scheme === SCHEME ? { color: new vscode.ThemeColor(path) } : undefined,
  });
}
