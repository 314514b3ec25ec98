// Sorts a workspace's rows into the groups of the side bar.
import { BUCKETS, knownPhase } from "../buckets";
import type { SideBarRow } from "../protocol";

export const GROUPINGS = ["bucket", "kind", "phase"] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface Group {
  name: string;
  rows: SideBarRow[];
}

export const RETIRED = "Retired";
const EVIDENCE = "Evidence";
const NO_VERDICT = "No verdict";
const NO_PHASE = "No phase yet";

// For display only; a name that is not listed sorts between the first and the last.
const FIRST = {
  bucket: Object.keys(BUCKETS),
  kind: ["epic", "prd", "spec", "rfc", "adr"],
  phase: ["shape", "validate", "adi", "code", "test", "audit", "evidence", "done"],
};
const LAST = ["evidence", "note", "memory", NO_VERDICT, EVIDENCE, NO_PHASE, RETIRED];
const collator = new Intl.Collator("en", { numeric: true });

export function groupRows(rows: Iterable<SideBarRow>, grouping: Grouping): Group[] {
  const groups = new Map<string, Group>();
  for (const row of rows) {
    const name = groupName(row, grouping);
    const group = groups.get(name) ?? { name, rows: [] };
    group.rows.push(row);
    groups.set(name, group);
  }
  return [...groups.values()].sort((a, b) => compareNames(a.name, b.name, grouping));
}

/** Plans come before the evidence and notes that outnumber them. */
export function sortRows(rows: SideBarRow[]): SideBarRow[] {
  return rows.toSorted((a, b) => compareNames(a.kind, b.kind, "kind") || collator.compare(a.id, b.id));
}

function groupName(row: SideBarRow, grouping: Grouping): string {
  if (row.retired) return RETIRED;
  // Packs have their own group: a weakening pack under EXPLOIT would be misleading.
  if (grouping === "bucket") return row.result ? EVIDENCE : (row.bucket ?? NO_VERDICT);
  return grouping === "kind" ? row.kind : knownPhase(row) || NO_PHASE;
}

function compareNames(a: string, b: string, grouping: Grouping): number {
  if (a === b) return 0;
  const first = FIRST[grouping];
  const rank = (name: string) =>
    first.includes(name) ? first.indexOf(name) - first.length : LAST.indexOf(name) + 1;
  return rank(a) - rank(b) || collator.compare(a, b);
}
