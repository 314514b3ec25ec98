// The server requests that load each page.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Step } from "../buckets";
import { leadsWithBucket } from "../buckets";
import { coalesce } from "../coalesce";
import type { ArtifactPlan, TrustMap } from "../protocol";
import type { Server } from "../server/server";
import { tickWalkthrough } from "../walkthrough";
import type { PageSource } from "./livePanel";
import type { PageAddress, Past } from "./pages";

const MIN_PAUSE_MS = 4000;
const PAUSE_FACTOR = 10;

export function trustMapSource(server: Server, subject?: vscode.Uri): PageSource {
  let past: Past | undefined;
  let askPast: (() => void) | undefined;

  async function loadPast(uri: string, reload: () => void) {
    const started = Date.now();
    const history = await server.execute("history", { uri });
    past = { history, governed: await server.execute("governed", { uri }) };
    reload();
    // Keeps git from running all the time while someone types.
    await sleep(Math.max(MIN_PAUSE_MS, PAUSE_FACTOR * (Date.now() - started)));
  }

  return {
    kind: "trustMap",
    subject,
    async load(reload, hasChanged) {
      const map = subject && (await server.trustMap(subject));
      if (map) {
        tickWalkthrough("trust");
        const step = await firstStep(server, map);
        // A stopped server is reported elsewhere.
        askPast ??= coalesce(0, () => loadPast(map.subject, reload).catch(() => {}));
        if (hasChanged) askPast();
        return { title: "Trust Map", page: { kind: "trustMap", map, step, past } };
      }
      const text = whyNoMap(subject);
      return { title: "Trust Map", page: { kind: "notice", heading: "No artifact", text } };
    },
  };
}

function whyNoMap(subject?: vscode.Uri): string {
  if (!subject) return "Open an artifact to see the evidence and dependencies that affect its score.";
  if (!existsSync(subject.fsPath)) return "This file is no longer on disk.";
  return "This file is not an artifact. It needs valid frontmatter with an id.";
}

async function firstStep(server: Server, map: TrustMap): Promise<Step | undefined> {
  const subject = map.nodes.find(({ uri }) => uri === map.subject);
  if (!subject || !leadsWithBucket(subject)) return undefined;
  const plan = await server.execute("next", { uri: map.subject });
  return "steps" in plan ? plan.steps[0] : undefined;
}

export function checkSource(server: Server, subject: vscode.Uri): PageSource {
  const uri = subject.toString();
  return {
    kind: "check",
    subject,
    async load() {
      const check = await server.call("fpfCheck", { uri });
      const plan = leadsWithBucket(check) ? ((await server.call("next", { uri })) as ArtifactPlan) : null;
      return { title: `Check ${check.artifact.id}`, page: { kind: "check", uri, check, plan } };
    },
  };
}

export function rulesSource(server: Server, subject: vscode.Uri): PageSource {
  return {
    kind: "rules",
    subject,
    async load() {
      const rules = await server.call("fpfRules", { uri: subject.toString() });
      return { title: "Rules", page: { kind: "rules", rules } };
    },
  };
}

export function historySource(server: Server, subject: vscode.Uri): PageSource {
  const uri = subject.toString();
  return {
    kind: "history",
    subject,
    async load() {
      const state = await server.call("phase", { uri });
      return { title: `Phases of ${state.artifact_id}`, page: { kind: "history", uri, state } };
    },
  };
}

const SOURCES = { trustMap: trustMapSource, check: checkSource, rules: rulesSource, history: historySource };

/** A panel that never showed a page has no address. */
export function sourceAt(server: Server, address?: PageAddress): PageSource | undefined {
  if (!address?.subject) return undefined;
  return SOURCES[address.kind]?.(server, vscode.Uri.parse(address.subject));
}
