// The Fix by Hand view: the lines that the last rename could not change.
import * as vscode from "vscode";
import { joinFacts } from "../buckets";
import { plainText } from "../plainText";
import type { PlacesToFix, Server } from "../server/server";
import { createTree, openCommand, type TreeNode } from "./treeItems";

const VIEW = "forgeplan.placesToFix";

export function registerPlacesView(server: Server): vscode.Disposable {
  let nodes: TreeNode[] = [];
  const { view, refresh } = createTree(VIEW, () => nodes);
  const setVisible = (isVisible: boolean) =>
    vscode.commands.executeCommand("setContext", "forgeplan.hasPlacesToFix", isVisible);

  async function offer({ message, places }: PlacesToFix) {
    nodes = places.map(placeNode);
    view.message = plainText(message);
    refresh();
    await setVisible(true);
    // Opening the view at once would take the focus from the editor.
    if (await vscode.window.showWarningMessage(plainText(message), "Show Lines")) {
      await vscode.commands.executeCommand(`${VIEW}.focus`);
    }
  }

  return vscode.Disposable.from(
    view,
    server.onPlacesToFix(offer),
    vscode.commands.registerCommand("forgeplan.ui.closePlacesToFix", () => setVisible(false)),
  );
}

function placeNode({ uri, line, why }: PlacesToFix["places"][number]): TreeNode {
  const file = vscode.Uri.parse(uri);
  const path = vscode.workspace.asRelativePath(file);
  return {
    label: `${file.path.split("/").at(-1)}:${line}`,
    description: why,
    tooltip: joinFacts(`${path}:${line}`, why),
    resourceUri: file,
    command: openCommand(file, line),
  };
}
