// The This Branch view: the merge gate's result for this branch, including unsaved edits.
import * as vscode from "vscode";
import { bucketIcon } from "../buckets";
import { scoreChangeText } from "../effect";
import type { Overview } from "../overview";
import { plural } from "../plural";
import type { Affected, Cause, FindingGroup, GateReport } from "../protocol";
import type { Server } from "../server/server";
import { createAnswerView } from "./answerView";
import { coloredIcon, note, openCommand, type TreeNode } from "./treeItems";

const AFFECTED_SHOWN = 200;
const OUTCOMES = new Map([
  ["verdict-moved", "Changes the score of"],
  ["unearned-lift", "Unearned lift of"],
  ["trust-lost", "Lowers"],
]);

export function registerBranchView(server: Server, overview: Overview): vscode.Disposable {
  const view = createAnswerView("forgeplan.branch", overview, async ({ uri }) => {
    const folder = vscode.Uri.parse(uri);
    const since = vscode.workspace.getConfiguration("forgeplan.review", folder).get("base", "").trim();
    const changes = await server.call("changes", { uri, since: since || undefined });
    return [summaryNode(changes), ...changes.groups.map((group) => groupNode(group, folder))];
  });
  // The server announces edits, commits and fetches, but does not know this setting.
  const onSetting = vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration("forgeplan.review.base")) view.askAgain();
  });
  return vscode.Disposable.from(view, onSetting);
}

function summaryNode({ since, passes, groups }: GateReport): TreeNode {
  if (groups.length === 0) return note(`No score changes or new errors since ${since}`, "check");
  return passes
    ? note(`The gate would allow a merge into ${since}`, "check")
    : note(`The gate would block a merge into ${since}`, "error");
}

function groupNode(
  { code, blocks, advice, causes, count, affected }: FindingGroup,
  folder: vscode.Uri,
): TreeNode {
  const [cause] = causes;
  const icon = blocks
    ? new vscode.ThemeIcon("error", new vscode.ThemeColor("errorForeground"))
    : new vscode.ThemeIcon(advice ? "pass" : "info");
  const members = affected.slice(0, AFFECTED_SHOWN).map((one) => affectedNode(one, folder));
  if (!cause) {
    const message = affected[0]?.message;
    return {
      label: message,
      tooltip: `${message}\n${advice}`.trim(),
      iconPath: icon,
      command: members[0]?.command,
    };
  }
  const outcome = `${OUTCOMES.get(code) ?? `Violates ${code} in`} ${plural(count, "artifact")}`;
  return {
    label: `${outcome}: ${cause.text}`,
    tooltip: [outcome, ...causes.map(({ text }) => text), advice].filter(Boolean).join("\n"),
    iconPath: icon,
    command: causeNode(cause, folder).command,
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    children: () => [...causes.map((each) => causeNode(each, folder)), ...members],
  };
}

function causeNode({ text, path, line }: Cause, folder: vscode.Uri): TreeNode {
  return {
    ...note(text, "edit"),
    command: line ? openCommand(vscode.Uri.joinPath(folder, path), line) : undefined,
  };
}

function affectedNode(affected: Affected, folder: vscode.Uri): TreeNode {
  const { id, path, line, message, before, after } = affected;
  const bucket = after?.bucket ?? null;
  return {
    label: id,
    description: before || after ? scoreChangeText(affected) : message,
    tooltip: message,
    iconPath: coloredIcon(bucketIcon(bucket), bucket),
    command: openCommand(vscode.Uri.joinPath(folder, path), line),
  };
}
