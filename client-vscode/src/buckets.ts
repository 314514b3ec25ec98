// How a verdict looks. Shared by the side bar, the status bar and the webview.
import type { Bucket, Row } from "./protocol";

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

type Verdict = Pick<Row, "bucket" | "retired">;

export function verdictIcon({ bucket, retired }: Verdict): string {
  if (bucket) return BUCKETS[bucket].icon;
  return retired ? "archive" : "circle-large-outline";
}

export function verdictName(row: Verdict & Pick<Row, "status">): string {
  return row.bucket ?? (row.retired ? row.status : "No verdict");
}

/** In full, as the server writes it: 0.655 must not look as if it met a threshold of 0.66. */
export function formatScore(score: number): string {
  return score.toFixed(9).replace(/0{1,7}$/, "");
}

/** Bucket, R_eff and phase, less whatever the artifact does not have. */
export function summarize(row: Row): string {
  const score = row.r_eff === null || row.retired ? "" : `R_eff ${formatScore(row.r_eff)}`;
  return joinFacts(verdictName(row), score, knownPhase(row));
}

export function knownPhase({ phase }: Pick<Row, "phase">): string {
  return phase === "unknown" ? "" : phase;
}

export function joinFacts(...facts: (string | null | false)[]): string {
  return facts.filter(Boolean).join(" · ");
}
