// VS Code forgets a code action's arguments whenever it asks for actions again, even under an open menu,
// and picking one then fails with "Actual command not found". A command without arguments keeps working.
import * as vscode from "vscode";

export class BoundCommands implements vscode.Disposable {
  private readonly byCall = new Map<string, { id: string; registration: vscode.Disposable }>();

  bindAll<Action extends vscode.Command | vscode.CodeAction>(actions: Action[]): Action[] {
    for (const action of actions) {
      if (typeof action.command === "object") action.command = this.bind(action.command);
    }
    return actions;
  }

  /** The same call as a command without arguments. Equal calls share one. */
  private bind({ title, command, arguments: args = [] }: vscode.Command): vscode.Command {
    const call = JSON.stringify([command, args]);
    let bound = this.byCall.get(call);
    if (!bound) {
      const id = `_forgeplan.action.${this.byCall.size}`;
      const run = () => vscode.commands.executeCommand(command, ...args);
      bound = { id, registration: vscode.commands.registerCommand(id, run) };
      this.byCall.set(call, bound);
    }
    return { title, command: bound.id };
  }

  dispose(): void {
    for (const { registration } of this.byCall.values()) registration.dispose();
    this.byCall.clear();
  }
}
