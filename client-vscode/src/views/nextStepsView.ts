// The side bar's list of the changes that would lift the most artifacts.
import * as vscode from "vscode";
import { bucketIcon } from "../buckets";
import { coalesce } from "../coalesce";
import type { Overview, Workspace } from "../overview";
import { errorText } from "../plainText";
import type { RankedStep, WorkspacePlan } from "../protocol";
import type { Server } from "../server/server";
import { candidatesText } from "../steps";
import { tickWalkthrough } from "../walkthrough";
import { coloredIcon, createTree, openCommand, perWorkspace, type TreeNode } from "./treeItems";

const VIEW_ID = "forgeplan.nextSteps";

export function registerNextStepsView(server: Server, overview: Overview): vscode.Disposable {
  const answers = new Map<string, { revision: number; nodes: TreeNode[] }>();
  const { view, refresh } = createTree(VIEW_ID, () =>
    perWorkspace(
      overview.workspaces,
      ({ uri }) => answers.get(uri)?.nodes ?? [note("Looking…", "loading~spin")],
    ),
  );

  // The answer can take seconds on a huge workspace: ask one at a time, and only while someone is looking.
  const update = coalesce(500, async () => {
    for (const workspace of overview.workspaces) {
      if (!view.visible || answers.get(workspace.uri)?.revision === workspace.revision) continue;
      answers.set(workspace.uri, { revision: workspace.revision, nodes: await ask(server, workspace) });
      refresh();
      tickWalkthrough("advance");
    }
  });

  return vscode.Disposable.from(
    view,
    view.onDidChangeVisibility(update),
    overview.onDidChange(refresh),
    overview.onDidRevise(update),
  );
}

async function ask(server: Server, workspace: Workspace): Promise<TreeNode[]> {
  if (workspace.error) return [note("None until config.yaml is valid", "circle-slash")];
  try {
    const plan = (await server.call("next", { uri: workspace.uri })) as WorkspacePlan;
    if (plan.changes.length === 0)
      return [{ ...note("Nothing to lift", "check"), tooltip: plan._next_action }];
    return plan.changes.map((change) => changeNode(change, workspace));
  } catch (error) {
    return [note(errorText(error), "error")];
  }
}

function changeNode(change: RankedStep, workspace: Workspace): TreeNode {
  const next = { step: change, workspace: workspace.uri };
  const candidates = candidatesText(change);
  return {
    // The count goes first because a narrow side bar cuts the end off.
    label: `Lifts ${change.lifts}: ${change.title}`,
    description: candidates,
    tooltip: [change.title, change.detail, candidates].filter(Boolean).join("\n"),
    contextValue: "step",
    command: { command: "forgeplan.ui.takeStep", title: "Take This Step", arguments: [{ next }] },
    next,
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    children: () => {
      const uris = new Map([...workspace.rows.values()].map((row) => [row.id, row.uri]));
      return change.lifted.map(({ id, from, to }) => {
        const uri = uris.get(id);
        return {
          label: id,
          description: `${from ?? "no verdict"} → ${to ?? "no verdict"}`,
          iconPath: coloredIcon(bucketIcon(to), to),
          command: uri ? openCommand(vscode.Uri.parse(uri)) : undefined,
        };
      });
    },
  };
}

function note(label: string, icon: string): TreeNode {
  return { label, iconPath: new vscode.ThemeIcon(icon) };
}
