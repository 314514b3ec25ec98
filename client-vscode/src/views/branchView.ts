// The This Branch view: the merge gate's result for this branch, including unsaved edits.
import * as vscode from "vscode";
import { bucketIcon, joinFacts, scoreChangeText } from "../buckets";
import { coalesce } from "../coalesce";
import type { Overview, Workspace } from "../overview";
import { joinLines, plural } from "../plainText";
import {
  type Affected,
  type Cause,
  type FindingGroup,
  type GateReport,
  isFailure,
  type Removed,
} from "../protocol";
import type { Server } from "../server/server";
import { type AnswerView, createAnswerView } from "./answerView";
import { colored, coloredIcon, note, openCommand, registerLabelColors, type TreeNode } from "./treeItems";

const ROWS_SHOWN = 200;
const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const ERROR = new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground"));
const WARNING = new vscode.ThemeIcon("warning", new vscode.ThemeColor("list.warningForeground"));
const INFORMATION = new vscode.ThemeIcon("info");

export function registerBranchView(server: Server, overview: Overview): vscode.Disposable {
  async function ask({ uri, error }: Workspace): Promise<TreeNode[]> {
    const folder = vscode.Uri.parse(uri);
    const since = vscode.workspace.getConfiguration("forgeplan.review", folder).get("base", "").trim();
    const report = await server.execute("changes", { uri, since: since || undefined });
    if (isFailure(report)) {
      return [{ ...note(report.error, "info"), tooltip: joinLines(report.error, report._next_action) }];
    }
    return [verdictNode(report, error), ...detailNodes(report, folder)];
  }

  const view = createAnswerView("forgeplan.branch", overview, ask, ([, ...details]) => [
    note("Checking…", "loading~spin"),
    ...details,
  ]);
  // The server announces edits, saves, commits and fetches, but does not know this setting.
  const onSetting = vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration("forgeplan.review.base")) view.askAgain();
  });
  return vscode.Disposable.from(view, onSetting, followOtherPrograms(view), registerLabelColors());
}

/** A test runner writes reports, and a formatter or an agent writes source files. No save announces those. */
function followOtherPrograms(view: AnswerView): vscode.Disposable {
  // A build or a log can write without end, and must not hide the verdict.
  const askSoon = coalesce(1500, view.askQuietly);
  function onWrite({ path }: vscode.Uri) {
    if (/\/\.(git|forgeplan)(\/|$)/.test(path)) return;
    if (path.endsWith(".xml")) view.askAgain();
    else askSoon();
  }
  const watcher = vscode.workspace.createFileSystemWatcher("**");
  const events = [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete];
  return vscode.Disposable.from(watcher, ...events.map((event) => event(onWrite)));
}

function verdictNode(report: GateReport, configError: string | null): TreeNode {
  const { since, passes, error_count: errors, warning_count: warnings, unverified = null } = report;
  const counts = [errors > 0 && plural(errors, "error"), warnings > 0 && plural(warnings, "warning")];
  const summary = joinFacts(...counts, `into ${since}`);
  const description = configError ? "config.yaml is invalid" : summary;
  if (passes === null) {
    return {
      ...note("Depends on tests", "question"),
      description: joinFacts(...counts, `merge into ${since}`),
      tooltip: joinLines(`Test results decide whether the gate allows a merge into ${since}.`, unverified),
    };
  }
  const tooltip = `The merge gate would ${passes ? "allow" : "block"} a merge into ${since}.`;
  return {
    ...(passes
      ? colored("Merge allowed", "pass-filled", "forgeplan.exploit")
      : colored("Merge blocked", "error", "list.errorForeground")),
    description,
    tooltip: joinLines(tooltip, configError, unverified),
  };
}

function detailNodes(report: GateReport, folder: vscode.Uri): TreeNode[] {
  function groupsWith(severity: FindingGroup["severity"], icon: vscode.ThemeIcon): TreeNode[] {
    const groups = report.groups.filter((group) => group.severity === severity);
    return groups.flatMap((group) => groupNodes(group, icon, folder));
  }

  const details = [
    ...(report.unverified ? [note(report.unverified, "beaker")] : []),
    ...groupsWith("error", ERROR),
    ...groupsWith("information", INFORMATION),
    ...section(`${plural(report.removed.length, "artifact")} removed`, report.removed.map(removedNode)),
    ...section(plural(report.warning_count, "new warning"), [
      ...groupsWith("warning", WARNING),
      ...report.warnings_added.map((warning) => problemNode(warning, WARNING, folder)),
    ]),
  ];
  return details.length > 0 ? details : [note("No score changes or new problems", "blank")];
}

function groupNodes(group: FindingGroup, icon: vscode.ThemeIcon, folder: vscode.Uri): TreeNode[] {
  const { code, blocks, message, advice, causes } = group;
  const affected = group.affected.slice(0, ROWS_SHOWN);
  const [cause] = causes;
  if (!cause) return affected.map((problem) => problemNode(problem, icon, folder, advice));
  return [
    {
      label: message,
      description: `cause: ${cause.text}`,
      tooltip: joinLines(`${message} [${code}]`, ...causes.map(({ text }) => text), advice),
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
    tooltip: joinLines(`${path}:${line}`, message, advice),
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
