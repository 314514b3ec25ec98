// Colors the label of a tree row. VS Code allows that only through a file decoration.
import * as vscode from "vscode";
import type { TreeNode } from "./treeItems";

const SCHEME = "forgeplan-color";

/** `color` is the id of a theme color. */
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
