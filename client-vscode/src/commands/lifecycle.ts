// The commands that review an artifact, or change its status or expiry.
import * as vscode from "vscode";
import { plainText } from "../plainText";
import { askText } from "./questions";
import { askRow, otherUnretiredRows, pathOf, type Subject } from "./subject";

const SUGGESTED_RENEWAL_MONTHS = 6;
const LAST_YEAR = 9999;

export async function review(subject: Subject): Promise<void> {
  const { server, row } = subject;
  const { can_activate, blockers, warnings, _next_action } = await server.call("review", { uri: row.uri });
  const headline = `${row.id} ${can_activate ? "passes" : "does not pass"} review.`;
  const sections = [listed("Blockers", blockers), listed("Warnings", warnings), _next_action];
  const detail = plainText(sections.filter(Boolean).join("\n\n"));
  const buttons = can_activate && row.status !== "active" ? ["Activate"] : [];
  if (await vscode.window.showInformationMessage(plainText(headline), { modal: true, detail }, ...buttons)) {
    await activate(subject);
  }
}

/** With `force`, the server shows any blockers and asks whether to activate it anyway. */
export async function activate({ server, row }: Subject): Promise<void> {
  await server.execute("activate", { uri: row.uri, force: true });
}

export async function supersede(subject: Subject): Promise<void> {
  const { server, workspace, row } = subject;
  const others = otherUnretiredRows(subject);
  const ofItsKind = others.filter(({ kind }) => kind === row.kind).reverse();
  // A pack can only be superseded by a pack, and can only supersede a pack.
  const ofOtherKinds = others.filter(({ kind }) => kind !== row.kind && kind !== "evidence");
  const successors = row.kind === "evidence" ? ofItsKind : [...ofItsKind, ...ofOtherKinds];
  const successor = await askRow(`Supersede ${row.id}`, "Pick its successor", successors);
  if (!successor) return;
  const argument = { uri: row.uri, by: pathOf(workspace, successor) };
  await server.execute("supersede", argument);
}

export async function deprecate({ server, row }: Subject): Promise<void> {
  const reason = await askText({
    title: `Deprecate ${row.id}`,
    placeHolder: "Reason",
    objectionTo: (reason) => server.objectionTo("deprecate", { uri: row.uri, reason }),
  });
  if (!reason) return;
  await server.execute("deprecate", { uri: row.uri, reason });
}

export async function renew({ server, row }: Subject): Promise<void> {
  const until = await askText({
    title: `Renew ${row.id} until`,
    placeHolder: "YYYY-MM-DD",
    value: suggestedExpiry(row.valid_until),
    objectionTo: (until) => server.objectionTo("renew", { uri: row.uri, until, reason: "Not asked yet" }),
  });
  if (!until) return;
  const reason = await askText({
    title: `Renew ${row.id} until ${until}`,
    placeHolder: "Why it is still valid",
    objectionTo: (reason) => server.objectionTo("renew", { uri: row.uri, until, reason }),
  });
  if (!reason) return;
  await server.execute("renew", { uri: row.uri, until, reason });
}

/** Counts from the current expiry if that is still ahead, because a renewal cannot shorten the validity. */
function suggestedExpiry(current: string | null): string {
  const date = new Date(Math.max(Date.now(), current ? Date.parse(current) : 0));
  date.setUTCMonth(date.getUTCMonth() + SUGGESTED_RENEWAL_MONTHS);
  if (date.getUTCFullYear() > LAST_YEAR) return "";
  return date.toISOString().slice(0, "YYYY-MM-DD".length);
}

function listed(heading: string, items: string[]): string {
  return items.length > 0 ? [`${heading}:`, ...items.map((item) => `• ${item}`)].join("\n") : "";
}
