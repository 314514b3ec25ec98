// The status item that counts the decisions which govern the current source file, and its list.
import * as vscode from "vscode";
import { bucketIcon, formatScore, joinFacts } from "../buckets";
import { coalesce } from "../coalesce";
import { waitForServer } from "../commands/questions";
import type { CurrentFile } from "../currentFile";
import { isServed } from "../documents";
import type { Overview } from "../overview";
import { errorText, plainText, plural } from "../plainText";
import type { DecisionRow } from "../protocol";
import type { Server } from "../server/server";
import { isWatchedSource, SETTING } from "./citations";

const SHOW = "forgeplan.ui.showDecisions";

type DecisionItem = vscode.QuickPickItem & { decision?: DecisionRow };

interface Found {
  folder: vscode.Uri;
  /** The decisions that list the file under Affected Files. */
  listing: DecisionRow[];
  cited: DecisionRow[];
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

  /** Throws if the search fails. Unsaved text is sent along, because the server does not have it. */
  async function search(document: vscode.TextDocument): Promise<Found> {
    const { uri } = document;
    const text = document.isDirty ? document.getText() : undefined;
    const result = await server.call("decisions", { uri: uri.toString(), paths: [uri.fsPath], text });
    const decisions = result.files[0]?.decisions ?? [];
    return {
      folder: vscode.Uri.parse(result.workspace),
      listing: decisions.filter(({ via }) => via !== "cited"),
      cited: decisions.filter(({ via }) => via === "cited"),
      warning: result.warnings?.join(" "),
    };
  }

  const update = coalesce(150, async () => {
    const document = current.editor?.document;
    if (!document || !isWatchedSource(server, document.uri)) return item.hide();
    const { listing = [], cited = [] } = (await search(document).catch(() => undefined)) ?? {};
    const decisions = [...listing, ...cited];
    if (decisions.length === 0 || document !== current.editor?.document) return item.hide();
    const doubtful = decisions.filter(isDoubtful).length;
    item.text = `$(law) ${plural(decisions.length, "decision")}`;
    item.tooltip = joinFacts(
      listing.length > 0 && `Listed by ${plural(listing.length, "decision")}`,
      cited.length > 0 && `Cites ${plural(cited.length, "decision")}`,
      doubtful > 0 && `${plural(doubtful, "decision")} retired or in EXPLORE`,
    );
    item.show();
  });

  async function show() {
    const document = current.editor?.document;
    if (document?.uri.scheme !== "file" || isServed(document.uri)) {
      return void vscode.window.showInformationMessage("Open a source file to see its decisions.");
    }
    try {
      if (await waitForServer(server)) await pickDecision(await search(document));
    } catch (error) {
      void vscode.window.showErrorMessage(plainText(`Could not search for decisions. ${errorText(error)}`));
    }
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
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document === current.editor?.document) update();
    }),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SETTING) && update()),
  );
}

async function pickDecision({ folder, listing, cited, warning }: Found): Promise<void> {
  const items = [...section("Lists this file", listing), ...section("Cited in this file", cited)];
  if (items.length === 0) {
    const message = warning ?? "No decision lists this file, and the file cites none.";
    return void vscode.window.showInformationMessage(plainText(message));
  }
  const options = { title: warning, placeHolder: "Decisions for this file", matchOnDetail: true };
  const picked = await vscode.window.showQuickPick(items, options);
  if (!picked?.decision) return;
  const { path, via, line } = picked.decision;
  const selection = via === "cited" ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.window.showTextDocument(vscode.Uri.joinPath(folder, path), { selection });
}

function section(label: string, decisions: DecisionRow[]): DecisionItem[] {
  if (decisions.length === 0) return [];
  return [{ label, kind: vscode.QuickPickItemKind.Separator }, ...decisions.map(decisionItem)];
}

function isRetired({ status }: DecisionRow): boolean {
  return status === "superseded" || status === "deprecated";
}

function isDoubtful(decision: DecisionRow): boolean {
  return isRetired(decision) || decision.bucket === "EXPLORE";
}

function decisionItem(decision: DecisionRow): DecisionItem {
  const { id, title, kind, status, successor, bucket, r_eff, pattern, line } = decision;
  const isPack = kind === "evidence";
  // A pack that weakens a decision can itself be in EXPLOIT, so its bucket would mislead.
  const score = isPack ? "evidence" : `${bucket ?? "No verdict"} ${formatScore(r_eff)}`;
  const verdictText = isRetired(decision) ? joinFacts(status, successor && `see ${successor}`) : score;
  return {
    decision,
    label: plainText(`${id}  ${title}`),
    detail: plainText(joinFacts(verdictText, pattern ? `lists ${pattern}` : `cited on line ${line}`)),
    iconPath: new vscode.ThemeIcon(isDoubtful(decision) ? "warning" : bucketIcon(isPack ? null : bucket)),
  };
}
