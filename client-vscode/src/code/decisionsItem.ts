// The status item that counts the decisions which govern the current source file, and its list.
import * as vscode from "vscode";
import { bucketIcon, formatScore, joinFacts } from "../buckets";
import { coalesce } from "../coalesce";
import type { CurrentFile } from "../currentFile";
import type { Overview } from "../overview";
import { plainText } from "../plainText";
import { plural } from "../plural";
import { type DecisionRow, isFailure } from "../protocol";
import type { Server } from "../server/server";
import { isWatchedSource, SETTING } from "./sourceFiles";

const SHOW = "forgeplan.ui.showDecisions";

interface Found {
  folder: vscode.Uri;
  decisions: DecisionRow[];
  warning?: string;
}

export function registerDecisionsItem(
  server: Server,
  overview: Overview,
  current: CurrentFile,
): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("decisions", vscode.StatusBarAlignment.Left);
  item.name = "Forgeplan Decisions";
  item.command = SHOW;

  async function ask(): Promise<Found | undefined> {
    const uri = current.editor?.document.uri;
    if (!uri || !isWatchedSource(server, uri)) return undefined;
    const result = await server.execute("decisions", { uri: uri.toString(), paths: [uri.fsPath] });
    if (isFailure(result) || uri !== current.editor?.document.uri) return undefined;
    const decisions = result.files[0]?.decisions ?? [];
    return { folder: vscode.Uri.parse(result.workspace), decisions, warning: result.warnings?.join(" ") };
  }

  const update = coalesce(150, async () => {
    const decisions = (await ask().catch(() => undefined))?.decisions ?? [];
    if (decisions.length === 0) return item.hide();
    const doubtful = decisions.filter(isDoubtful).length;
    item.text = `$(law) ${plural(decisions.length, "decision")}`;
    item.tooltip = joinFacts(
      "Decisions that govern this file",
      doubtful > 0 && `${plural(doubtful, "decision")} retired or in EXPLORE`,
    );
    item.show();
  });

  async function show() {
    const found = await ask();
    if (!found?.decisions.length) {
      return void vscode.window.showInformationMessage("No decisions were found for this file.");
    }
    const options = {
      title: found.warning,
      placeHolder: "Decisions that govern this file",
      matchOnDetail: true,
    };
    const picked = await vscode.window.showQuickPick(found.decisions.map(decisionItem), options);
    if (!picked) return;
    const { path, via, line } = picked.decision;
    const selection = via === "cited" ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
    await vscode.window.showTextDocument(vscode.Uri.joinPath(found.folder, path), { selection });
  }

  return vscode.Disposable.from(
    item,
    vscode.commands.registerCommand(SHOW, show),
    current.onDidChange(() => {
      item.hide();
      update();
    }),
    overview.onDidRevise(update),
    server.onDidChangeState(update),
    // A document that changes and is not dirty has been saved, or reloaded as on a branch switch.
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document === current.editor?.document && !document.isDirty) update();
    }),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SETTING) && update()),
  );
}

function isRetired({ status }: DecisionRow): boolean {
  return status === "superseded" || status === "deprecated";
}

function isDoubtful(decision: DecisionRow): boolean {
  return isRetired(decision) || decision.bucket === "EXPLORE";
}

function decisionItem(decision: DecisionRow) {
  const { id, title, status, successor, bucket, r_eff, pattern, line } = decision;
  const verdictText = isRetired(decision)
    ? joinFacts(status, successor && `see ${successor}`)
    : `${bucket ?? "No verdict"} ${formatScore(r_eff)}`;
  return {
    decision,
    label: plainText(`${id}  ${title}`),
    detail: plainText(joinFacts(verdictText, pattern ? `lists ${pattern}` : `cited on line ${line}`)),
    iconPath: new vscode.ThemeIcon(isDoubtful(decision) ? "warning" : bucketIcon(bucket)),
  };
}
