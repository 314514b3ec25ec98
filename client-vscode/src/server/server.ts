// The server as the rest of the extension sees it: its state and its requests, across restarts and crashes.
import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";
import type { Step } from "../buckets";
import { coalesce } from "../coalesce";
import { errorText } from "../plainText";
import { type Failure, isFailure, type OverviewUpdate, type Results, type TrustMap } from "../protocol";
import { BoundCommands } from "./boundCommands";
import { Connection } from "./connection";
import { ServerGone } from "./pendingRequests";
import { serverCommand } from "./serverCommand";
import { TestReports } from "./testReports";

/** While "loading" the server takes requests, but has not yet sent every row. */
export type ServerState =
  | { name: "idle" | "starting" | "loading" }
  | { name: "running"; version: string }
  | { name: "failed"; error: unknown };

export interface PlacesToFix {
  message: string;
  /** `line` starts at 1. */
  places: { uri: string; line: number; why: string }[];
}

const NOT_RUNNING = 'The Forgeplan server is not running. Run "Forgeplan: Show Log" to see why.';
const CRASH_WINDOW_MS = 180_000;
const CRASH_LIMIT = 3;

export class Server {
  state: ServerState = { name: "idle" };
  private readonly stateChanges = new vscode.EventEmitter<ServerState>();
  readonly onDidChangeState = this.stateChanges.event;
  private readonly overviewUpdates = new vscode.EventEmitter<OverviewUpdate>();
  readonly onOverviewUpdate = this.overviewUpdates.event;
  private readonly workspaceChanges = new vscode.EventEmitter<string>();
  /** Anything in the workspace with this URI changed, even if no row did. */
  readonly onDidChangeWorkspace = this.workspaceChanges.event;
  private readonly placesToFix = new vscode.EventEmitter<PlacesToFix>();
  readonly onPlacesToFix = this.placesToFix.event;

  private connection?: Connection;
  readonly actionCommands = new BoundCommands();
  readonly testReports: TestReports;
  private crashes: number[] = [];
  private disposed = false;
  private readonly scheduleLaunch = coalesce(0, () => this.relaunch());

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.testReports = new TestReports(context.workspaceState);
  }

  get isBusy(): boolean {
    return this.state.name === "starting" || this.state.name === "loading";
  }

  startIfIdle(): void {
    if (this.state.name === "idle") this.restart();
  }

  /** Overlapping restarts collapse into one. */
  restart(): void {
    this.setState({ name: "starting" });
    this.scheduleLaunch();
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    this.actionCommands.dispose();
    await this.stop();
  }

  /** Runs one of the server's commands. A refusal is thrown as an error. */
  async call<Name extends keyof Results>(name: Name, argument: object): Promise<Results[Name]> {
    return accepted(await this.execute(name, argument));
  }

  /** Like `call`, but returns a refusal. Use it for commands whose outcome the server shows. */
  async execute<Name extends keyof Results>(name: Name, argument: object): Promise<Results[Name] | Failure> {
    const params = { command: `forgeplan.${name}`, arguments: [argument] };
    return (await this.client()).sendRequest(ExecuteCommandRequest.type, params);
  }

  /** Returns why the server would refuse an edit, or undefined if it would not. Changes nothing. */
  async objectionTo(name: keyof Results, argument: object): Promise<string | undefined> {
    const result = await this.execute(name, { ...argument, dry_run: true }).catch(() => undefined);
    return isFailure(result) ? failureText(result) : undefined;
  }

  /** The server asks where there is a choice, and shows the outcome. */
  async takeStep(workspace: string, step: Pick<Step, "kind" | "path">): Promise<void> {
    const params = { command: "forgeplan.takeStep", arguments: [{ ...step, uri: workspace }] };
    await (await this.client()).sendRequest(ExecuteCommandRequest.type, params);
  }

  async trustMap(uri: vscode.Uri): Promise<TrustMap | null> {
    const client = await this.client();
    return accepted(
      await client.sendRequest<TrustMap | Failure | null>("forgeplan/trustMap", { uri: uri.toString() }),
    );
  }

  /** Waits for a start that is under way. */
  async client(): Promise<LanguageClient> {
    this.startIfIdle();
    while (this.state.name === "starting") await this.nextState();
    if (!this.connection) throw new Error(NOT_RUNNING);
    return this.connection.client;
  }

  /** Waits until a starting server has sent every row. */
  async ready(): Promise<void> {
    while (this.isBusy) await this.nextState();
    if (this.state.name === "failed") throw new Error(NOT_RUNNING);
  }

  private async relaunch(): Promise<void> {
    this.setState({ name: "starting" });
    await this.stop();
    try {
      await this.launch();
    } catch (error) {
      await this.stop();
      this.fail(error);
    }
  }

  private async launch(): Promise<void> {
    const command = await serverCommand(this.context);
    if (this.disposed) return;
    const connection = new Connection(command, this.log, this.actionCommands, this.testReports);
    const { client } = connection;
    this.connection = connection;
    client.onNotification("forgeplan/overview", (update: OverviewUpdate) => {
      if (this.connection === connection) this.overviewUpdates.fire(update);
    });
    client.onNotification("forgeplan/changed", ({ workspace }: { workspace: string }) => {
      if (this.connection === connection) this.workspaceChanges.fire(workspace);
    });
    client.onNotification("forgeplan/placesToFix", (places: PlacesToFix) => this.placesToFix.fire(places));

    await connection.start();
    void connection.ended.then((reason) => this.connection === connection && this.recover(reason));
    await client.sendNotification("forgeplan/subscribe", {});
    this.setState({ name: "loading" });
    // Not awaited: a restart must not have to wait for a long or stuck scan.
    void this.finishLoading(connection);
  }

  private async finishLoading(connection: Connection): Promise<void> {
    const { client } = connection;
    try {
      await client.sendRequest("forgeplan/ready", {});
    } catch (error) {
      if (error instanceof ServerGone) return;
      this.log.warn(`The server did not report that it was ready: ${errorText(error)}`);
    }
    if (this.connection !== connection || this.state.name !== "loading") return;
    const version = client.initializeResult?.serverInfo?.version ?? "";
    this.log.info(`The server is running: forgeplan-lsp ${version}`);
    this.setState({ name: "running", version });
  }

  private recover(reason: string): void {
    void this.stop();
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_WINDOW_MS), now];
    if (this.crashes.length < CRASH_LIMIT) {
      this.log.warn(`The server stopped, and is being restarted: ${reason}`);
      this.restart();
    } else {
      this.crashes = [];
      this.fail(new Error(`The Forgeplan server keeps stopping: ${reason}`));
    }
  }

  private async stop(): Promise<void> {
    const { connection } = this;
    this.connection = undefined;
    await connection?.stop();
  }

  private fail(error: unknown): void {
    this.log.error(errorText(error));
    if (!this.disposed) this.setState({ name: "failed", error });
  }

  private nextState(): Promise<void> {
    return new Promise((resolve) => {
      const listener = this.onDidChangeState(() => {
        listener.dispose();
        resolve();
      });
    });
  }

  private setState(state: ServerState): void {
    this.state = state;
    this.stateChanges.fire(state);
  }
}

function accepted<Result>(result: Result | Failure): Result {
  if (isFailure(result)) throw new Error(failureText(result));
  return result;
}

function failureText({ error, _next_action }: Failure): string {
  return `${error} ${_next_action}`;
}
