// The This Branch view: the merge gate's result for this branch, including unsaved edits.
import * as vscode from "vscode";
import { bucketIcon, joinFacts } from "../buckets";
import { scoreChangeText } from "../effect";
import type { Overview } from "../overview";
import { plural } from "../plural";
import {
  type Affected,
  type Cause,
  type FindingGroup,
  type GateReport,
  isFailure,
  type Removed,
} from "../protocol";
import type { Server } from "../server/server";
import { tooltipText } from "../terms";
import { createAnswerView } from "./answerView";
import { colored, registerLabelColors } from "./labelColors";
import { coloredIcon, note, openCommand, type TreeNode } from "./treeItems";

const ROWS_SHOWN = 200;
const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const ERROR = new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground"));
const WARNING = new vscode.ThemeIcon("warning", new vscode.ThemeColor("list.warningForeground"));

export function registerBranchView(server: Server, overview: Overview): vscode.Disposable {
  const view = createAnswerView("forgeplan.branch", overview, async ({ uri, error }) => {
    const folder = vscode.Uri.parse(uri);
    const since = vscode.workspace.getConfiguration("forgeplan.review", folder).get("base", "").trim();
    const report = await server.execute("changes", { uri, since: since || undefined });
    if (isFailure(report)) {
      return [{ ...note(report.error, "info"), tooltip: tooltipText(report.error, report._next_action) }];
    }
    const details = [
      ...report.groups.flatMap((group) => groupNodes(group, folder)),
      ...section(`${plural(report.removed.length, "artifact")} removed`, report.removed.map(removedNode)),
      ...section(
        plural(report.warnings_added.length, "new warning"),
        report.warnings_added.map((warning) => problemNode(warning, WARNING, folder)),
      ),
    ];
    const nothing = note("No score changes or new problems", "blank");
    return [verdictNode(report, error), ...(details.length > 0 ? details : [nothing])];
  });
  // The server announces edits, commits and fetches, but does not know this setting.
  const onSetting = vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration("forgeplan.review.base")) view.askAgain();
  });
  return vscode.Disposable.from(view, onSetting, registerLabelColors());
}

function verdictNode({ since, passes, unverified }: GateReport, configError: string | null): TreeNode {
  const tooltip = `The merge gate would ${passes ? "allow" : "block"} a merge into ${since}.`;
  return {
    ...(passes
      ? colored("Merge allowed", "pass-filled", "forgeplan.exploit")
      : colored("Merge blocked", "error", "list.errorForeground")),
    description: configError ? "config.yaml is invalid" : `into ${since}`,
    tooltip: tooltipText(tooltip, configError, unverified ?? null),
  };
}

function groupNodes(group: FindingGroup, folder: vscode.Uri): TreeNode[] {
  const { blocks, advice, causes } = group;
  const icon = blocks ? ERROR : new vscode.ThemeIcon(advice ? "pass" : "info");
  const affected = group.affected.slice(0, ROWS_SHOWN);
  const [cause] = causes;
  if (!cause) return affected.map((problem) => problemNode(problem, icon, folder, advice));
  const outcome = outcomeText(group);
  return [
    {
      label: outcome,
      description: `cause: ${cause.text}`,
      tooltip: tooltipText(outcome, ...causes.map(({ text }) => text), advice),
      iconPath: icon,
      command: causeNode(cause, folder).command,
      collapsibleState: blocks ? Expanded : Collapsed,
      children: () => [
        ...causes.map((each) => causeNode(each, folder)),
        ...affected.map((each) => affectedNode(each, folder)),
      ],
    },
  ];
}

function outcomeText({ code, count }: FindingGroup): string {
  const outcomes = new Map([
    ["verdict-moved", `${plural(count, "score")} changed`],
    ["unearned-lift", `Raises ${plural(count, "artifact")} without a new result`],
    ["trust-lost", `Lowers ${plural(count, "artifact")} without a new result`],
    ["evidence-broken", "Removes a check that would fail"],
    ["checks-changed", "Changes the checks of a pack"],
  ]);
  return outcomes.get(code) ?? `Violates ${code} in ${plural(count, "artifact")}`;
}

function section(label: string, rows: TreeNode[]): TreeNode[] {
  const [first] = rows;
  if (!first) return [];
  const children = () => rows.slice(0, ROWS_SHOWN);
  return [{ label, iconPath: first.iconPath, collapsibleState: Expanded, children }];
}

function problemNode(problem: Affected, icon: vscode.ThemeIcon, folder: vscode.Uri, advice = ""): TreeNode {
  const { id, path, line, message } = problem;
  return {
    label: id,
    description: message,
    tooltip: tooltipText(`${path}:${line}`, message, advice),
    iconPath: icon,
    command: openCommand(vscode.Uri.joinPath(folder, path), line),
  };
}

function removedNode({ id, title, path }: Removed): TreeNode {
  return { ...note(id, "trash"), description: title, tooltip: joinFacts(`${id}: ${title}`, path) };
}

function causeNode({ text, path, line }: Cause, folder: vscode.Uri): TreeNode {
  return {
    ...note(text, "edit"),
    command: line ? openCommand(vscode.Uri.joinPath(folder, path), line) : undefined,
  };
}

function affectedNode(affected: Affected, folder: vscode.Uri): TreeNode {
  const { before, after } = affected;
  const bucket = after?.bucket ?? null;
  const node = problemNode(affected, coloredIcon(bucketIcon(bucket), bucket), folder);
  return before || after ? { ...node, description: scoreChangeText(affected) } : node;
}
