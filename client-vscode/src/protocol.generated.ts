// Generated from the server's result types by `make generate`. Do not edit.

export interface Protocol {
  results: Results;
  failure: Failure;
  overview: OverviewUpdate;
  trustMap: TrustMap;
  kind:
    | "prd"
    | "epic"
    | "spec"
    | "rfc"
    | "adr"
    | "problem"
    | "solution"
    | "evidence"
    | "note"
    | "refresh"
    | "use_case"
    | "glossary"
    | "invariant"
    | "scenario"
    | "hypothesis"
    | "domain_model";
  depth: "note" | "tactical" | "standard" | "deep" | "critical";
  relation:
    | "informs"
    | "based_on"
    | "refines"
    | "depends_on"
    | "supersedes"
    | "contradicts"
    | "supports"
    | "demonstrates"
    | "covers"
    | "triangulates"
    | "references"
    | "belongs_to";
}
export interface Results {
  fpfCheck: RuleCheck;
  fpfRules: Rules;
  phase: PhaseState;
  phaseAdvance: PhaseAdvance;
  next: ArtifactPlan | WorkspacePlan;
  list: Listing;
  search: SearchResults;
  score: ArtifactScore;
  reason: Reasoning;
  requirements: Requirements;
  history: History;
  forecast: Expiries;
  report: SiteReport;
  changes: GateReport;
  decisions: DecisionsByFile;
  drift: Drift;
  governed: Governed;
  new: Edited;
  link: Edited;
  unlink: Edited;
  rename: Edited;
  import: Imported;
  review: Review;
  activate: Edited;
  supersede: Edited;
  deprecate: Edited;
  renew: Edited;
  verify: Verification;
  recordFailure: Edited;
  reportedTests: ReportedTestList;
  addEvidence: NewPack;
}
export interface RuleCheck {
  retired: boolean;
  successor: string | null;
  result: string | null;
  result_name: string | null;
  own_score: number | null;
  label: string | null;
  summary: string | null;
  artifact: CheckedArtifact;
  winning_rule: WinningRule | null;
  bucket_name: string | null;
  matched: RuleSummary[];
  unmatched: UnmatchedRule[];
  rules: ExplainedRule[];
  thresholds: CheckThresholds;
  exploit_threshold: number | null;
  score: Score;
  findings: ContentFinding[];
  title: string;
  slug: string | null;
  path: string;
  phase: string;
  phase_error: string | null;
  limit: string;
  limiting_pack: string | null;
  problems: FileProblem[];
  unreadable_files: string[];
  _next_action: string | null;
}
export interface CheckedArtifact {
  id: string;
  kind: string;
  status: string;
  depth: string;
  r_eff: number;
}
export interface WinningRule {
  name: string;
  priority: number;
  action: "EXPLORE" | "INVESTIGATE" | "EXPLOIT";
  message: string;
}
export interface RuleSummary {
  name: string;
  priority: number;
  action: "EXPLORE" | "INVESTIGATE" | "EXPLOIT";
}
export interface UnmatchedRule {
  name: string;
  priority: number;
  action: "EXPLORE" | "INVESTIGATE" | "EXPLOIT";
  reason: string;
}
export interface ExplainedRule {
  name: string;
  priority: number;
  action: "EXPLORE" | "INVESTIGATE" | "EXPLOIT";
  outcome: "wins" | "outranked" | "unmatched";
  explanation: string;
  message: string | null;
}
export interface CheckThresholds {
  explore_reff: number;
  investigate_reff: number;
  exploit_reff: number;
  depth_adjustment: string;
}
export interface Score {
  link_count: number;
  formality: number;
  granularity: number;
  reliability: number;
  overall: number;
  limited_by: string[];
  limited_by_omitted?: number;
}
export interface ContentFinding {
  rule: string;
  severity: string;
  line: number;
  message: string;
  false_alarm: boolean;
}
export interface FileProblem {
  code: string;
  severity: string;
  line: number;
  message: string;
}
/**
 * With `summary`, each rule is abbreviated and the optional keys are omitted.
 */
