// The commands that change an artifact's links, evidence or id.
import * as vscode from "vscode";
import type { Overview } from "../overview";
import { plainText } from "../plainText";
import type { Server } from "../server/server";
import { previewThenEdit } from "./previewedEdit";
import { askName, askText } from "./questions";
import { askRow, liveOthers, pathOf, type Subject } from "./subject";
import { RELATIONS } from "./vocabulary";

export async function link(subject: Subject): Promise<void> {
  const { server, workspace, row } = subject;
  const target = await askRow(`Link ${row.id}`, "Pick the link's target", liveOthers(subject));
  if (!target) return;
  const relation = await askName(`Link ${row.id} to ${target.id}`, "Pick the relation", RELATIONS);
  if (!relation) return;
  const argument = { uri: row.uri, target: pathOf(workspace, target), relation };
  const question = `Link ${row.id} to ${target.id} (${relation})?`;
  await previewThenEdit(server, "link", argument, { question, button: "Link" });
}

export async function unlink({ server, row }: Subject): Promise<void> {
  const links = (await server.trustMap(vscode.Uri.parse(row.uri)))?.links ?? [];
  if (links.length === 0) throw new Error(`${row.id} has no links. A link to it is in the other file.`);
  const items = links.map(({ target, relation }) => ({
    target,
    relation,
    label: plainText(target),
    description: plainText(relation),
  }));
  const options = { title: plainText(`Unlink ${row.id}`), placeHolder: "Pick the link to remove" };
  const picked = await vscode.window.showQuickPick(items, options);
  if (!picked) return;
  // The server refuses a relation that it does not know, yet a misspelt link must be removable.
  const relation = Object.hasOwn(RELATIONS, picked.relation) ? picked.relation : undefined;
  const argument = { uri: row.uri, target: picked.target, relation };
  const question = `Remove the link from ${row.id} to ${picked.target}?`;
  await previewThenEdit(server, "unlink", argument, { question, button: "Unlink" });
}

export async function rename({ server, row }: Subject): Promise<void> {
  const id = await askText(`Rename ${row.id}`, "New id", row.id);
  if (!id || id === row.id) return;
  const confirmation = { question: `Rename ${row.id} to ${id}?`, button: "Rename" };
  await previewThenEdit(server, "rename", { uri: row.uri, new_id: id }, confirmation);
}

/** As a step, so that the server asks first if the blank pack would drop a score. */
export async function addEvidence(server: Server, overview: Overview, uri: vscode.Uri): Promise<unknown> {
  const found = overview.find(uri);
  const hasNoVerdict = !found || found.row.retired || found.workspace.error;
  if (hasNoVerdict) return server.execute("addEvidence", { uri: uri.toString() });
  const { workspace, row } = found;
  return server.takeStep(workspace.uri, { kind: "add-evidence", path: pathOf(workspace, row) });
}
