// How a score changes, as the side bar shows it.
import { formatScore } from "./buckets";
import type { RatingJson } from "./protocol";

/** A side is null where the artifact is retired. */
export function shiftText({ before, after }: Record<"before" | "after", RatingJson | null>): string {
  return `${standingText(before)} → ${standingText(after)}`;
}

function standingText(standing: RatingJson | null): string {
  if (!standing) return "retired";
  return standing.bucket ? `${standing.bucket} ${formatScore(standing.r_eff)}` : "no verdict";
}
