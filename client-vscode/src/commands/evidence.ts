// The commands that take evidence from test reports and source files.
import * as vscode from "vscode";
import { plainText } from "../plainText";
import type { ReportedTest, ReportedTests } from "../protocol";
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
  const test = await askTests(`Add Evidence for ${row.id}`, found.reported);
  if (!test?.length) return;
  const pack = { uri: workspace.uri, kind: "evidence" };
  const title = await askText({
    title: `Add Evidence for ${row.id}`,
    placeHolder: "Title: what these tests show",
    objectionTo: (title) => server.objectionTo("new", { ...pack, title }),
  });
  if (!title) return;
  const link = [`informs:${pathOf(workspace, row)}`];
  await server.execute("new", { ...pack, title, link, test, junit: found.junit });
}

/** Reads the reports that config.yaml names. If it names none, asks for one. */
async function findTests({ server, workspace }: Subject) {
  const { uri } = workspace;
  const configured = await server.call("reportedTests", { uri });
  if (configured.reports.length > 0) return { junit: [], reported: configured };
  const files = await vscode.window.showOpenDialog({
    title: "Pick a JUnit XML report",
    defaultUri: vscode.Uri.joinPath(vscode.Uri.parse(uri), ".."),
    filters: { "JUnit XML": ["xml"] },
    canSelectMany: true,
  });
  if (!files) return undefined;
  const junit = files.map(({ fsPath }) => fsPath);
  return { junit, reported: await server.call("reportedTests", { uri, junit }) };
}

async function askTests(title: string, { reports, tests }: ReportedTests): Promise<string[] | undefined> {
  const items = tests.map(({ name, status }) => ({
    name,
    label: plainText(name),
    description: status,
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
