/** The server process: finding it, starting it, restarting it, and showing how it is. */

import { homedir } from "node:os";
import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";
import { candidates, isProgram } from "./locate";

const selector = ["file", "untitled"].flatMap((scheme) =>
  ["llzk", "llvm", "mlir"].map((language) => ({ scheme, language })),
);

export function isOurs(document: vscode.TextDocument): boolean {
  return vscode.languages.match(selector, document) > 0;
}

/** The part of the Python extension's API that we use. */
interface PythonApi {
  environments: { getActiveEnvironmentPath(): { path: string } };
}

export class Server {
  readonly log = vscode.window.createOutputChannel("irlens", { log: true });
  private readonly status = vscode.window.createStatusBarItem("irlens.status", vscode.StatusBarAlignment.Left);
  private readonly started = new vscode.EventEmitter<void>();
  readonly onDidStart = this.started.event;
  private client?: LanguageClient;
  /** Starts and stops wait for each other here, so that two servers never run at once. */
  private queue = Promise.resolve();

  constructor() {
    this.status.name = "irlens";
    this.status.command = "irlens.showLog";
    this.status.show();
  }

  async running(): Promise<LanguageClient> {
    await this.queue;
    if (!this.client?.isRunning()) throw new Error("The irlens server is not running; its log says why.");
    return this.client;
  }

  restart(): Promise<void> {
    this.queue = this.stop()
      .then(() => this.start())
      .catch((error: unknown) => {
        this.log.error(`The server did not start: ${String(error)}`);
        this.showStatus("error", "did not start");
      });
    return this.queue;
  }

  stop(): Promise<void> {
    this.queue = this.queue.then(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
    });
    return this.queue;
  }

  dispose(): void {
    for (const part of [this.status, this.started, this.log]) part.dispose();
  }

  private async start(): Promise<void> {
    this.showStatus("loading~spin", "is starting");
    const command = await this.find();
    if (!command) return;
    this.client = new LanguageClient(
      "irlens",
      { command, args: ["serve", "--stdio"], options: { cwd: homedir() } },
      {
        documentSelector: selector,
        outputChannel: this.log,
        initializationOptions: () => vscode.workspace.getConfiguration("irlens"),
      },
    );
    this.client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) this.showStatus("check", `is running: ${command}`);
      if (newState === State.Stopped) this.showStatus("error", "has stopped");
    });
    await this.client.start();
    this.started.fire();
  }

  private async find(): Promise<string | undefined> {
    const setting = vscode.workspace.getConfiguration("irlens").get<string>("server.path", "");
    const { isTrusted, workspaceFolders = [] } = vscode.workspace;
    const interpreter = isTrusted && !setting ? await this.interpreter() : undefined;
    const folders = workspaceFolders.map((folder) => folder.uri.fsPath);
    for (const file of candidates({ setting, interpreter, folders, isTrusted, environment: process.env })) {
      if (isProgram(file)) {
        this.log.info(`Using ${file}`);
        return file;
      }
      this.log.info(`Not at ${file}`);
    }
    this.showStatus("error", "was not found");
    void explainAbsence(setting);
    return undefined;
  }

  private async interpreter(): Promise<string | undefined> {
    try {
      const python = await vscode.extensions.getExtension<PythonApi>("ms-python.python")?.activate();
      return python?.environments.getActiveEnvironmentPath().path;
    } catch (error) {
      this.log.warn(`The Python extension gave no interpreter: ${String(error)}`);
      return undefined;
    }
  }

  private showStatus(icon: string, state: string): void {
    this.status.text = `$(${icon}) irlens`;
    this.status.tooltip = `The irlens server ${state}`;
    this.status.backgroundColor = icon === "error" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
  }
}

async function explainAbsence(setting: string): Promise<void> {
  const problem = setting
    ? "The setting irlens.server.path names no program that may be run here."
    : "irlens is neither in the Python environment nor on PATH.";
  const choice = await vscode.window.showErrorMessage(
    `${problem} Install it with "pipx install ." in a clone of irlens, or set the path to it.`,
    "Set the Path",
    "Try Again",
  );
  if (choice === "Try Again") await vscode.commands.executeCommand("irlens.restart");
  else if (choice) await vscode.commands.executeCommand("workbench.action.openSettings", "irlens.server.path");
}
