// Builds the report in the extension's storage, and shows it in a tab.
// A browser could not open its files when the window is connected to another machine.
import { createHash, randomUUID } from "node:crypto";
import * as fs from "node:fs/promises";
import * as vscode from "vscode";
import type { Server } from "../server/server";

const PAGE_NAME = /^[^/\\]+\.html$/;
const SITE_POLICY = /<meta http-equiv="Content-Security-Policy"[^>]*>/;

const VIEW_TYPE = "forgeplan.site";

/** What a tab keeps through a reload of the window. The page also keeps its search filters there. */
interface Place {
  readonly workspace: string;
  readonly page: string;
  readonly fragment?: string;
}

/** A webview cannot navigate, so a click on a link to another page asks the extension to show that page. */
const NAVIGATION = `
  const host = acquireVsCodeApi();
  host.setState({ ...host.getState(), workspace: place.workspace, page: place.page });
  document.addEventListener("click", (event) => {
    const [, page, fragment = ""] = event.target.closest("a")?.getAttribute("href")?.match(/^([^:#]+\\.html)(?:#(.*))?$/) ?? [];
    if (!page) return;
    event.preventDefault();
    event.stopPropagation();
    scrollTo(0, 0); // VS Code gives the next page this page's position
    host.postMessage({ page: decodeURIComponent(page), fragment: decodeURIComponent(fragment) });
  }, true);
  document.addEventListener("DOMContentLoaded", () => {
    const form = document.querySelector(".filters");
    if (form) {
      for (const [name, value] of host.getState().filters ?? []) form.elements[name].value = value;
      form.addEventListener("input", () => host.setState({ ...host.getState(), filters: [...new FormData(form)] }));
      form.dispatchEvent(new Event("input"));
    }
    const isSearching = form && [...new FormData(form).values()].some(Boolean);
    document.getElementById(isSearching ? "decisions" : place.fragment)?.scrollIntoView();
  });`;

export class ReportSite {
  /** By the path of the site's folder. */
  private readonly panels = new Map<string, vscode.WebviewPanel>();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    context.subscriptions.push(
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel, place?: Place) => this.restore(panel, place),
      }),
    );
  }

  async open(workspace: vscode.Uri): Promise<void> {
    const site = this.folderFor(workspace);
    await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: "Building the report…" },
      () => this.server.call("report", { uri: workspace.toString(), out: site.fsPath }),
    );
    let panel = this.panels.get(site.path);
    if (!panel) {
      panel = vscode.window.createWebviewPanel(VIEW_TYPE, "Forgeplan Report", vscode.ViewColumn.Active, {
        enableFindWidget: true,
        retainContextWhenHidden: true,
      });
      this.adopt(panel, workspace);
    }
    await showPage(panel.webview, site, { workspace: workspace.toString(), page: "index.html" });
    panel.reveal();
  }

  private async restore(panel: vscode.WebviewPanel, place?: Place): Promise<void> {
    if (!place) return void panel.dispose();
    const workspace = vscode.Uri.parse(place.workspace);
    this.adopt(panel, workspace);
    // The report's files are gone if the extension's storage was cleared.
    await showPage(panel.webview, this.folderFor(workspace), place).catch(() => panel.dispose());
  }

  private folderFor(workspace: vscode.Uri): vscode.Uri {
    // Not the workspace's storage: after a reload, VS Code can give a new folder while the old one is locked.
    const storage = this.context.globalStorageUri;
    const name = createHash("sha256").update(workspace.path).digest("hex").slice(0, 16);
    return vscode.Uri.joinPath(vscode.Uri.file(storage.fsPath), "reports", name);
  }

  private adopt(panel: vscode.WebviewPanel, workspace: vscode.Uri): void {
    const site = this.folderFor(workspace);
    panel.webview.options = { enableScripts: true, localResourceRoots: [site] };
    panel.webview.onDidReceiveMessage(({ page, fragment }: Place) => {
      if (!PAGE_NAME.test(page)) return;
      void showPage(panel.webview, site, { workspace: workspace.toString(), page, fragment });
    });
    panel.onDidDispose(() => this.panels.delete(site.path));
    this.panels.set(site.path, panel);
  }
}

async function showPage(webview: vscode.Webview, site: vscode.Uri, place: Place): Promise<void> {
  const html = await fs.readFile(vscode.Uri.joinPath(site, place.page).fsPath, "utf8");
  const nonce = randomUUID();
  const files = webview.cspSource;
  const policy = `default-src 'none'; img-src ${files} data:; style-src ${files} 'unsafe-inline'; script-src ${files} 'nonce-${nonce}'`;
  const placeAsScript = JSON.stringify(place).replaceAll("<", "\\u003c");
  const head = [
    `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    `<base href="${webview.asWebviewUri(site)}/">`,
    `<script nonce="${nonce}">document.getElementById("_defaultStyles")?.remove();const place = ${placeAsScript};${NAVIGATION}</script>`,
  ];
  webview.html = html.replace(SITE_POLICY, () => head.join("\n"));
}
