// One server process and the LSP client that talks to it.
import { type ChildProcess, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { errorText } from "../plainText";
import type { BoundCommands } from "./boundCommands";
import { createClient } from "./languageClient";
import { PendingRequests } from "./pendingRequests";
import type { ServerCommand } from "./serverCommand";
import type { TestReports } from "./testReports";
import { reportUnedited } from "./unedited";

const REINSTALL_ADVICE =
  "Reinstall the extension, or install forgeplan-lsp yourself and set forgeplan.server.path to its location.";
const START_TIMEOUT_MS = 30_000;

export class Connection {
  readonly client: LanguageClient;
  /** Resolves with the reason when the process ends. */
  readonly ended: Promise<string>;
  private readonly child: ChildProcess;
  private readonly requests = new PendingRequests();
  private uneditedReports?: vscode.Disposable;

  constructor(
    private readonly command: ServerCommand,
    private readonly log: vscode.LogOutputChannel,
    actionCommands: BoundCommands,
    testReports: TestReports,
  ) {
    const { file, args, cwd, variables } = command;
    const env = { ...process.env, ...variables };
    log.info(`Starting ${[file, ...args].join(" ")} serve`);
    this.child = spawn(file, [...args, "serve"], { cwd, env, windowsHide: true });
    this.ended = exitReason(this.child);
    this.client = createClient(this.child, log, actionCommands, this.requests, testReports);
  }

  /** Throws if the process exits or does not answer. */
  async start(): Promise<void> {
    const timeout = sleep(START_TIMEOUT_MS, `it did not respond within ${START_TIMEOUT_MS / 1000} seconds`, {
      ref: false,
    });
    // If the process has died, its error output says more than the client's "connection closed".
    const started = this.client.start().catch((error) => sleep(1000, errorText(error)));
    const problem = await Promise.race([started, this.ended, timeout]);
    if (problem) {
      const failure = `The Forgeplan server did not start: ${problem}`;
      throw new Error(
        this.command.isBundled ? `${failure.replace(/\.$/, "")}. ${REINSTALL_ADVICE}` : failure,
      );
    }
    this.uneditedReports = reportUnedited(this.client);
  }

  async stop(): Promise<void> {
    this.uneditedReports?.dispose();
    if (this.client.isRunning()) {
      await this.client
        .stop()
        .catch((error) => this.log.warn(`The server did not shut down: ${errorText(error)}`));
    }
    this.requests.abandon();
    // Closed input ends a healthy server once it has finished any write. The signal is for a stuck one.
    this.child.stdin?.end();
    setTimeout(() => this.child.kill("SIGKILL"), 2000).unref();
  }
}

function exitReason(child: ChildProcess): Promise<string> {
  let stderr = "";
  child.stderr?.on("data", (chunk) => {
    stderr = (stderr + chunk).slice(-2000);
  });
  return new Promise((resolve) => {
    child.on("error", (error: NodeJS.ErrnoException) =>
      resolve(error.code === "ENOENT" ? `the file ${child.spawnfile} does not exist` : error.message),
    );
    child.on("close", (code, signal) => {
      const cause = signal ? `it was terminated by ${signal}` : `it exited with status ${code}`;
      resolve([cause, lastLine(stderr)].filter(Boolean).join(". "));
    });
  });
}

function lastLine(text: string): string {
  return text.trim().split(/\r?\n/).at(-1) ?? "";
}
