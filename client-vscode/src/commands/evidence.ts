// The commands that take evidence from test reports and source files.
import * as vscode from "vscode";
import { plainText } from "../plainText";
import type { ReportedTest, ReportedTestList } from "../protocol";
import { askText } from "./questions";
import { pathOf, type Subject } from "./subject";

const STATUS_ICONS: Record<ReportedTest["status"], string> = {
  passed: "pass",
  flaky: "warning",
  failed: "error",
  skipped: "debug-step-over",
};

/** The server shows the results, and asks before it records them. */
export async function verifyEvidence({ server, workspace, row }: Subject): Promise<void> {
  await server.execute("verify", { uri: row.uri, ids: [pathOf(workspace, row)], record: true });
}

export async function addEvidenceFromTests(subject: Subject): Promise<void> {
  const { server, workspace, row } = subject;
  if (row.kind === "evidence")
    throw new Error(`${row.id} is an evidence pack. Open the artifact that the tests are about.`);
  const found = await findTests(subject);
  if (!found) return;
  const heading = `Add Evidence for ${row.id}`;
  const pack = { uri: workspace.uri, kind: "evidence" };
  const { junit, reported } = found;
  let test = await askTests(heading, reported, []);
  while (test?.length) {
    const objection = await server.objectionTo("new", { ...pack, title: heading, test, junit });
    if (!objection) break;
    void vscode.window.showWarningMessage(plainText(objection));
    test = await askTests(heading, reported, test);
  }
  if (!test?.length) return;
  const covers = await askRequirements(heading, subject);
  if (!covers) return;
  const title = await askText({
    title: heading,
    placeHolder: "Title: what these tests show",
    objectionTo: (title) => server.objectionTo("new", { ...pack, title }),
  });
  if (!title) return;
  const link = [`informs:${pathOf(workspace, row)}`];
  await server.execute("new", { ...pack, title, link, test, junit, covers });
}

/** Reads the reports that config.yaml names. If it names none, asks for one. */
async function findTests({ server, workspace }: Subject) {
  const { uri } = workspace;
  const configured = await server.call("reportedTests", { uri });
  if (configured.reports.length > 0) return { junit: [], reported: configured };
  const junit = await server.testReports.ask(uri);
  return junit && { junit, reported: await server.call("reportedTests", { uri, junit }) };
}

async function askTests(
  title: string,
  { reports, tests }: ReportedTestList,
  selected: string[],
): Promise<string[] | undefined> {
  const selection = new Set(selected);
  const items = tests.map(({ name, status }) => ({
    name,
    label: plainText(name),
    description: status,
    picked: selection.has(name),
    iconPath: new vscode.ThemeIcon(STATUS_ICONS[status]),
  }));
  const [first, ...others] = reports.map(({ path, age }) => `${path} (${age})`);
  const source = others.length > 0 ? `${first} and ${others.length} more` : first;
  const picked = await vscode.window.showQuickPick(items, {
    title: plainText(title),
    placeHolder: plainText(`Pick tests from ${source}`),
    canPickMany: true,
    ignoreFocusOut: true,
    matchOnDescription: true,
  });
  return picked?.map(({ name }) => name);
}

/** Returns undefined if the user cancels. A decision without requirements needs no question. */
async function askRequirements(
  title: string,
  { server, workspace, row }: Subject,
): Promise<string[] | undefined> {
  const { requirements } = await server.call("requirements", { uri: row.uri, id: pathOf(workspace, row) });
  if (requirements.length === 0) return [];
  const items = requirements.map(({ id, state, text }) => ({
    label: id,
    description: plainText(`${state} · ${text}`),
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: plainText(title),
    placeHolder: "Pick the requirements that these tests cover, if any",
    canPickMany: true,
    ignoreFocusOut: true,
    matchOnDescription: true,
  });
  return picked?.map(({ label }) => label);
}
