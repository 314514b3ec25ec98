import type { Row } from "../src/protocol";

export function row(id: string, overrides: Partial<Row> = {}): Row {
  return {
    uri: `file:///${id}.md`,
    id,
    title: id,
    kind: "prd",
    status: "active",
    retired: false,
    successor: null,
    result: null,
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
