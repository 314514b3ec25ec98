// The two panels: the trust map, which follows the editor, and the report that was last asked for.
import * as vscode from "vscode";
import type { CurrentFile } from "../currentFile";
import { mayBeArtifact } from "../documents";
import type { Overview } from "../overview";
import type { Server } from "../server/server";
import { LivePanel } from "./livePanel";
import { trustMapSource } from "./sources";

export interface Panels {
  trustMap: LivePanel;
  report: LivePanel;
}

export function registerPanels(
  context: vscode.ExtensionContext,
  server: Server,
  overview: Overview,
  current: CurrentFile,
): Panels {
  const trustMap = new LivePanel("forgeplan.trustMap", "Trust Map", context.extensionUri, current);
  const report = new LivePanel("forgeplan.report", "Forgeplan", context.extensionUri, current);

  function followEditor() {
    // Any other file leaves the last map in place, to be read beside the code.
    const document = current.editor?.document;
    if (document && mayBeArtifact(document)) trustMap.follow(trustMapSource(server, document.uri));
  }

  function refresh() {
    trustMap.refresh();
    report.refresh();
  }

  trustMap.follow(trustMapSource(server));
  followEditor();
  context.subscriptions.push(
    trustMap,
    report,
    current.onDidChange(followEditor),
    overview.onDidRevise(refresh),
    vscode.window.registerWebviewPanelSerializer("forgeplan.trustMap", {
      deserializeWebviewPanel: async (panel) => trustMap.adopt(panel),
    }),
  );
  return { trustMap, report };
}
