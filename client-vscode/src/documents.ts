// Identifies the files that belong to a Forgeplan workspace.
import * as vscode from "vscode";
import { LinkedFolders } from "./linkedFolders";

const ARTIFACTS = { scheme: "file", pattern: "**/.forgeplan/**/*.md" };
export const SERVED_DOCUMENTS = [ARTIFACTS, { scheme: "file", pattern: "**/.forgeplan/config.yaml" }];

/** The documents sent to the server. With symlinks, a workspace file can have any path. */
export const SYNCED_DOCUMENTS = [
  { scheme: "file", pattern: "**/*.md" },
  { scheme: "file", pattern: "**/config.yaml" },
];

/** Kept up to date by the overview. */
export const linkedFolders = new LinkedFolders();

/** Returns the URI that the server uses for a file. */
export function throughLink(uri: vscode.Uri): vscode.Uri {
  return uri.scheme === "file" ? vscode.Uri.file(linkedFolders.throughLink(uri.fsPath)) : uri;
}

export function isServed(uri: vscode.Uri): boolean {
  return uri.scheme === "file" && /\/\.forgeplan\/(.+\.md|config\.yaml)$/.test(throughLink(uri).path);
}

export function mayBeArtifact(uri: vscode.Uri): boolean {
  return uri.path.endsWith(".md") && isServed(uri);
}

/** Whether a diagnostic, in VS Code's form or the protocol's, reports a check of an evidence pack. */
export function isFailedCheck({ source, code }: { source?: string; code?: unknown }): boolean {
  return source === "forgeplan" && code === "check-failed";
}

/** The nearest .forgeplan folder at or above `uri`. */
export function forgeplanFolder(uri: vscode.Uri): vscode.Uri | undefined {
  const linked = throughLink(uri);
  const path = linked.path.match(/^.*\/\.forgeplan(?=\/|$)/)?.[0];
  return path ? linked.with({ path }) : undefined;
}

/** Whether a folder of this window contains a .forgeplan folder, or lies inside one. */
export async function windowHasWorkspace(): Promise<boolean> {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    if (forgeplanFolder(uri) || (await exists(vscode.Uri.joinPath(uri, ".forgeplan")))) return true;
  }
  const nested = await vscode.workspace.findFiles(ARTIFACTS.pattern, "**/node_modules/**", 1);
  return nested.length > 0;
}

export function exists(uri: vscode.Uri): Thenable<boolean> {
  return vscode.workspace.fs.stat(uri).then(
    () => true,
    () => false,
  );
}
