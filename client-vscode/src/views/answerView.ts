// A tree that shows the server's answer for each workspace, and asks again when that may have changed.
import * as vscode from "vscode";
import { coalesce } from "../coalesce";
import type { Overview, Workspace } from "../overview";
import { errorText } from "../plainText";
import { createTree, note, perWorkspace, type TreeNode } from "./treeItems";

export interface AnswerView extends vscode.Disposable {
  /** Reloads the view after a change that the server does not report, such as a setting. */
  askAgain(): void;
}

export function createAnswerView(
  id: string,
  overview: Overview,
  ask: (workspace: Workspace) => Promise<TreeNode[]>,
): AnswerView {
  let timesAsked = 0;
  const answers = new Map<string, { revision: number; nodes: TreeNode[] }>();
  const { view, refresh } = createTree(id, () =>
    perWorkspace(
      overview.workspaces,
      ({ uri }) => answers.get(uri)?.nodes ?? [note("Loading…", "loading~spin")],
    ),
  );

  function nodesFor(workspace: Workspace): Promise<TreeNode[]> {
    return ask(workspace).catch((error) => [note(errorText(error), "info")]);
  }

  // The answer can take seconds on a huge workspace: ask one at a time, and only while the view is visible.
  const update = coalesce(500, async () => {
    for (const workspace of overview.workspaces) {
      const { uri } = workspace;
      const revision = workspace.revision + timesAsked;
      const earlier = answers.get(uri);
      if (!view.visible || earlier?.revision === revision) continue;
      const nodes = await nodesFor(workspace);
      const isSame = earlier && outline(earlier.nodes) === outline(nodes);
      answers.set(uri, { revision, nodes: isSame ? earlier.nodes : nodes });
      // A refresh would close a tooltip that is being read.
      if (!isSame) refresh();
    }
  });

  const listeners = vscode.Disposable.from(
    view,
    view.onDidChangeVisibility(update),
    overview.onDidChange(refresh),
    overview.onDidRevise(update),
  );
  return {
    dispose: () => listeners.dispose(),
    askAgain() {
      timesAsked++;
      update();
    },
  };
}

function outline(nodes: TreeNode[]): string {
  return JSON.stringify(nodes, (key, value) => (key === "children" ? value?.() : value));
}
