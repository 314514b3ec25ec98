// Finds folders of plain ADRs by their names. The server decides which files in them are records.
import * as vscode from "vscode";

const NAMES = ["adr", "adrs", "ADR", "ADRs", "decisions", "decision-records", "architecture-decisions"];
const NUMBERED_RECORDS = `**/{${NAMES.join(",")}}/**/*[0-9]*.md`;
const NOT_SEARCHED = "**/{.forgeplan,node_modules,vendor,fixtures,testdata}/**";
const MOST_FILES = 2000;

export async function findAdrFolders(): Promise<vscode.Uri[]> {
  const files = await vscode.workspace.findFiles(NUMBERED_RECORDS, NOT_SEARCHED, MOST_FILES);
  const folders = new Map(files.map(adrFolderOf).map((folder) => [folder.path, folder]));
  return [...folders.values()].sort((one, other) => one.path.length - other.path.length);
}

function adrFolderOf(file: vscode.Uri): vscode.Uri {
  const parts = file.path.split("/");
  const depth = Math.max(...NAMES.map((name) => parts.lastIndexOf(name)));
  return file.with({ path: parts.slice(0, depth + 1).join("/") });
}
