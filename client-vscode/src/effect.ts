// A dry run's result, in the words of the dialog that asks whether to go ahead.
import { formatScore } from "./buckets";
import type { Edited, Moved, StandingJson } from "./protocol";

const MOVES_SHOWN = 5;

export type Effect = Pick<Edited, "effect" | "moved" | "warnings">;

export function isUneventful({ moved, warnings }: Effect): boolean {
  return moved.length === 0 && warnings.length === 0;
}

export function effectText({ effect, moved, warnings }: Effect): string {
  const moves = moved.slice(0, MOVES_SHOWN).map(moveText);
  if (moved.length > MOVES_SHOWN) moves.push(`and ${moved.length - MOVES_SHOWN} more`);
  return [effect, moves.join("\n"), ...warnings].filter(Boolean).join("\n\n");
}

/** A side is null where the artifact is retired. */
export function shiftText({ before, after }: Record<"before" | "after", StandingJson | null>): string {
  return `${standingText(before)} → ${standingText(after)}`;
}

function moveText(move: Moved): string {
  return `${move.id}: ${shiftText(move)}`;
}

function standingText(standing: StandingJson | null): string {
  if (!standing) return "retired";
  return standing.bucket ? `${standing.bucket} ${formatScore(standing.r_eff)}` : "no verdict";
}
