import type * as vscode from "vscode";

const VERDICT = /\b(EXPLORE|INVESTIGATE|EXPLOIT): /;

/**
 * Removes a verdict's related places. VS Code lists them above the hover, where they would push the rules
 * out of sight. The hover links to the same places.
 */
export function shortenVerdicts(diagnostics: vscode.Diagnostic[]): vscode.Diagnostic[] {
  for (const { message, relatedInformation } of diagnostics) {
    if (VERDICT.test(message)) relatedInformation?.splice(0);
  }
  return diagnostics;
}
