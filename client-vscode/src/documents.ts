// Which files are Forgeplan's.
import * as vscode from "vscode";

export const ARTIFACTS = { scheme: "file", pattern: "**/.forgeplan/**/*.md" };
export const SERVED_DOCUMENTS = [ARTIFACTS, { scheme: "file", pattern: "**/.forgeplan/config.yaml" }];

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SERVED_DOCUMENTS, document) > 0;
}

export function mayBeArtifact(document: vscode.TextDocument): boolean {
  return vscode.languages.match(ARTIFACTS, document) > 0;
}

/** The nearest .forgeplan folder at or above `uri`. */
export function forgeplanFolder(uri: vscode.Uri): vscode.Uri | undefined {
  const path = uri.path.match(/^.*\/\.forgeplan(?=\/|$)/)?.[0];
  return path ? uri.with({ path }) : undefined;
}

/** Whether a folder of this window holds a .forgeplan folder, or lies inside one. */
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
