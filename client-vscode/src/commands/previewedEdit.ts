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
  let agreed: string | undefined;
  // A branch may be switched while the dialog is open, so the answer counts only if the effect still stands.
  for (;;) {
    const preview = await server.execute(name, { ...argument, dry_run: true });
    if (isFailure(preview)) return;
    if (preview.files.length === 0) {
      void vscode.window.showInformationMessage(plainText(preview._next_action));
      return;
    }
    const effect = effectText(preview);
    if (effect === agreed || (!caution && isUneventful(preview))) break;
    const paragraphs = [agreed && "The workspace has changed.", caution, effect];
    const detail = plainText(paragraphs.filter(Boolean).join("\n\n"));
    if (!(await vscode.window.showWarningMessage(plainText(question), { modal: true, detail }, button)))
      return;
    agreed = effect;
  }
  await server.execute(name, argument);
}
