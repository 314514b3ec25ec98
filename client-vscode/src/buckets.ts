// How a verdict looks. Shared by the side bar, the status bar and the webview.
import type { Bucket, Lead, Row } from "./protocol";

/** Each bucket has a shape of its own, so that color is never the only difference. */
export const BUCKETS: Record<Bucket, { icon: string; color: string; meaning: string }> = {
  EXPLORE: {
    icon: "question",
    color: "forgeplan.explore",
    meaning: "A hypothesis: add evidence, or narrow the scope",
  },
  INVESTIGATE: {
    icon: "beaker",
    color: "forgeplan.investigate",
    meaning: "Partly trusted: test and measure",
  },
  EXPLOIT: { icon: "verified-filled", color: "forgeplan.exploit", meaning: "Trusted: build on it" },
};

/** By the first word of a pack's result. */
const RESULT_ICONS = new Map([
  ["supports", "thumbsup"],
  ["weakens", "warning"],
  ["refutes", "thumbsdown"],
]);

export type Standing = Lead & Pick<Row, "status" | "bucket" | "r_eff">;

/** A pack's bucket follows its R_eff, which links can move far from what the pack itself found. */
export function leadsWithBucket({ retired, result }: Lead): boolean {
  return !retired && !result;
}

/** The bucket whose color the artifact takes. */
export function shownBucket(standing: Standing): Bucket | null {
  return leadsWithBucket(standing) ? standing.bucket : null;
}

export function bucketIcon(bucket: Bucket | null): string {
  return bucket ? BUCKETS[bucket].icon : "circle-large-outline";
}

export function verdictIcon({ retired, result, bucket }: Standing): string {
  if (retired) return "archive";
  if (result) return RESULT_ICONS.get(result.split(",")[0] ?? "") ?? "law";
  return bucketIcon(bucket);
}

export function verdictName({ retired, status, successor, result, bucket }: Standing): string {
  if (retired) return successor ? `${status}, see ${successor}` : status;
  return result ?? bucket ?? "No verdict";
}

export function ownScore({ retired, own_score }: Lead): string {
  return retired || own_score === null ? "" : `scores ${formatScore(own_score)}`;
}

/** In full, as the server writes it: 0.655 must not look as if it met a threshold of 0.66. */
export function formatScore(score: number): string {
  return score.toFixed(9).replace(/0{1,7}$/, "");
}

/** Bucket or own result, R_eff and phase, less whatever the artifact does not have. */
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