export interface Rules {
  source_in_use: "config" | "default";
  count: number;
  rules: (FullRule | RuleSummary)[];
  thresholds?: {
    [k: string]: number;
  };
  depth_adjustments?: {
    [k: string]: number;
  };
  has_config?: boolean;
  policies?: FullPolicy[];
  texts?: RuleTexts;
}
export interface FullRule {
  name: string;
  priority: number;
  action: "EXPLORE" | "INVESTIGATE" | "EXPLOIT";
  condition: ComparisonJson | GroupJson;
  message: string;
  source: "config" | "default";
}
export interface ComparisonJson {
  field: string;
  op: string;
  value: unknown;
}
export interface GroupJson {
  all?: (ComparisonJson | GroupJson)[];
  any?: (ComparisonJson | GroupJson)[];
  not?: ComparisonJson | GroupJson;
  has_evidence?: EvidenceFilterJson;
}
export interface EvidenceFilterJson {
  verdict?: string[];
  evidence_type?: string[];
  min_level?: number;
  checked?: boolean;
}
export interface FullPolicy {
  name: string;
  severity: string;
  condition: ComparisonJson | GroupJson;
  message: string;
}
/**
 * Each threshold's value and each condition as they are shown, by name.
 */
export interface RuleTexts {
  thresholds: {
    [k: string]: string;
  };
  rules: {
    [k: string]: string;
  };
  policies: {
    [k: string]: string;
  };
}
export interface PhaseState {
  artifact_id: string;
  current_phase: string;
  workflow_type: string;
  suggested_phase: string | null;
  _next_action: string;
  history: PhaseEntry[];
  phases: string[];
  cannot_advance: string | null;
}
export interface PhaseEntry {
  to: string;
  from?: unknown;
  at?: unknown;
  reason?: unknown;
}
export interface PhaseAdvance {
  artifact_id: string;
  current_phase: string;
  workflow_type: string;
  suggested_phase: string | null;
  _next_action: string;
  previous_phase: string;
  advanced_at: string | null;
  history_entries: number;
  reason: string | null;
  changed: boolean;
  written: boolean;
  diff: string;
  warnings: string[];
}
export interface ArtifactPlan {
  artifact_id: string;
  summary: string | null;
  r_eff: number;
  bucket: ("EXPLORE" | "INVESTIGATE" | "EXPLOIT") | null;
  reaches_exploit: boolean;
  steps: PlannedStep[];
  obstacle: string | null;
  _next_action: string;
}
export interface PlannedStep {
  informs?: string[];
  requirements?: string[];
  assumes?: {
    [k: string]: string;
  };
  valid_until?: string;
  unlink?: string;
  link?: string;
  relation?: string;
  to?: string;
  candidates?: string[];
  shortcomings?: {
    [k: string]: string;
  };
  cited_by?: CitingPack[];
  by?: string;
  kind:
    | "add-evidence"
    | "supersede-evidence"
    | "complete-evidence"
    | "refresh"
    | "verify"
    | "review"
    | "unlink"
    | "change-link"
    | "advance-phase";
  target: string;
  path: string;
  title: string;
  detail: string;
  r_eff: number;
  bucket: ("EXPLORE" | "INVESTIGATE" | "EXPLOIT") | null;
}
export interface CitingPack {
  id: string;
  path: string;
  title: string;
  verdict: string | null;
  result: string;
  quotes: CitingSentence[];
}
export interface CitingSentence {
  line: number;
  text: string;
}
export interface WorkspacePlan {
  changes: RankedStep[];
  _next_action: string;
}
export interface RankedStep {
  informs?: string[];
  requirements?: string[];
  assumes?: {
    [k: string]: string;
  };
  valid_until?: string;
  unlink?: string;
  link?: string;
  relation?: string;
  to?: string;
  candidates?: string[];
  shortcomings?: {
    [k: string]: string;
  };
  cited_by?: CitingPack[];
  by?: string;
  kind:
    | "add-evidence"
    | "supersede-evidence"
    | "complete-evidence"
    | "refresh"
    | "verify"
    | "review"
    | "unlink"
    | "change-link"
    | "advance-phase";
  target: string;
  path: string;
  title: string;
  detail: string;
  lifts: number;
  lifted: Lifted[];
}
export interface Lifted {
  id: string;
  from: ("EXPLORE" | "INVESTIGATE" | "EXPLOIT") | null;
  to: "EXPLORE" | "INVESTIGATE" | "EXPLOIT";
}
export interface Listing {
  count: number;
  artifacts: ListedWithResult[];
}
export interface ListedWithResult {
  id: string;
  title: string;
  kind: string;
  status: string;
  bucket: ("EXPLORE" | "INVESTIGATE" | "EXPLOIT") | null;
  r_eff: number;
  phase: string;
  phase_error: string | null;
  path: string;
  result?: string;
  own_score?: number;
  failed_evidence?: string[];
}
export interface SearchResults {
  count: number;
  results: SearchResult[];
}
export interface SearchResult {
  id: string;
  title: string;
  kind: string;
  status: string;
  bucket: ("EXPLORE" | "INVESTIGATE" | "EXPLOIT") | null;
  r_eff: number;
  phase: string;
  phase_error: string | null;
  path: string;
  result?: string;
  own_score?: number;
  failed_evidence?: string[];
  score: number;
  matched_lines: string[];
}
export interface ArtifactScore {
  id: string;
  title: string;
  r_eff: number;
  self_score: number;
  weakest_link: string | null;
  limit: string;
  formality: number;
  granularity: number;
  reliability: number;
  evidence: ScoredPack[];
}
export interface ScoredPack {
  id: string;
  verdict: string | null;
  congruence_level: number;
  score: number;
  expired: boolean;
  checked: boolean;
  basis: string;
}
export interface Reasoning {
  id: string;
  title: string;
  path: string;
  question: string;
  limit: string;
  doubts: Doubt[];
  untested: Untested[];
  _next_action: string;
}
export interface Doubt {
  id: string;
  title: string;
  against: string;
  verdict: string | null;
  result: string;
  quote: string;
}
export interface Untested {
  id: string;
  line: number;
  text: string;
}
export interface Requirements {
  id: string;
  counts: RequirementCounts;
  requirements: RequirementRow[];
}
export interface RequirementCounts {
  failing: number;
  checked: number;
  cited: number;
  open: number;
}
export interface RequirementRow {
  id: string;
  line: number;
  text: string;
  state: "failing" | "checked" | "cited" | "open";
  evidence: RequirementEvidence[];
}
export interface RequirementEvidence {
  id: string;
  verdict: string | null;
  line: number;
  quote: string;
}
export interface History {
  id: string;
  points: HistoryPoint[];
}
export interface HistoryPoint {
  bucket: ("EXPLORE" | "INVESTIGATE" | "EXPLOIT") | null;
  r_eff: number;
  date: string;
  commit: string | null;
  subject: string | null;
  causes: string[];
}
export interface Expiries {
  events: ExpiryEvent[];
}
export interface ExpiryEvent {
  date: string;
  expires: string[];
  moved: Moved[];
}
export interface Moved {
  id: string;
  before: RatingJson;
  after: RatingJson;
}
export interface RatingJson {
  bucket: ("EXPLORE" | "INVESTIGATE" | "EXPLOIT") | null;
  r_eff: number;
}
export interface SiteReport {
  decisions: {
    [k: string]: number;
  };
  checked: number;
  stated: number;
  artifacts: ReportedArtifact[];
  changes?: {
    [k: string]: ReportedChange[];
  };
  index?: string;
  pages?: number;
  warnings?: string[];
}
export interface ReportedArtifact {
  id: string;
  title: string;
  kind: string;
  status: string;
  bucket: ("EXPLORE" | "INVESTIGATE" | "EXPLOIT") | null;
  r_eff: number;
  phase: string;
  phase_error: string | null;
  path: string;
  result?: string;
  own_score?: number;
  failed_evidence?: string[];
  dependents: number;
  evidence_age_days: number | null;
}
export interface ReportedChange {
  id: string;
  cause: string;
}
export interface GateReport {
  since: string;
  base: string | null;
  passes: boolean | null;
  error_count: number;
  warning_count: number;
  groups: FindingGroup[];
  warnings_added: Affected[];
  removed: Removed[];
  unverified?: string;
}
export interface FindingGroup {
  code: string;
  severity: "error" | "warning" | "information" | "hint";
  blocks: boolean;
  message: string;
  advice: string;
  causes: Cause[];
  count: number;
  affected: Affected[];
}
export interface Cause {
  text: string;
  path: string;
  line: number | null;
}
export interface Affected {
  id: string;
  path: string;
  line: number;
  message: string;
  before: RatingJson | null;
  after: RatingJson | null;
}
export interface Removed {
  id: string;
  title: string;
  path: string;
}
export interface DecisionsByFile {
  workspace: string;
  files: FileDecisions[];
  warnings?: string[];
  omitted?: {
    [k: string]: number;
  };
  omitted_ids?: string[];
  _next_action?: string;
}
export interface FileDecisions {
  path: string;
  count: number;
  decisions: DecisionRow[];
  checks?: CheckRow[];
  check_count?: number;
}
export interface DecisionRow {
  id: string;
  title: string;
  kind: string;
  status: string;
  bucket: ("EXPLORE" | "INVESTIGATE" | "EXPLOIT") | null;
  r_eff: number;
  phase: string;
  phase_error: string | null;
  path: string;
  via: "affected-files" | "check" | "cited";
  line: number;
  pattern: string | null;
  pack?: string;
  successor: string | null;
  statement?: string | null;
  invariants?: string[];
  invariant_notes?: string[];
  omitted_invariants?: number;
  quoted_under?: string;
}
export interface CheckRow {
  id: string;
  path: string;
  line: number;
  verdict: string | null;
  check: {
    [k: string]: string | number | boolean | string[] | null;
  };
  label: string;
  evidence_for: string[];
}
export interface Drift {
  count: number;
  artifacts: Drifted[];
}
export interface Drifted {
  id: string;
  title: string;
  kind: string;
  status: string;
  bucket: ("EXPLORE" | "INVESTIGATE" | "EXPLOIT") | null;
  r_eff: number;
  phase: string;
  phase_error: string | null;
  path: string;
  commits: number;
  since: string;
  evidence: string;
}
export interface Governed {
  root: string;
  patterns: GovernedPath[];
  drift: Drifted | null;
}
export interface GovernedPath {
  pattern: string;
  line: number;
  count: number;
  files: string[];
}
export interface Edited {
  id: string;
  written: boolean;
  files: EditedFile[];
  diff: string;
  moved: Moved[];
  effect: string;
  warnings: string[];
  unsaved?: string[];
  left?: LeftLine[];
  _next_action: string;
}
export interface EditedFile {
  path: string;
  action: "create" | "edit" | "move";
  to?: string;
}
export interface LeftLine {
  path: string;
  line: number;
  why: string;
}
export interface Imported {
  id: string;
  written: boolean;
  files: EditedFile[];
  diff: string;
  moved: Moved[];
  effect: string;
  warnings: string[];
  unsaved?: string[];
  left?: LeftLine[];
  _next_action: string;
  imported: ImportedRecord[];
  skipped: SkippedFile[];
}
export interface ImportedRecord {
  source: string;
  id: string;
  status: string;
}
export interface SkippedFile {
  source: string;
  reason: string;
}
export interface Review {
  id: string;
  can_activate: boolean;
  blockers: string[];
  warnings: string[];
  _next_action: string;
}
export interface Verification {
  id: string;
  written: boolean;
  files: EditedFile[];
  diff: string;
  moved: Moved[];
  effect: string;
  warnings: string[];
  unsaved?: string[];
  left?: LeftLine[];
  _next_action: string;
  packs: VerifiedPack[];
  reports: ReportUsed[];
  notes: Note[];
  summary: string;
  record: boolean;
  unrecorded_failures: string[];
  ignored_checks: string[];
  report_error: string | null;
}
export interface VerifiedPack {
  id: string;
  path: string;
  title: string;
  verdict: string | null;
  result: "pass" | "fail" | "unknown";
  checks: VerifiedCheck[];
}
export interface VerifiedCheck {
  check: {
    [k: string]: string | number | boolean | string[] | null;
  };
  label: string;
  result: "pass" | "fail" | "unknown";
  detail: string;
  file?: string;
  line?: number;
}
export interface ReportUsed {
  path: string;
  tests: number;
  modified: string;
  age: string;
  out_of_date: string | null;
}
export interface Note {
  id: string;
  path: string;
  gone: string[];
  message: string;
}
export interface ReportedTestList {
  reports: ReportAge[];
  tests: ReportedTest[];
}
export interface ReportAge {
  path: string;
  age: string;
}
export interface ReportedTest {
  name: string;
  status: "skipped" | "passed" | "flaky" | "failed";
}
export interface NewPack {
  id: string;
  path: string;
  created: boolean;
}
export interface Failure {
  ok: false;
  error: string;
  _next_action: string;
}
export interface OverviewUpdate {
  workspace: string;
  name: string;
  error: string | null;
  warning: string | null;
  closed: boolean;
  changed: SideBarRow[];
  removed: string[];
}
export interface SideBarRow {
  retired: boolean;
  successor: string | null;
  result: string | null;
  result_name: string | null;
  own_score: number | null;
  label: string | null;
  uri: string;
  id: string;
  title: string;
  kind: string;
  status: string;
  bucket: ("EXPLORE" | "INVESTIGATE" | "EXPLOIT") | null;
  r_eff: number | null;
  valid_until: string | null;
  phase: string;
  can_advance: boolean;
  checked: boolean;
  basis: string | null;
  meaning: string | null;
}
export interface TrustMap {
  subject: string;
  message: string | null;
  summary: string | null;
  limit: string;
  requirements: string;
  warning: string | null;
  nodes: MapNode[];
  edges: MapEdge[];
  links: WrittenLink[];
  broken_links: BrokenLink[];
  phases: string[];
  history: PhaseEntry[];
  coming: ComingExpiry | null;
  dependents: Dependent[];
  dependent_count: number;
}
export interface MapNode {
  retired: boolean;
  successor: string | null;
  result: string | null;
  result_name: string | null;
  own_score: number | null;
  label: string | null;
  uri: string;
  id: string;
  title: string;
  kind: string;
  status: string;
  bucket: ("EXPLORE" | "INVESTIGATE" | "EXPLOIT") | null;
  r_eff: number | null;
  valid_until: string | null;
  phase: string;
  can_advance: boolean;
  checked: boolean;
  basis: string | null;
  meaning: string | null;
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
export interface WrittenLink {
  target: string;
  relation: string;
}
export interface BrokenLink {
  target: string;
  relation: string;
  line: number;
}
export interface ComingExpiry {
  date: string;
  expires: string;
  bucket: string | null;
  r_eff: number;
}
export interface Dependent {
  retired: boolean;
  successor: string | null;
  result: string | null;
  result_name: string | null;
  own_score: number | null;
  label: string | null;
  uri: string;
  id: string;
  title: string;
  kind: string;
  status: string;
  bucket: ("EXPLORE" | "INVESTIGATE" | "EXPLOIT") | null;
  r_eff: number | null;
  valid_until: string | null;
  phase: string;
  can_advance: boolean;
  checked: boolean;
  basis: string | null;
  meaning: string | null;
  through: string | null;
  limiting: boolean;
}
export const TERMS = {
  "R_eff": "R_eff is trust, from 0 to 1: the score of the weakest evidence or dependency.",
  "pack": "An evidence pack records one test or audit. Its congruence level (CL) says how close its context is to the real one, from CL0 (opposed) to CL3 (the same).",
  "phase": "The phase is how far the work has come, from shape to done. Setting it is optional."
};
export const BUCKET_MEANINGS = {
  "EXPLORE": "Not proven",
  "INVESTIGATE": "Partly trusted",
  "EXPLOIT": "Trusted"
};
