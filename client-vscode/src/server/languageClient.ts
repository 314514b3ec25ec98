// The LSP client for one server process.
import type { ChildProcess } from "node:child_process";
import * as vscode from "vscode";
import {
  CloseAction,
  type CodeActionParams,
  ErrorAction,
  type ExecuteCommandParams,
  LanguageClient,
  MessageType,
  RevealOutputChannelOn,
  ShowMessageNotification,
} from "vscode-languageclient/node";
import { isFailedCheck, isServed, mayBeArtifact, SYNCED_DOCUMENTS } from "../documents";
import { plainText } from "../plainText";
import { tickAfterHover, tickAfterRequest } from "../walkthrough";
import { notePress } from "./actionMenu";
import type { BoundCommands } from "./boundCommands";
import { CONFIRM, confirm, PICK, pick, SAVE, save } from "./editRequests";
import type { PendingRequests } from "./pendingRequests";
import type { TestReports } from "./testReports";
import { followWritten, WRITTEN } from "./writtenFiles";

const TAKE_STEP = "forgeplan.takeStep";
const CLIENT_FEATURES = {
  clientCommands: true,
  picker: true,
  diagnosticsInHover: true,
  confirmDialog: true,
  saveFiles: true,
  followsDisk: true,
  placeList: true,
};

/** Logs its errors without a notification for each: `Server` reports a failure once. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export function createClient(
  child: ChildProcess,
  log: vscode.LogOutputChannel,
  commands: BoundCommands,
  requests: PendingRequests,
  testReports: TestReports,
): LanguageClient {
  const client = new QuietClient("forgeplan", "Forgeplan", async () => child, {
    documentSelector: SYNCED_DOCUMENTS,
    outputChannel: log,
    revealOutputChannelOn: RevealOutputChannelOn.Never,
    initializationOptions: () => {
      const { verdicts, codeLens, inlayHints, code } = vscode.workspace.getConfiguration("forgeplan");
      const trusted = vscode.workspace.isTrusted;
      return { verdicts, codeLens, inlayHints, code, trusted, ...CLIENT_FEATURES };
    },
    synchronize: { configurationSection: "forgeplan" },
    markdown: { isTrusted: { enabledCommands: [TAKE_STEP] }, supportHtml: false },
    middleware: {
      async sendRequest(type, params, token, next) {
        // Ordinary Markdown must never wait for this server.
        if (isAboutOtherDocument(params) && !isAboutFailedCheck(params)) return null as never;
        const send = (sent: unknown) => requests.track(next(type, sent as typeof params, token));
        const result = await (isCommand(params) ? testReports.sendWithReports(params, send) : send(params));
        tickAfterRequest(params, result);
        return result as never;
      },
      async executeCommand(command, args, next) {
        if (command === TAKE_STEP) await hideHover();
        return next(command, args);
      },
      async provideHover(document, position, token, next) {
        const line = document.lineAt(position).text;
        const hover = await next(document, position, token);
        if (hover && mayBeArtifact(document.uri)) tickAfterHover(line);
        return hover;
      },
      async provideCodeActions(document, range, context, token, next) {
        const openMenu = isServed(document.uri) ? notePress(document, range, context) : undefined;
        try {
          return commands.bindAll((await next(document, range, context, token)) ?? []);
        } finally {
          if (token.isCancellationRequested) openMenu?.();
        }
      },
      // The library would turn "no answer" into a refusal, shown beside the built-in Markdown rename's own.
      prepareRename: (document, position, token, next) =>
        isServed(document.uri) ? next(document, position, token) : undefined,
      // VS Code cancels a rename when the cursor or the tab changes, as it does to show the preview.
      provideRenameEdits: (document, position, name, _token, next) =>
        next(document, position, name, new vscode.CancellationTokenSource().token),
    },
    initializationFailedHandler: () => false,
    errorHandler: {
      error: () => ({ action: ErrorAction.Continue, handled: true }),
      closed: () => ({ action: CloseAction.DoNotRestart, handled: true, message: "The connection closed." }),
    },
  });

  client.onRequest(PICK, pick);
  client.onRequest(CONFIRM, confirm);
  client.onRequest(SAVE, save);
  client.onNotification(WRITTEN, followWritten);
  // Replaces the library's handler, which would let a title or a reason become a command link.
  client.onNotification(ShowMessageNotification.type, ({ type, message }) => {
    const text = plainText(message);
    if (type === MessageType.Error) void vscode.window.showErrorMessage(text);
    else if (type === MessageType.Warning) void vscode.window.showWarningMessage(text);
    else void vscode.window.showInformationMessage(text);
  });
  return client;
}

/** An open hover would keep showing the verdict from before the step. Older VS Code lacks the command. */
async function hideHover(): Promise<void> {
  await vscode.commands.executeCommand("editor.action.hideHover").then(undefined, () => {});
}

function isCommand(params: unknown): params is ExecuteCommandParams {
  return typeof (params as Partial<ExecuteCommandParams> | undefined)?.command === "string";
}

function isAboutFailedCheck(params: unknown): boolean {
  return (params as Partial<CodeActionParams>).context?.diagnostics?.some(isFailedCheck) ?? false;
}

function isAboutOtherDocument(params: unknown): boolean {
  const uri = (params as { textDocument?: { uri: string } } | undefined)?.textDocument?.uri;
  return uri !== undefined && !isServed(vscode.Uri.parse(uri));
}
