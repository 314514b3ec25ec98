import * as vscode from "vscode";
import { plainText } from "../plainText";
import type { PhaseState } from "../protocol";
import type { Server } from "../server/server";
import { askChoice, askText } from "./questions";

/** Asks for a phase and a reason. The server shows the outcome, including any error. */
export async function advancePhase(server: Server, artifact: vscode.Uri): Promise<void> {
  const uri = artifact.toString();
  const state = await server.call("phase", { uri });
  if (state.cannot_advance) throw new Error(state.cannot_advance);
  const now = state.current_phase === "unknown" ? "no phase yet" : `now in ${state.current_phase}`;
  const picked = await askChoice(phaseItems(state), {
    title: plainText(`Advance ${state.artifact_id} (${now})`),
    placeHolder: "Pick the phase to move to",
  });
  if (!picked) return;

  const reason = await askText({
    title: `Advance ${state.artifact_id} to ${picked.label}`,
    placeHolder: "Reason (optional)",
    prompt: "The reason is saved in the phase history.",
    objectionTo: async (reason) =>
      reason ? server.objectionTo("phaseAdvance", { uri, to: picked.label, reason }) : undefined,
  });
  if (reason === undefined) return;
  await server.execute("phaseAdvance", {
    uri,
    to: picked.label,
    reason: reason || undefined,
    // Someone else may have moved it while the questions were open.
    expected_phase: state.current_phase,
  });
}

function phaseItems({ phases, current_phase, suggested_phase }: PhaseState): vscode.QuickPickItem[] {
  // Most users pick either the next phase or the last one.
  const last = phases.at(-1);
  const likely = [...new Set([suggested_phase, last])].filter(
    (phase): phase is string => Boolean(phase) && phase !== current_phase,
  );
  const item = (phase: string) => {
    const [icon, description] =
      phase === suggested_phase
        ? ["arrow-right", "suggested"]
        : phase === current_phase
          ? ["circle-filled", "current"]
          : [phase === last ? "check" : "circle"];
    return { label: phase, description, iconPath: new vscode.ThemeIcon(icon) };
  };
  return [
    ...likely.map(item),
    { label: "other phases", kind: vscode.QuickPickItemKind.Separator },
    ...phases.filter((phase) => !likely.includes(phase)).map(item),
  ];
}
