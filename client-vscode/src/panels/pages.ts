// The messages between the extension and its webview.

import type { Step } from "../buckets";
import type {
  ArtifactPlan,
  Failure,
  Governed,
  History,
  PhaseState,
  RuleCheck,
  Rules,
  TrustMap,
} from "../protocol";

/** An artifact's data from git. It loads after the map is shown. */
export interface Past {
  history: History | Failure;
  governed: Governed | Failure;
}

export type Page =
  | { kind: "notice"; heading: string; text: string }
  | { kind: "trustMap"; map: TrustMap; step?: Step; past?: Past }
  | { kind: "check"; uri: string; check: RuleCheck; plan: ArtifactPlan | null }
  | { kind: "rules"; rules: Rules }
  | { kind: "history"; uri: string; state: PhaseState };

/** Enough to ask for a page again. VS Code keeps it with the panel while the window reloads. */
export interface PageAddress {
  kind: Exclude<Page["kind"], "notice">;
  subject?: string;
}

export interface PageUpdate {
  page: Page;
  address: PageAddress;
}

export type PageRequest =
  | { kind: "ready" }
  /** `line` starts at 1. */
  | { kind: "open"; uri: string; line?: number }
  /** `path` is relative to the .forgeplan folder that the page is about. */
  | { kind: "openPath"; path: string }
  | { kind: "createConfig" }
  | { kind: "takeStep"; step: Step }
  | { kind: "advancePhase"; uri: string }
  | { kind: "addEvidence"; uri: string };
