// How a step of `next` is named on a button. Shared by the side bar and the webview.
import type { PlannedStep } from "./protocol";

export type Step = Pick<PlannedStep, "kind" | "path" | "title" | "detail" | "candidates" | "unlink" | "to">;

/** Lists the later packs that could replace a weak one, as in "Supersede by EVID-084…". Empty if there are none. */
export function candidatesText({ candidates = [] }: Step): string {
  const [best, ...others] = candidates;
  if (!best) return "";
  return others.length > 0 ? `Supersede by ${best} or ${others.length} more…` : `Supersede by ${best}…`;
}
