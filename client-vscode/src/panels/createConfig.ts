import { writeFile } from "node:fs/promises";
import * as vscode from "vscode";

const STARTER = `# Rules, thresholds and phases. Omitted settings use their defaults.
fpf:
  preset: standard
`;

/** Creates a config.yaml that changes no verdict. One that has appeared meanwhile is left as it is. */
export async function createConfig(folder: vscode.Uri): Promise<vscode.Uri> {
  const file = vscode.Uri.joinPath(folder, "config.yaml");
  try {
    await writeFile(file.fsPath, STARTER, { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  return file;
}
