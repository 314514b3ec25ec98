import type { Condition } from "../src/protocol";

const SYMBOLS: Record<string, string> = {
  eq: "=",
  ne: "≠",
  lt: "<",
  le: "≤",
  gt: ">",
  ge: "≥",
  not_in: "not in",
};

/** A rule's condition tree as one line, such as `status = draft and r_eff < explore_reff`. */
export function conditionText(condition: Condition, nested = false): string {
  if ("not" in condition) return `not (${conditionText(condition.not)})`;
  if ("field" in condition) {
    const { field, op, value } = condition;
    return `${field} ${SYMBOLS[op] ?? op} ${Array.isArray(value) ? `[${value.join(", ")}]` : value}`;
  }
  const [word, parts] = "all" in condition ? [" and ", condition.all] : [" or ", condition.any];
  const text = parts.map((part) => conditionText(part, nested || parts.length > 1)).join(word);
  return nested && parts.length > 1 ? `(${text})` : text;
}
