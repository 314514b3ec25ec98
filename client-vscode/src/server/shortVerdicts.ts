import type * as vscode from "vscode";

const VERDICT = /\b(EXPLORE|INVESTIGATE|EXPLOIT): /;

/**
 * Keeps only the first of a verdict's related places, which is its cause. VS Code lists them all above the
 * hover, where a long chain would push the rules out of sight. The hover has the whole chain further down.
 */
export function shortenVerdicts(diagnostics: vscode.Diagnostic[]): vscode.Diagnostic[] {
  for (const { message, relatedInformation } of diagnostics) {
    if (VERDICT.test(message)) relatedInformation?.splice(1);
  }
  return diagnostics;
}
