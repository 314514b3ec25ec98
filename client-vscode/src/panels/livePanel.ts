// A webview beside the editor that asks the server for its page again whenever something changes.
import { writeFile } from "node:fs/promises";
import * as vscode from "vscode";
import { coalesce } from "../coalesce";
import type { CurrentFile } from "../currentFile";
import { forgeplanFolder } from "../documents";
import { errorText, plainText } from "../plainText";
import type { Page, PageAddress, PageRequest, PageUpdate } from "./pages";

export interface PageSource {
  kind: PageAddress["kind"];
  /** The artifact or the .forgeplan folder that the page is about. */
  subject?: vscode.Uri;
  /** `reload` is for a part of the page that arrives later. It does not set `hasChanged`. */
  load(reload: () => void, hasChanged: boolean): Promise<{ title: string; page: Page }>;
}

export class LivePanel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private source?: PageSource;
  private hasChanged = false;

  constructor(
    private readonly viewType: string,
    private readonly name: string,
    private readonly extensionUri: vscode.Uri,
    private readonly current: CurrentFile,
  ) {}

  show(source: PageSource): void {
    this.follow(source);
    if (this.panel) {
      this.panel.reveal(undefined, true);
    } else {
      const where = { viewColumn: besideColumn(this.current), preserveFocus: true };
      this.adopt(
        vscode.window.createWebviewPanel(this.viewType, this.name, where, { enableFindWidget: true }),
      );
    }
  }

  /** Changes the page without bringing the panel forward. */
  follow(source: PageSource): void {
    this.source = source;
    this.refresh();
  }

  /** Takes over a new panel, or one that VS Code restored after a reload. */
  adopt(panel: vscode.WebviewPanel): void {
    this.panel?.dispose();
    this.panel = panel;
    const dist = vscode.Uri.joinPath(this.extensionUri, "dist");
    panel.iconPath = vscode.Uri.joinPath(this.extensionUri, "media", "icon.png");
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    panel.webview.html = shell(panel.webview, dist);
    panel.webview.onDidReceiveMessage((request: PageRequest) =>
      this.answer(request).catch((error) => vscode.window.showErrorMessage(plainText(errorText(error)))),
    );
    panel.onDidChangeViewState(this.refresh);
    panel.onDidDispose(() => {
      if (this.panel === panel) this.panel = undefined;
    });
  }

  readonly refresh = (): void => {
    this.hasChanged = true;
    this.reload();
  };

  private readonly reload: () => void = coalesce(100, async () => {
    const { panel, source, hasChanged } = this;
    if (!panel?.visible || !source) return;
    this.hasChanged = false;
    const { title, page } = await source.load(this.reload, hasChanged).catch((error) => ({
      title: this.name,
      page: { kind: "notice", heading: "Nothing to show", text: errorText(error) } satisfies Page,
    }));
    if (panel !== this.panel || source !== this.source) return;
    panel.title = plainText(title);
    const address = { kind: source.kind, subject: source.subject?.toString() };
    await panel.webview.postMessage({ page, address } satisfies PageUpdate);
  });

  dispose(): void {
    this.panel?.dispose();
  }

  private async answer(request: PageRequest): Promise<unknown> {
    const folder = this.source?.subject && forgeplanFolder(this.source.subject);
    switch (request.kind) {
      case "ready":
        return this.refresh();
      case "open":
        return this.open(vscode.Uri.parse(request.uri), request.line);
      case "openPath":
        return folder && this.open(vscode.Uri.joinPath(folder, request.path));
      case "createConfig":
        return folder && this.open(await createConfig(folder));
      case "advancePhase":
        return vscode.commands.executeCommand("forgeplan.ui.advancePhase", request.uri);
      case "takeStep": {
        if (!folder) return;
        // Whatever the step opens goes to the active column, which must not be this panel's.
        await this.open(vscode.Uri.joinPath(folder, request.step.path));
        const next = { step: request.step, workspace: folder.toString() };
        return vscode.commands.executeCommand("forgeplan.ui.takeStep", { next });
      }
      case "addEvidence":
        // The new file opens in the active column, which must not be this panel's.
        await this.open(vscode.Uri.parse(request.uri));
        return vscode.commands.executeCommand("forgeplan.ui.addEvidence", request.uri);
    }
  }

  private async open(uri: vscode.Uri, line?: number): Promise<void> {
    const other =
      this.panel?.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
    const viewColumn = this.current.editor?.viewColumn ?? other;
    const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
    await vscode.window.showTextDocument(uri, { viewColumn, selection });
  }
}

/** Beside the text, even while another panel has the focus. */
function besideColumn(current: CurrentFile): vscode.ViewColumn {
  const column = current.editor?.viewColumn;
  return column ? column + 1 : vscode.ViewColumn.Beside;
}

/** The HTML contains no user text. User text arrives by message, and is rendered as text nodes. */
function shell(webview: vscode.Webview, dist: vscode.Uri): string {
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name));
  const own = webview.cspSource;
  const policy = `default-src 'none'; script-src ${own}; style-src ${own}; font-src ${own}; base-uri 'none'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="stylesheet" href="${asset("styles.css")}">
  </head>
  <body><main></main><script src="${asset("webview.js")}"></script></body>
</html>`;
}

const STARTER = `# Rules, thresholds and phases. Omitted settings use their defaults.
fpf:
  preset: standard
`;

/** Creates a config.yaml that changes no verdict. One that has appeared meanwhile is left as it is. */
async function createConfig(folder: vscode.Uri): Promise<vscode.Uri> {
  const file = vscode.Uri.joinPath(folder, "config.yaml");
  try {
    await writeFile(file.fsPath, STARTER, { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  return file;
}
