// The extension's own commands. They live under forgeplan.ui, because the client registers the server's.
import * as vscode from "vscode";
import type { CurrentFile } from "../currentFile";
import { throughLink } from "../documents";
import type { Overview } from "../overview";
import type { Panels } from "../panels/register";
import { ReportSite } from "../panels/reportSite";
import { checkSource, historySource, rulesSource, trustMapSource } from "../panels/sources";
import { errorText, plainText } from "../plainText";
import type { Server } from "../server/server";
import type { TreeNode } from "../views/treeItems";
import { openWalkthrough } from "../walkthrough";
import { advancePhase } from "./advancePhase";
import { link, rename, unlink } from "./authoring";
import { addEvidenceFromTests, verifyEvidence } from "./evidence";
import { importAdrs } from "./importAdrs";
import { activate, deprecate, renew, review, supersede } from "./lifecycle";
import { newArtifact } from "./newArtifact";
import { offerExample, openExample, openExampleSource } from "./openExample";
import {
  type ArtifactArgument,
  chooseArtifact,
  chooseWorkspace,
  NO_ARTIFACTS,
  pickArtifact,
} from "./pickers";
import { waitForServer } from "./questions";
import { type Subject, subjectAt } from "./subject";

export function registerCommands(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  server: Server,
  overview: Overview,
  current: CurrentFile,
  { trustMap, report }: Panels,
): void {
  const site = new ReportSite(context, server);
  const onArtifact = (action: (uri: vscode.Uri) => unknown) => async (argument: ArtifactArgument) => {
    if (!(await waitForServer(server))) return;
    const uri = await chooseArtifact(argument, current, overview);
    if (uri) await action(uri);
  };
  const onSubject = (action: (subject: Subject) => unknown) =>
    onArtifact((uri) => action(subjectAt(server, overview, uri)));

  const commands: Record<string, (...args: never[]) => unknown> = {
    advancePhase: onArtifact((uri) => advancePhase(server, uri)),
    addEvidence: onArtifact((uri) => server.execute("addEvidence", { uri: uri.toString() })),
    addEvidenceFromTests: onSubject(addEvidenceFromTests),
    verifyEvidence: onSubject(verifyEvidence),
    newArtifact: () => newArtifact(server, overview, current),
    importAdrs: (offered?: boolean) => importAdrs(server, offered),
    link: onSubject(link),
    unlink: onSubject(unlink),
    rename: onSubject(rename),
    review: onSubject(review),
    activate: onSubject(activate),
    supersede: onSubject(supersede),
    deprecate: onSubject(deprecate),
    renew: onSubject(renew),
    takeStep: (row: TreeNode) => takeStep(server, current, row),
    checkArtifact: onArtifact((uri) => report.show(checkSource(server, throughLink(uri)))),
    showPhaseHistory: onArtifact((uri) => report.show(historySource(server, throughLink(uri)))),
    showTrustMap: onArtifact(async (uri) => {
      // The map follows the editor, so the two must start on the same file.
      await vscode.window.showTextDocument(uri, { viewColumn: current.editor?.viewColumn });
      trustMap.show(trustMapSource(server, throughLink(uri)));
    }),
    async showRules() {
      if (!(await waitForServer(server))) return;
      const folder = await chooseWorkspace(current, overview);
      if (folder) report.show(rulesSource(server, folder));
    },
    async openReport() {
      if (!(await waitForServer(server))) return;
      const folder = await chooseWorkspace(current, overview);
      if (folder) await site.open(folder);
    },
    async undo() {
      if (!(await waitForServer(server))) return;
      const folder = await chooseWorkspace(current, overview);
      if (folder) await vscode.commands.executeCommand("forgeplan.undo", { uri: folder.toString() });
    },
    async goToArtifact() {
      if (!(await waitForServer(server))) return;
      const uri = await pickArtifact(overview);
      if (uri) await vscode.window.showTextDocument(uri, { viewColumn: current.editor?.viewColumn });
    },
    async showNextSteps() {
      if (!(await waitForServer(server))) return;
      const hasArtifacts = overview.workspaces.some(({ rows }) => rows.size > 0);
      if (hasArtifacts) await vscode.commands.executeCommand("forgeplan.nextSteps.focus");
      else await offerExample(NO_ARTIFACTS);
    },
    showReferences,
    openExampleSource: () => openExampleSource(current.editor?.viewColumn),
    openExample: () => openExample(context),
    openWalkthrough: () => openWalkthrough(),
    restartServer: () => server.restart(),
    showLog: () => log.show(),
  };

  for (const [name, action] of Object.entries(commands)) {
    const guarded = async (...args: never[]) => {
      try {
        await action(...args);
      } catch (error) {
        void vscode.window.showErrorMessage(plainText(errorText(error)));
      }
    };
    context.subscriptions.push(vscode.commands.registerCommand(`forgeplan.ui.${name}`, guarded));
  }
}

/** For lenses: the server sends plain JSON, and the editor's own commands want its classes. */
async function showReferences(target: string, at: { line: number; character: number }): Promise<void> {
  const uri = vscode.Uri.parse(target);
  const position = new vscode.Position(at.line, at.character);
  const locations = await vscode.commands.executeCommand("vscode.executeReferenceProvider", uri, position);
  await vscode.commands.executeCommand("editor.action.showReferences", uri, position, locations);
}

/** Opens the step's file first: the server may ask a question that the user needs its text to answer. */
async function takeStep(server: Server, current: CurrentFile, { next }: TreeNode): Promise<void> {
  if (!next) return;
  const file = vscode.Uri.joinPath(vscode.Uri.parse(next.workspace), next.step.path);
  await vscode.window.showTextDocument(file, { viewColumn: current.editor?.viewColumn });
  await server.takeStep(next.workspace, next.step);
}
