// The commands that change an artifact's links or id.
import * as vscode from "vscode";
import { plainText } from "../plainText";
import { askChoice, askName, askText } from "./questions";
import { askRow, otherUnretiredRows, pathOf, type Subject } from "./subject";
import { RELATIONS } from "./vocabulary";

export async function link(subject: Subject): Promise<void> {
  const { server, workspace, row } = subject;
  const target = await askRow(`Link ${row.id}`, "Pick the link's target", otherUnretiredRows(subject));
  if (!target) return;
  const relation = await askName(`Link ${row.id} to ${target.id}`, "Pick the relation", RELATIONS);
  if (!relation) return;
  const argument = { uri: row.uri, target: pathOf(workspace, target), relation };
  await server.execute("link", argument);
}

export async function unlink({ server, row }: Subject): Promise<void> {
  const links = (await server.trustMap(vscode.Uri.parse(row.uri)))?.links ?? [];
  if (links.length === 0)
    throw new Error(`${row.id} has no links. To remove a link to it, unlink from the other artifact.`);
  const items = links.map(({ target, relation }) => ({
    target,
    relation,
    label: plainText(target),
    description: plainText(relation),
  }));
  const options = { title: plainText(`Unlink ${row.id}`), placeHolder: "Pick the link to remove" };
  const picked = await askChoice(items, options);
  if (!picked) return;
  // The server refuses a relation that it does not know, but a misspelled link must be removable.
  const relation = Object.hasOwn(RELATIONS, picked.relation) ? picked.relation : undefined;
  const argument = { uri: row.uri, target: picked.target, relation };
  await server.execute("unlink", argument);
}

export async function rename({ server, row }: Subject): Promise<void> {
  const id = await askText({
    title: `Rename ${row.id}`,
    placeHolder: "New id",
    value: row.id,
    objectionTo: async (new_id) =>
      new_id === row.id ? undefined : server.objectionTo("rename", { uri: row.uri, new_id }),
  });
  if (!id || id === row.id) return;
  const progress = { location: vscode.ProgressLocation.Window, title: plainText(`Renaming ${row.id}`) };
  await vscode.window.withProgress(progress, () => server.execute("rename", { uri: row.uri, new_id: id }));
}
