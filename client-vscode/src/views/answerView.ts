// A tree that shows the server's answer for each workspace, and asks again when that may have changed.
import * as vscode from "vscode";
import { coalesce } from "../coalesce";
import type { Overview, Workspace } from "../overview";
import { errorText } from "../plainText";
import { createTree, note, perWorkspace, type TreeNode } from "./treeItems";

export interface AnswerView extends vscode.Disposable {
  /** Reloads the view after a change that the server does not report, such as a setting. */
  askAgain(): void;
  /** Like `askAgain`, for a change that seldom matters: the answer stays in view until the next one is in. */
  askQuietly(): void;
}

export function createAnswerView(
  id: string,
  overview: Overview,
  ask: (workspace: Workspace) => Promise<TreeNode[]>,
  whileOutdated?: (nodes: TreeNode[]) => TreeNode[],
): AnswerView {
  let timesAsked = 0;
  let timesAskedQuietly = 0;
  const answers = new Map<string, { revision: number; quietRevision: number; nodes: TreeNode[] }>();
  const { view, refresh } = createTree(id, () => perWorkspace(overview.workspaces, shownNodes));

  function shownNodes(workspace: Workspace): TreeNode[] {
    const answer = answers.get(workspace.uri);
    if (!answer) return [note("Loading…", "loading~spin")];
    return whileOutdated && isOutdated(workspace) ? whileOutdated(answer.nodes) : answer.nodes;
  }

  function isOutdated({ uri, revision }: Workspace): boolean {
    return answers.get(uri)?.revision !== revision + timesAsked;
  }

  function nodesFor(workspace: Workspace): Promise<TreeNode[]> {
    return ask(workspace).catch((error) => [note(errorText(error), "info")]);
  }

  // The answer can take seconds on a huge workspace: ask one at a time, and only while the view is visible.
  const update = coalesce(500, async () => {
    for (const workspace of overview.workspaces) {
      const { uri } = workspace;
      const revision = workspace.revision + timesAsked;
      const quietRevision = timesAskedQuietly;
      const earlier = answers.get(uri);
      if (!view.visible || (!isOutdated(workspace) && earlier?.quietRevision === quietRevision)) continue;
      const nodes = await nodesFor(workspace);
      const isSame = earlier && outline(earlier.nodes) === outline(nodes);
      answers.set(uri, { revision, quietRevision, nodes: isSame ? earlier.nodes : nodes });
      // A refresh would close a tooltip that is being read.
      if (!isSame || (whileOutdated && earlier.revision !== revision)) refresh();
    }
  });

  function reload() {
    if (whileOutdated && overview.workspaces.some(isOutdated)) refresh();
    update();
  }

  const listeners = vscode.Disposable.from(
    view,
    view.onDidChangeVisibility(reload),
    overview.onDidChange(refresh),
    overview.onDidRevise(reload),
  );
  return {
    dispose: () => listeners.dispose(),
    askAgain() {
      timesAsked++;
      reload();
    },
    askQuietly() {
      if (view.visible) timesAskedQuietly++;
      else timesAsked++;
      update();
    },
  };
}

function outline(nodes: TreeNode[]): string {
  return JSON.stringify(nodes, (key, value) => (key === "children" ? value?.() : value));
}
