// How a verdict looks. Shared by the side bar, the status bar and the webview.
import type { Bucket, Lead, Row } from "./protocol";

/** Each bucket has a shape of its own, so that color is never the only difference. */
export const BUCKETS: Record<Bucket, { icon: string; color: string; meaning: string }> = {
  EXPLORE: {
    icon: "question",
    color: "forgeplan.explore",
    meaning: "Not proven: add evidence, or narrow the scope",
  },
  INVESTIGATE: {
    icon: "beaker",
    color: "forgeplan.investigate",
    meaning: "Partly trusted: test and measure",
  },
  EXPLOIT: { icon: "verified-filled", color: "forgeplan.exploit", meaning: "Trusted: build on it" },
};

/** Icons, keyed by the first word of a pack's result. */
const RESULT_ICONS = new Map([
  ["supports", "thumbsup"],
  ["weakens", "warning"],
  ["refutes", "thumbsdown"],
]);

export type VerdictInfo = Lead & Pick<Row, "status" | "bucket" | "r_eff">;

/** Whether to show the bucket first. A pack shows its result instead, since its R_eff depends on its links. */
export function leadsWithBucket({ retired, result }: Lead): boolean {
  return !retired && !result;
}

/** The bucket whose color the artifact takes. */
export function shownBucket(verdict: VerdictInfo): Bucket | null {
  return leadsWithBucket(verdict) ? verdict.bucket : null;
}

export function bucketIcon(bucket: Bucket | null): string {
  return bucket ? BUCKETS[bucket].icon : "circle-large-outline";
}

export function verdictIcon({ retired, result, bucket }: VerdictInfo): string {
  if (retired) return "archive";
  if (result) return RESULT_ICONS.get(result.split(",")[0] ?? "") ?? "law";
  return bucketIcon(bucket);
}

export function verdictName({ retired, status, successor, result, bucket }: VerdictInfo): string {
  if (retired) return successor ? `${status}, see ${successor}` : status;
  return result ?? bucket ?? "No verdict";
}

export function ownScore({ retired, own_score }: Lead): string {
  return retired || own_score === null ? "" : `own score ${formatScore(own_score)}`;
}

/** Formats a score without rounding it to two digits: 0.655 must not look as if it met a threshold of 0.66. */
export function formatScore(score: number): string {
  return score.toFixed(9).replace(/0{1,7}$/, "");
}

/** Returns the bucket or result, R_eff and phase, omitting any that the artifact does not have. */
export function summarize(row: Row): string {
  const score = row.r_eff === null || row.retired ? "" : `R_eff ${formatScore(row.r_eff)}`;
  return joinFacts(verdictName(row), ownScore(row), score, knownPhase(row));
}

export function knownPhase({ phase }: Pick<Row, "phase">): string {
  return phase === "unknown" ? "" : phase;
}

export function joinFacts(...facts: (string | null | false)[]): string {
  return facts.filter(Boolean).join(" · ");
}
