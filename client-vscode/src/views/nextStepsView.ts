// The side bar's list of what is about to expire, and of the steps that would raise the most artifacts.
import * as vscode from "vscode";
import { bucketIcon, candidatesText, citingLines, joinFacts, scoreChangeText } from "../buckets";
import type { Overview, Workspace } from "../overview";
import { joinLines, plural } from "../plainText";
import { type Bucket, type ExpiryEvent, type RankedStep, TERMS, type WorkspacePlan } from "../protocol";
import type { Server } from "../server/server";
import { createAnswerView } from "./answerView";
import { coloredIcon, note, openCommand, type TreeNode } from "./treeItems";

const SOON_DAYS = 30;
const EXPIRIES_SHOWN = 3;

export function registerNextStepsView(server: Server, overview: Overview): vscode.Disposable {
  return createAnswerView("forgeplan.nextSteps", overview, async (workspace) => {
    if (workspace.error) return [note("Fix config.yaml to see the next steps", "circle-slash")];
    const { uri } = workspace;
    const plan = (await server.call("next", { uri })) as WorkspacePlan;
    const { events } = await server.call("forecast", { uri, days: SOON_DAYS });
    const expiries = events.slice(0, EXPIRIES_SHOWN).map((event) => expiryNode(event, workspace));
    if (events.length > EXPIRIES_SHOWN) {
      const more = plural(events.length - EXPIRIES_SHOWN, "more expiry date");
      expiries.push(note(`${more} within ${SOON_DAYS} days`, "ellipsis"));
    }
    const steps = plan.changes.map((change) => changeNode(change, workspace));
    const nothing = { ...note("No step would raise an artifact", "check"), tooltip: plan._next_action };
    return [...expiries, ...(steps.length > 0 ? steps : [nothing])];
  });
}

function changeNode(change: RankedStep, workspace: Workspace): TreeNode {
  const next = { step: change, workspace: workspace.uri };
  const candidates = candidatesText(change);
  const term = change.kind === "advance-phase" ? TERMS.phase : TERMS.pack;
  const effect = `raises ${plural(change.lifts, "artifact")}`;
  return {
    label: change.title,
    description: joinFacts(effect, candidates),
    tooltip: joinLines(
      `${change.title} (${effect})`,
      change.detail,
      ...citingLines(change),
      candidates,
      term,
    ),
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
  return {
    label: `${expires.join(", ")} ${expires.length > 1 ? "expire" : "expires"} on ${date}`,
    description: falling.length > 0 && `lowers ${plural(falling.length, "artifact")}`,
    iconPath: new vscode.ThemeIcon("watch"),
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    children() {
      const opening = opener(workspace);
      return [
        ...expires.map((id) => ({ ...note(id, "watch"), description: "expires", command: opening(id) })),
        ...others.map((move) => ({
          ...movedNode(move.id, scoreChangeText(move), move.after.bucket),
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
