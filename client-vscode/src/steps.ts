// How a step of `next` is named on a button. Shared by the side bar and the webview.
import type { PlannedStep } from "./protocol";

export type Step = Pick<
  PlannedStep,
  "kind" | "path" | "title" | "detail" | "candidates" | "by" | "unlink" | "link" | "relation" | "to"
>;

/** Lists the packs that could replace a weak one, as in "Supersede by EVID-084…", unless the title names one. */
export function candidatesText({ candidates = [], by }: Step): string {
  const [best, ...others] = candidates;
  if (!best || by) return "";
  return others.length > 0 ? `Supersede by ${best} or ${others.length} more…` : `Supersede by ${best}…`;
}
