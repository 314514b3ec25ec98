// The side bar's list of what is about to expire, and of the changes that would lift the most artifacts.
import * as vscode from "vscode";
import { bucketIcon } from "../buckets";
import { shiftText } from "../effect";
import type { Overview, Workspace } from "../overview";
import type { Bucket, ExpiryEvent, RankedStep, WorkspacePlan } from "../protocol";
import type { Server } from "../server/server";
import { candidatesText } from "../steps";
import { tickWalkthrough } from "../walkthrough";
import { createAnswerView } from "./answerView";
import { coloredIcon, note, openCommand, type TreeNode } from "./treeItems";

const SOON_DAYS = 30;
const EXPIRIES_SHOWN = 3;

export function registerNextStepsView(server: Server, overview: Overview): vscode.Disposable {
  return createAnswerView("forgeplan.nextSteps", overview, async (workspace) => {
    if (workspace.error) return [note("None until config.yaml is valid", "circle-slash")];
    const { uri } = workspace;
    const plan = (await server.call("next", { uri })) as WorkspacePlan;
    const { events } = await server.call("forecast", { uri, days: SOON_DAYS });
    tickWalkthrough("advance");
    const expiries = events.slice(0, EXPIRIES_SHOWN).map((event) => expiryNode(event, workspace));
    if (events.length > EXPIRIES_SHOWN) {
      expiries.push(note(`${events.length - EXPIRIES_SHOWN} more within ${SOON_DAYS} days`, "ellipsis"));
    }
    const steps = plan.changes.map((change) => changeNode(change, workspace));
    const nothing = { ...note("Nothing to lift", "check"), tooltip: plan._next_action };
    return [...expiries, ...(steps.length > 0 ? steps : [nothing])];
  });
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
    // A click also unfolds the row, so it must change nothing. The row's button takes the step.
    command: openCommand(vscode.Uri.joinPath(vscode.Uri.parse(workspace.uri), change.path)),
    next,
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    children() {
      const opening = opener(workspace);
      return change.lifted.map(({ id, from, to }) => ({
        ...movedNode(id, `${from ?? "no verdict"} → ${to}`, to),
        command: opening(id),
      }));
    },
  };
}

function expiryNode({ date, expires, moved }: ExpiryEvent, workspace: Workspace): TreeNode {
  const others = moved.filter(({ id }) => !expires.includes(id));
  const falling = others.filter(({ before, after }) => before.bucket !== after.bucket);
  const label = `${falling.length > 0 ? `Drops ${falling.length}: ` : ""}${expires.join(", ")}`;
  return {
    label: `${label} ${expires.length > 1 ? "expire" : "expires"} ${date}`,
    iconPath: new vscode.ThemeIcon("watch"),
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    children() {
      const opening = opener(workspace);
      return [
        ...expires.map((id) => ({ ...note(id, "watch"), description: "expires", command: opening(id) })),
        ...others.map((move) => ({
          ...movedNode(move.id, shiftText(move), move.after.bucket),
          command: opening(move.id),
        })),
      ];
    },
  };
}

function movedNode(id: string, description: string, bucket: Bucket | null): TreeNode {
  return { label: id, description, iconPath: coloredIcon(bucketIcon(bucket), bucket) };
}

function opener(workspace: Workspace): (id: string) => vscode.Command | undefined {
  const uris = new Map([...workspace.rows.values()].map((row) => [row.id, row.uri]));
  return (id) => {
    const uri = uris.get(id);
    return uri ? openCommand(vscode.Uri.parse(uri)) : undefined;
  };
}
