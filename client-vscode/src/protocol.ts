// What the server sends, as described in docs/protocol.md and docs/operations.md.

export type Bucket = "EXPLORE" | "INVESTIGATE" | "EXPLOIT";

export interface Failure {
  ok: false;
  error: string;
  _next_action: string;
}

/** What comes before an artifact's bucket: its retirement, or an evidence pack's own result. */
export interface Lead {
  retired: boolean;
  successor: string | null;
  result: string | null;
  own_score: number | null;
}

export interface Row extends Lead {
  uri: string;
  id: string;
  title: string;
  kind: string;
  status: string;
  bucket: Bucket | null;
  r_eff: number | null;
  phase: string;
  can_advance: boolean;
}

export interface OverviewUpdate {
  workspace: string;
  name: string;
  error: string | null;
  closed: boolean;
  changed: Row[];
  removed: string[];
}

export interface MapNode extends Row {
  role: "subject" | "evidence" | "dependency";
  score: number | null;
  note: string | null;
  counted: boolean;
  limiting: boolean;
}

export interface MapEdge {
  from: string;
  to: string;
  relation: string;
  cost: number;
  counted: boolean;
  limiting: boolean;
}

export interface PhaseEntry {
  from?: string;
  to: string;
  at: string;
  reason?: string;
}

export interface TrustMap {
  subject: string;
  summary: string | null;
  message: string | null;
  limit: string;
  nodes: MapNode[];
  edges: MapEdge[];
  phases: string[];
  history: PhaseEntry[];
}

export interface PhaseState {
  artifact_id: string;
  current_phase: string;
  suggested_phase: string | null;
  cannot_advance: string | null;
  phases: string[];
  history: PhaseEntry[];
}

export interface RuleSummary {
  name: string;
  priority: number;
  action: Bucket;
}

export type Condition =
  | { all: Condition[] }
  | { any: Condition[] }
  | { not: Condition }
  | { field: string; op: string; value: unknown };

export interface Rules {
  source_in_use: string;
  has_config: boolean;
  thresholds: Record<string, number>;
  depth_adjustments: Record<string, number>;
  rules: (RuleSummary & { condition: Condition; message: string | null; source: string })[];
}

export interface Check extends Lead {
  summary: string | null;
  artifact: { id: string; kind: string; status: string; depth: string; r_eff: number };
  title: string;
  phase: string;
  limit: string;
  winning_rule: (RuleSummary & { message: string }) | null;
  matched: RuleSummary[];
  unmatched: (RuleSummary & { reason: string })[];
  score: { formality: number; granularity: number; reliability: number; overall: number };
  findings: { rule: string; severity: string; line: number; message: string }[];
  problems: { code: string; severity: string; line: number; message: string }[];
}

export interface Change {
  kind: string;
  target: string;
  /** Relative to the .forgeplan folder. */
  path: string;
  title: string;
  detail: string;
}

export interface RankedChange extends Change {
  lifts: number;
  lifted: { id: string; from: Bucket | null; to: Bucket | null }[];
}

export interface WorkspacePlan {
  changes: RankedChange[];
  _next_action: string;
}

export interface ArtifactPlan {
  steps: (Change & { r_eff: number; bucket: Bucket | null })[];
  obstacle: string | null;
}

/** The result of each `forgeplan.*` command of the server. */
export interface Operations {
  fpfCheck: Check;
  fpfRules: Rules;
  phase: PhaseState;
  phaseAdvance: object;
  next: WorkspacePlan | ArtifactPlan;
  addEvidence: { id: string; path: string };
}

export function isFailure(result: unknown): result is Failure {
  return typeof result === "object" && result !== null && "ok" in result && result.ok === false;
}
