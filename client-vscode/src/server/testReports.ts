// Asks for test reports where config.yaml names none, and remembers the answer for each workspace.
import * as vscode from "vscode";
import type { ExecuteCommandParams } from "vscode-languageclient/node";
import { exists, forgeplanFolder } from "../documents";
import { plainText } from "../plainText";
import { type Failure, isFailure, type Verification } from "../protocol";

const VERIFY = "forgeplan.verify";

type Send = (request: ExecuteCommandParams) => Promise<unknown>;

interface Choice extends vscode.QuickPickItem {
  /** Undefined for the choice that opens the file dialog. */
  paths?: string[];
}

export class TestReports {
  constructor(private readonly memory: vscode.Memento) {}

  /** Sends a command. A lens, a step and a menu can all verify, so the question is asked here. */
  async sendWithReports(request: ExecuteCommandParams, send: Send): Promise<unknown> {
    const argument = verifyArgument(request);
    if (!argument) return send(request);
    const verify = (more: object) => send({ command: VERIFY, arguments: [{ ...argument, ...more }] });
    const trial = (await verify({ record: false, dry_run: true })) as Verification | Failure;
    if (isFailure(trial) || trial.reports.length > 0) return send(request);
    const checks = trial.packs.flatMap((pack) => pack.checks);
    const testChecks = checks.filter(({ check }) => "test" in check);
    if (testChecks.length === 0) return send(request);
    const others = testChecks.length < checks.length ? [{ label: "Skip the test checks", paths: [] }] : [];
    const junit = await this.ask(argument.uri, others);
    return junit ? verify({ junit }) : null;
  }

  /** Returns the paths of the reports for the workspace at `uri`, or undefined if the user cancels. */
  async ask(uri: string, others: Choice[] = []): Promise<string[] | undefined> {
    const place = vscode.Uri.parse(uri);
    const folder = forgeplanFolder(place) ?? place;
    const key = `testReports:${folder}`;
    const choices: Choice[] = [...(await this.lastUsed(key)), { label: "Pick a report…" }, ...others];
    const placeHolder = "Which JUnit XML report? Set fpf.test_reports in config.yaml to skip this question";
    const choice =
      choices.length > 1
        ? await vscode.window.showQuickPick(choices, { placeHolder, ignoreFocusOut: true })
        : choices[0];
    if (!choice || choice.paths) return choice?.paths;
    const files = await vscode.window.showOpenDialog({
      title: "Pick a JUnit XML report",
      defaultUri: vscode.Uri.joinPath(folder, ".."),
      filters: { "JUnit XML": ["xml"] },
      canSelectMany: true,
    });
    const paths = files?.map(({ fsPath }) => fsPath);
    if (paths) await this.memory.update(key, paths);
    return paths;
  }

  /** Not offered if one of them is gone, because its tests would fail as missing. */
  private async lastUsed(key: string): Promise<Choice[]> {
    const paths = this.memory.get<string[]>(key, []);
    const found = await Promise.all(paths.map((path) => exists(vscode.Uri.file(path))));
    if (paths.length === 0 || found.includes(false)) return [];
    const names = paths.map((path) => vscode.workspace.asRelativePath(path));
    return [{ label: plainText(names.join(", ")), description: "last used", paths }];
  }
}

/** The argument for `verify`, if the command verifies and names no report. */
function verifyArgument({ command, arguments: [given] = [] }: ExecuteCommandParams) {
  if (command === VERIFY) return given?.uri && !given.junit && !given.dry_run ? given : undefined;
  if (command !== "forgeplan.takeStep" || given?.kind !== "verify") return undefined;
  return { uri: given.uri, ids: [given.path], record: true };
}
