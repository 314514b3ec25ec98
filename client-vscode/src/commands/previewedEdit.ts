// Every editing command ends here: a dry run, a question if it matters, then the edit.
import * as vscode from "vscode";
import { effectText, isUneventful } from "../effect";
import { plainText } from "../plainText";
import { type Edited, isFailure, type Results } from "../protocol";
import type { Server } from "../server/server";

type EditName = { [Name in keyof Results]: Results[Name] extends Edited ? Name : never }[keyof Results];

interface Confirmation {
  question: string;
  button: string;
  /** Shown above the effect. With one, the question is asked even if nothing moves. */
  caution?: string;
}

/** The server shows the outcome, and a refusal of either run. */
export async function previewThenEdit(
  server: Server,
  name: EditName,
  argument: object,
  { question, button, caution }: Confirmation,
): Promise<void> {
  const preview = await server.execute(name, { ...argument, dry_run: true });
  if (isFailure(preview)) return;
  if (preview.files.length === 0) {
    void vscode.window.showInformationMessage(plainText(preview._next_action));
    return;
  }
  if (caution || !isUneventful(preview)) {
    const detail = plainText([caution, effectText(preview)].filter(Boolean).join("\n\n"));
    if (!(await vscode.window.showWarningMessage(plainText(question), { modal: true, detail }, button)))
      return;
  }
  await server.execute(name, argument);
}
