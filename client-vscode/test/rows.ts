import type { SideBarRow } from "../src/protocol";

export function row(id: string, overrides: Partial<SideBarRow> = {}): SideBarRow {
  return {
    uri: `file:///${id}.md`,
    id,
    title: id,
    kind: "prd",
    status: "active",
    retired: false,
    successor: null,
    result: null,
    result_name: null,
    label: null,
    meaning: null,
    own_score: null,
    bucket: "EXPLORE",
    r_eff: 0,
    phase: "unknown",
    valid_until: null,
    can_advance: true,
    checked: false,
    basis: null,
    ...overrides,
  };
}
