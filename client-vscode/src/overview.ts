// The client's copy of the server's overview: one row for each artifact of each workspace.
import * as vscode from "vscode";
import { coalesce } from "./coalesce";
import { linkedFolders, throughLink } from "./documents";
import type { OverviewUpdate, SideBarRow } from "./protocol";
import type { Server } from "./server/server";

export interface Workspace {
  /** The URI of the .forgeplan folder. */
  uri: string;
  name: string;
  error: string | null;
  /** Lists the unreadable files, which the scores do not include. */
  warning: string | null;
  rows: Map<string, SideBarRow>;
  /** Grows with each update, so that a view can tell whether its answer is still current. */
  revision: number;
}

export class Overview implements vscode.Disposable {
  private readonly byUri = new Map<string, Workspace>();
  private revision = 0;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  // The first scan of a large workspace arrives in many batches.
  private readonly announce = coalesce(80, () => this.changes.fire());
  private readonly revisions = new vscode.EventEmitter<void>();
  /** Fires for any change in a workspace, where `onDidChange` fires only for a change of rows. */
  readonly onDidRevise = this.revisions.event;
  private readonly listeners: vscode.Disposable;

  constructor(server: Server) {
    this.listeners = vscode.Disposable.from(
      server.onOverviewUpdate((update) => this.apply(update)),
      server.onDidChangeWorkspace((uri) => this.revise(uri)),
      this.onDidChange(() => this.revisions.fire()),
      server.onDidChangeState(({ name }) => {
        if (name === "loading" || name === "running") return;
        this.byUri.clear();
        this.announce();
      }),
    );
  }

  /** The workspaces that contain artifacts, sorted by name. */
  get workspaces(): Workspace[] {
    const shown = [...this.byUri.values()].filter(({ rows }) => rows.size > 0);
    return shown.sort((a, b) => a.name.localeCompare(b.name) || a.uri.localeCompare(b.uri));
  }

  find(uri: vscode.Uri): { row: SideBarRow; workspace: Workspace } | undefined {
    const key = throughLink(uri).toString();
    for (const workspace of this.byUri.values()) {
      const row = workspace.rows.get(key) ?? underOtherSpelling(workspace, key);
      if (row) return { row, workspace };
    }
    return undefined;
  }

  dispose(): void {
    this.listeners.dispose();
    this.changes.dispose();
    this.revisions.dispose();
  }

  private revise(uri: string): void {
    const workspace = this.byUri.get(uri);
    if (workspace) workspace.revision = ++this.revision;
    this.revisions.fire();
  }

  private apply({ workspace: uri, name, error, warning, closed, changed, removed }: OverviewUpdate): void {
    const root = vscode.Uri.parse(uri).fsPath;
    if (closed) {
      linkedFolders.forget(root);
      this.byUri.delete(uri);
    } else {
      linkedFolders.learn(root);
      const rows = this.byUri.get(uri)?.rows ?? new Map<string, SideBarRow>();
      for (const gone of removed) rows.delete(normalize(gone));
      for (const row of changed) rows.set(normalize(row.uri), row);
      this.byUri.set(uri, { uri, name, error, warning, rows, revision: ++this.revision });
    }
    this.announce();
  }
}

/** Python and VS Code escape different characters in a URI. */
function normalize(uri: string): string {
  return vscode.Uri.parse(uri).toString();
}

/** On Windows and macOS, a tab's URI may differ from its file's name in case, or in how accents are composed. */
function underOtherSpelling({ uri, rows }: Workspace, key: string): SideBarRow | undefined {
  const folded = (text: string) => vscode.Uri.parse(text).path.normalize().toLowerCase();
  const wanted = folded(key);
  if (process.platform === "linux" || !wanted.startsWith(folded(uri))) return undefined;
  return [...rows.values()].find((row) => folded(row.uri) === wanted);
}

/** Tells the `when` clauses of the editor's menus which of the files in view they apply to. */
export function registerEditorMenus(overview: Overview): vscode.Disposable {
  function update() {
    const visible = vscode.window.visibleTextEditors.map(({ document }) => document.uri);
    const artifacts = visible.filter((uri) => overview.find(uri));
    const advanceable = artifacts.filter((uri) => overview.find(uri)?.row.can_advance);
    void vscode.commands.executeCommand("setContext", "forgeplan.artifactFiles", artifacts);
    void vscode.commands.executeCommand("setContext", "forgeplan.advanceableFiles", advanceable);
  }

  return vscode.Disposable.from(
    overview.onDidChange(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
  );
}
