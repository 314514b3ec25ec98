// How a verdict looks. Shared by the side bar, the status bar and the webview.
import type { Bucket, Lead, PlannedStep, RatingJson, SideBarRow } from "./protocol";

/** Each bucket has a shape of its own, so that color is never the only difference. */
export const BUCKETS: Record<Bucket, { icon: string; color: string }> = {
  EXPLORE: { icon: "question", color: "forgeplan.explore" },
  INVESTIGATE: { icon: "beaker", color: "forgeplan.investigate" },
  EXPLOIT: { icon: "verified-filled", color: "forgeplan.exploit" },
};

/** Icons, keyed by a pack's `result_name`. */
const RESULT_ICONS = new Map([
  ["supports", "thumbsup"],
  ["weakens", "warning"],
  ["refutes", "thumbsdown"],
  ["checks failed", "thumbsdown"],
]);

export type VerdictInfo = Lead & Pick<SideBarRow, "bucket" | "r_eff">;

/** Whether to show the bucket first. A pack shows its result instead, since its R_eff depends on its links. */
export function leadsWithBucket({ label }: Lead): boolean {
  return label === null;
}

/** The bucket whose color the artifact takes. */
export function shownBucket(verdict: VerdictInfo): Bucket | null {
  return leadsWithBucket(verdict) ? verdict.bucket : null;
}

export function bucketIcon(bucket: Bucket | null): string {
  return bucket ? BUCKETS[bucket].icon : "circle-large-outline";
}

export function verdictIcon({ retired, result_name, bucket }: VerdictInfo): string {
  if (retired) return "archive";
  if (result_name) return RESULT_ICONS.get(result_name) ?? "law";
  return bucketIcon(bucket);
}

export function verdictName({ label, bucket }: VerdictInfo): string {
  return label ?? bucket ?? "No verdict";
}

/** A pack's own score, or null for any other artifact and for a retired pack. */
export function ownScore({ retired, own_score }: Lead): number | null {
  return retired ? null : own_score;
}

/** R_eff with its name. Empty for a pack whose own score is the same number. */
export function rEffText(verdict: VerdictInfo): string {
  const { r_eff } = verdict;
  return r_eff === null || r_eff === ownScore(verdict) ? "" : `R_eff ${formatScore(r_eff)}`;
}

/** Formats a score without rounding it to two digits: 0.655 must not look as if it met a threshold of 0.66. */
export function formatScore(score: number): string {
  return score.toFixed(9).replace(/0{1,7}$/, "");
}

/** Returns the bucket or result, R_eff and phase, omitting any that the artifact does not have. */
export function summarize(row: SideBarRow): string {
  return joinFacts(shortVerdict(row), !row.retired && rEffText(row), knownPhase(row));
}

function shortVerdict(row: SideBarRow): string {
  const name = row.result_name;
  if (row.retired || !name) return verdictName(row);
  return row.own_score === null ? name : `${name} (${formatScore(row.own_score)})`;
}

/** What `summarize` leaves out of a pack's result, for a tooltip. */
export function packDetails({ result }: Lead): string {
  return result ? `Evidence pack: ${result}` : "";
}

export function knownPhase({ phase }: Pick<SideBarRow, "phase">): string {
  if (phase === "unreadable") return "phase unreadable";
  return phase === "unknown" ? "" : phase;
}

export function joinFacts(...facts: (string | null | false)[]): string {
  return facts.filter(Boolean).join(" · ");
}

/** `before` or `after` is null if the artifact is retired. */
export function scoreChangeText({ before, after }: Record<"before" | "after", RatingJson | null>): string {
  return `${scoreText(before)} → ${scoreText(after)}`;
}

function scoreText(score: RatingJson | null): string {
  if (!score) return "retired";
  return score.bucket ? `${score.bucket} ${formatScore(score.r_eff)}` : "no verdict";
}

export type Step = Pick<
  PlannedStep,
  | "kind"
  | "path"
  | "title"
  | "detail"
  | "candidates"
  | "cited_by"
  | "by"
  | "unlink"
  | "link"
  | "relation"
  | "to"
  | "requirements"
>;

/** Returns a line for each sentence that cites the pack that a step would supersede. */
export function citingLines({ cited_by = [] }: Step): string[] {
  return cited_by.flatMap(({ id, result, quotes }) => quotes.map(({ text }) => `${id} (${result}): ${text}`));
}

/** Lists the packs that could replace a weak one, as in "Supersede by EVID-084…", unless the title names one. */
export function candidatesText({ candidates = [], by }: Step): string {
  const [best, ...others] = candidates;
  if (!best || by) return "";
  return others.length > 0 ? `Supersede by ${best} or ${others.length} more…` : `Supersede by ${best}…`;
}
