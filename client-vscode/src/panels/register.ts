// The two panels: the trust map, which follows the editor, and the report that was last asked for.
import * as vscode from "vscode";
import type { CurrentFile } from "../currentFile";
import { mayBeArtifact, throughLink } from "../documents";
import type { Overview } from "../overview";
import type { Server } from "../server/server";
import { LivePanel } from "./livePanel";
import type { PageAddress } from "./pages";
import { sourceAt, trustMapSource } from "./sources";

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
    const uri = current.editor?.document.uri;
    if (uri && mayBeArtifact(uri)) trustMap.follow(trustMapSource(server, throughLink(uri)));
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
    // A file behind a symlink is recognized as an artifact only after its workspace is known.
    server.onDidChangeState(({ name }) => name === "running" && followEditor()),
    overview.onDidRevise(refresh),
    vscode.window.registerWebviewPanelSerializer("forgeplan.trustMap", {
      async deserializeWebviewPanel(panel, address?: PageAddress) {
        trustMap.follow(sourceAt(server, address) ?? trustMapSource(server));
        followEditor();
        trustMap.adopt(panel);
      },
    }),
    vscode.window.registerWebviewPanelSerializer("forgeplan.report", {
      async deserializeWebviewPanel(panel, address?: PageAddress) {
        const source = sourceAt(server, address);
        if (!source) return panel.dispose();
        report.follow(source);
        report.adopt(panel);
      },
    }),
  );
  return { trustMap, report };
}
