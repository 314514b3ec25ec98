// By default, VS Code completes a step when its button is clicked, even if the command fails or is cancelled.
// Here each step waits for a context key instead, which is set when the action succeeds.
import * as vscode from "vscode";

type Step = "open" | "verdict" | "trust" | "advance";

const done = new Set<Step>();

export function tickWalkthrough(step: Step): void {
  if (done.has(step)) return;
  done.add(step);
  void signal(step);
}

export function registerWalkthrough(): vscode.Disposable {
  // VS Code listens only once it has shown a walkthrough, whose tab is one of those with no `input`.
  return vscode.window.tabGroups.onDidChangeTabs(({ opened, changed }) => {
    if ([...opened, ...changed].some(({ input }) => !input)) done.forEach(signal);
  });
}

/** On and off again: a key that is already true when VS Code starts to listen never ticks its step. */
async function signal(step: Step): Promise<void> {
  for (const value of [true, false]) {
    await vscode.commands.executeCommand("setContext", `forgeplan.walkthrough.${step}`, value);
  }
}
