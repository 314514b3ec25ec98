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
const VIA_LABELS = {
  "affected-files": "Lists this file",
  check: "Checks this file",
  cited: "Cited in this file",
};
/** As many words as fit in a row of a quick pick, or a part of one long word. */
const ONE_ROW = /\S.{0,67}(?=\s|$)|\S{68}/gu;

type DecisionItem = vscode.QuickPickItem & { decision?: DecisionRow };

interface Found {
  folder: vscode.Uri;
  /** The most specific first. */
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

  /** Throws if the search fails. Unsaved text is sent along, because the server does not have it. */
  async function search(document: vscode.TextDocument, { quotes }: { quotes: boolean }): Promise<Found> {
    const { uri } = document;
    const text = document.isDirty ? document.getText() : undefined;
    const result = await server.call("decisions", {
      uri: uri.toString(),
      paths: [uri.fsPath],
      text,
      quotes,
    });
    const decisions = result.files[0]?.decisions ?? [];
    return {
      folder: vscode.Uri.parse(result.workspace),
      decisions,
      warning: result.warnings?.join(" "),
    };
  }

  const update = coalesce(150, async () => {
    const document = current.editor?.document;
    if (!document || !isWatchedSource(server, document.uri)) return item.hide();
    const found = await search(document, { quotes: false }).catch(() => undefined);
    const decisions = found?.decisions ?? [];
    if (decisions.length === 0 || document !== current.editor?.document) return item.hide();
    const doubtful = decisions.filter(isDoubtful).length;
    item.text = `$(law) ${plural(decisions.length, "decision")}`;
    const describe = (words: string, via: DecisionRow["via"]) => {
      const count = decisions.filter((decision) => decision.via === via).length;
      return count > 0 && `${words} ${plural(count, "decision")}`;
    };
    item.tooltip = joinFacts(
      describe("Listed by", "affected-files"),
      describe("Checked for", "check"),
      describe("Cites", "cited"),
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
      if (await waitForServer(server)) await pickDecision(await search(document, { quotes: true }));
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

async function pickDecision({ folder, decisions, warning }: Found): Promise<void> {
  const items = decisions.flatMap((decision) => [
    separator(decision),
    decisionItem(decision),
    ...quoteItems(decision),
  ]);
  if (items.length === 0) {
    const message = warning ?? "No decision lists or checks this file, and the file cites none.";
    return void vscode.window.showInformationMessage(plainText(message));
  }
  const options = {
    title: warning,
    placeHolder: "Decisions for this file",
    matchOnDetail: true,
  };
  const picked = await vscode.window.showQuickPick(items, options);
  if (!picked?.decision) return;
  const { path, via, line } = picked.decision;
  const selection = via === "affected-files" ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
  await vscode.window.showTextDocument(vscode.Uri.joinPath(folder, path), {
    selection,
  });
}

function separator({ via }: DecisionRow): DecisionItem {
  return { label: VIA_LABELS[via], kind: vscode.QuickPickItemKind.Separator };
}

/** A row of a quick pick cannot wrap, so a long text takes several. */
function quoteItems(decision: DecisionRow): DecisionItem[] {
  if (isRetired(decision)) return [];
  const rows = (icon: string, text: string) =>
    wrap(text).map((line, index) => ({
      decision,
      label: `$(blank) $(${index === 0 ? icon : "blank"}) ${plainText(line)}`,
    }));
  const { statement, invariants = [], invariant_notes = [] } = decision;
  return [
    ...rows("quote", statement ?? ""),
    ...invariants.flatMap((invariant) => rows("lock", invariant)),
    ...invariant_notes.flatMap((note) => rows("info", note)),
  ];
}

function wrap(text: string): string[] {
  return (text.match(ONE_ROW) ?? []).map((line) => line.trim());
}

function isRetired({ status }: DecisionRow): boolean {
  return status === "superseded" || status === "deprecated";
}

function isDoubtful(decision: DecisionRow): boolean {
  return isRetired(decision) || decision.bucket === "EXPLORE";
}

function decisionItem(decision: DecisionRow): DecisionItem {
  const { id, title, kind, status, successor, bucket, r_eff, pattern, line, pack } = decision;
  const isPack = kind === "evidence";
  // A pack that weakens a decision can itself be in EXPLOIT, so its bucket would mislead.
  const score = isPack ? "evidence" : `${bucket ?? "No verdict"} ${formatScore(r_eff)}`;
  const verdictText = isRetired(decision) ? joinFacts(status, successor && `see ${successor}`) : score;
  const how = pack ? `${pack} checks ${pattern}` : `lists ${pattern}`;
  return {
    decision,
    label: plainText(`${id}  ${title}`),
    detail: plainText(joinFacts(verdictText, pattern ? how : `cited on line ${line}`)),
    iconPath: new vscode.ThemeIcon(isDoubtful(decision) ? "warning" : bucketIcon(isPack ? null : bucket)),
  };
}
