// Builds the report in the extension's storage, and shows it in a tab.
// A browser could not open its files when the window is connected to another machine.
import { createHash, randomUUID } from "node:crypto";
import * as fs from "node:fs/promises";
import * as vscode from "vscode";
import type { Server } from "../server/server";

const PAGE_NAME = /^[^/\\]+\.html$/;
const SITE_POLICY = /<meta http-equiv="Content-Security-Policy"[^>]*>/;

/** A webview cannot navigate, so a click on a link to another page asks the extension to show that page. */
const FOLLOW_LINKS = `
  const host = acquireVsCodeApi();
  document.addEventListener("click", (event) => {
    const page = event.target.closest("a")?.getAttribute("href")?.match(/^[^:#]+\\.html/)?.[0];
    if (!page) return;
    event.preventDefault();
    event.stopPropagation();
    host.postMessage(decodeURIComponent(page));
  }, true);`;

export class ReportSite {
  /** By the path of the site's folder. */
  private readonly panels = new Map<string, vscode.WebviewPanel>();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {}

  async open(workspace: vscode.Uri): Promise<void> {
    const site = this.folderFor(workspace);
    await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: "Building the report…" },
      () => this.server.call("report", { uri: workspace.toString(), out: site.fsPath }),
    );
    const panel = this.panels.get(site.path) ?? this.createPanel(site);
    await showPage(panel.webview, site, "index.html");
    panel.reveal();
  }

  private folderFor(workspace: vscode.Uri): vscode.Uri {
    const storage = this.context.storageUri ?? this.context.globalStorageUri;
    const name = createHash("sha256").update(workspace.path).digest("hex").slice(0, 16);
    return vscode.Uri.joinPath(vscode.Uri.file(storage.fsPath), "reports", name);
  }

  private createPanel(site: vscode.Uri): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "forgeplan.site",
      "Forgeplan Report",
      vscode.ViewColumn.Active,
      {
        enableScripts: true,
        enableFindWidget: true,
        retainContextWhenHidden: true,
        localResourceRoots: [site],
      },
    );
    panel.webview.onDidReceiveMessage((page: unknown) => {
      if (typeof page === "string" && PAGE_NAME.test(page)) void showPage(panel.webview, site, page);
    });
    panel.onDidDispose(() => this.panels.delete(site.path));
    this.panels.set(site.path, panel);
    return panel;
  }
}

async function showPage(webview: vscode.Webview, site: vscode.Uri, page: string): Promise<void> {
  const html = await fs.readFile(vscode.Uri.joinPath(site, page).fsPath, "utf8");
  const nonce = randomUUID();
  const files = webview.cspSource;
  const policy = `default-src 'none'; img-src ${files} data:; style-src ${files} 'unsafe-inline'; script-src ${files} 'nonce-${nonce}'`;
  const head = [
    `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    `<base href="${webview.asWebviewUri(site)}/">`,
    `<script nonce="${nonce}">document.getElementById("_defaultStyles")?.remove();${FOLLOW_LINKS}</script>`,
  ];
  webview.html = html.replace(SITE_POLICY, () => head.join("\n"));
}
