// By default, VS Code completes a step when its button is clicked, even if the command fails or is cancelled.
// Here each step waits for a context key instead, which is set when the action succeeds.
import * as vscode from "vscode";
import { isFailure } from "./protocol";

type Step = "open" | "verdict" | "trust" | "advance" | "check";

const WALKTHROUGH = "forgeplan-lsp.forgeplan-lsp#gettingStarted";
const STEP_COMMANDS = ["forgeplan.takeStep", "forgeplan.addEvidence", "forgeplan.phaseAdvance"];
const ID_OR_TITLE_LINE = /^(id:|# )/;

const done = new Set<Step>();

/** Opens the walkthrough, beside the text editor if there is one. */
export async function openWalkthrough(step?: Step): Promise<void> {
  await loadWalkthroughs(); // or VS Code would show its Welcome page
  const toSide = Boolean(vscode.window.activeTextEditor);
  const page = step ? { category: WALKTHROUGH, step } : WALKTHROUGH;
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", page, toSide);
}

/** Call this for a hover in an artifact. Only the hover of its id shows its verdict. */
export function tickAfterHover(line: string): void {
  if (ID_OR_TITLE_LINE.test(line)) tickWalkthrough("verdict");
}

/** Call this for any answer of the server. A cancelled step has no result, and not every result has `written`. */
export function tickAfterRequest(params: unknown, result: unknown): void {
  const { command = "" } = (params ?? {}) as { command?: string };
  const { written } = (result ?? {}) as { written?: boolean };
  const wasTaken = Boolean(result) && !isFailure(result) && written !== false;
  if (wasTaken && STEP_COMMANDS.includes(command)) tickWalkthrough("advance");
}

export function tickWalkthrough(step: Step): void {
  if (done.has(step)) return;
  done.add(step);
  void signal(step);
}

export function registerWalkthrough(): vscode.Disposable {
  // VS Code may have started to listen late. A walkthrough's tab is one of those with no `input`.
  return vscode.window.tabGroups.onDidChangeTabs(({ opened, changed }) => {
    if ([...opened, ...changed].some(({ input }) => !input)) done.forEach(signal);
  });
}

/** On and off again: a key that is already true when VS Code starts to listen never ticks its step. */
async function signal(step: Step): Promise<void> {
  await loadWalkthroughs();
  for (const value of [true, false]) {
    await vscode.commands.executeCommand("setContext", `forgeplan.walkthrough.${step}`, value);
  }
}

/** VS Code loads walkthroughs at their first use. This use changes nothing, and fails: there is no such step. */
async function loadWalkthroughs(): Promise<void> {
  await vscode.commands.executeCommand("welcome.markStepIncomplete", WALKTHROUGH).then(undefined, () => {});
}
