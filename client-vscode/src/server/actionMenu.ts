// VS Code silently drops a press of Ctrl+. that is still waiting for its answer when a provider registers,
// or 750 ms after the cursor or the diagnostics change. While a window starts, both are likely.
// A press that it drops after we have answered cannot be repeated: no extension is told of that.
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";

// Each automatic request cancels a waiting press 500 ms later, even one that we have answered.
const QUIET_MS = 600;

let latestPress: object | undefined;
let quietAt = 0;

/**
 * If this request is a press of Ctrl+., returns a function that opens its menu.
 * That does nothing once the user has moved on, or has pressed the key again.
 */
export function notePress(
  document: vscode.TextDocument,
  range: vscode.Range,
  context: vscode.CodeActionContext,
): (() => void) | undefined {
  const { version } = document;
  const isAtCursor = () => {
    const editor = vscode.window.activeTextEditor;
    return editor?.document === document && document.version === version && editor.selection.isEqual(range);
  };
  if (context.triggerKind === vscode.CodeActionTriggerKind.Automatic) quietAt = Date.now() + QUIET_MS;
  // The hover, the Problems view and a save each ask for one kind of action.
  if (context.triggerKind !== vscode.CodeActionTriggerKind.Invoke || context.only) return undefined;
  const press = {};
  latestPress = press;
  return async () => {
    do await sleep(QUIET_MS / 2);
    while (Date.now() < quietAt);
    if (latestPress === press && isAtCursor()) void vscode.commands.executeCommand("editor.action.quickFix");
  };
}
