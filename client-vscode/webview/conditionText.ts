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

/** A rule's condition tree as one line, such as `status = draft and r_eff < explore_reff (0.33)`. */
export function conditionText(condition: Condition, thresholds: Map<string, string>, nested = false): string {
  if ("field" in condition) {
    const { field, op, value } = condition;
    return `${field} ${SYMBOLS[op] ?? op} ${valueText(value, thresholds)}`;
  }
  if (condition.has_evidence) {
    const keys = Object.entries(condition.has_evidence).map(
      ([key, value]) => `${key} ${valueText(value, thresholds)}`,
    );
    return keys.length > 0 ? `has evidence with ${keys.join(", ")}` : "has evidence";
  }
  if (condition.not) return `not (${conditionText(condition.not, thresholds)})`;
  const [word, parts] = condition.all ? [" and ", condition.all] : [" or ", condition.any ?? []];
  const text = parts.map((part) => conditionText(part, thresholds, nested || parts.length > 1)).join(word);
  return nested && parts.length > 1 ? `(${text})` : text;
}

function valueText(value: unknown, thresholds: Map<string, string>): string {
  if (Array.isArray(value)) return `[${value.join(", ")}]`;
  const name = String(value);
  return thresholds.has(name) ? `${name} (${thresholds.get(name)})` : name;
}
