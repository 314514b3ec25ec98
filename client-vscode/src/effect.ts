// How a score changes, as the side bar shows it.
import { formatScore } from "./buckets";
import type { RatingJson } from "./protocol";

/** `before` or `after` is null if the artifact is retired. */
export function scoreChangeText({ before, after }: Record<"before" | "after", RatingJson | null>): string {
  return `${scoreText(before)} → ${scoreText(after)}`;
}

function scoreText(score: RatingJson | null): string {
  if (!score) return "retired";
  return score.bucket ? `${score.bucket} ${formatScore(score.r_eff)}` : "no verdict";
}
