/** The server process: finding it, starting it, restarting it, and showing how it is. */

import * as vscode from "vscode";
import { State } from "vscode-languageclient/node";
import { Client } from "./client";
import { candidates, isProgram } from "./locate";

export const disassemblyScheme = "irlens-disassembly";

const selector = ["file", "untitled", disassemblyScheme].flatMap((scheme) =>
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
  private client?: Client;
  /** Starts and stops wait for each other here, so that two servers never run at once. */
  private queue = Promise.resolve();
  private isWanted = false;

  constructor() {
    this.status.name = "irlens";
    this.status.command = "irlens.showLog";
  }

  /** The extension is also active for text files, which may be dumps. Only a file of ours starts the server. */
  want(): Promise<void> {
    return this.isWanted ? this.queue : this.restart();
  }

  async running(): Promise<Client> {
    await this.want();
    if (!this.client?.isRunning()) throw new Error("The irlens server is not running; its log says why.");
    return this.client;
  }

  restart(): Promise<void> {
    this.isWanted = true;
    this.status.show();
    this.queue = this.stop()
      .then(() => this.start())
      .catch((error: unknown) => this.log.error(String(error)));
    return this.queue;
  }

  async restartIfWanted(): Promise<void> {
    if (this.isWanted) await this.restart();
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
    const fail = (state: string) => {
      this.showStatus("error", state);
      void offerRemedies(`${command} ${state}. The log has what it printed.`, "Show the Log");
    };
    const client = new Client(command, selector, this.log, () => fail("keeps stopping"));
    this.client = client;
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) this.showStatus("check", `is running: ${command}`);
      if (newState === State.Stopped) this.showStatus("error", "has stopped");
    });
    try {
      await client.start();
    } catch (error) {
      fail("exited as it started");
      throw error;
    }
    client.hasStarted = true;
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
    const problem = setting
      ? "The setting irlens.server.path names no program that may be run here."
      : "irlens is neither in the Python environment nor on PATH.";
    void offerRemedies(`${problem} Install it with "pipx install ." in a clone of irlens, or choose the program.`);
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

const remedies = {
  "Show the Log": "irlens.showLog",
  "Choose the Program": "irlens.chooseProgram",
  "Try Again": "irlens.restart",
};

async function offerRemedies(problem: string, ...more: (keyof typeof remedies)[]): Promise<void> {
  const choice = await vscode.window.showErrorMessage(problem, ...more, "Choose the Program", "Try Again");
  if (choice) await vscode.commands.executeCommand(remedies[choice]);
}

/** The dialog shows the files of the machine that the server runs on, also in a remote window. */
export async function chooseProgram(): Promise<void> {
  const [file] = (await vscode.window.showOpenDialog({ title: "Choose the irlens program", openLabel: "Choose" })) ?? [];
  if (!file) return;
  if (!isProgram(file.fsPath)) throw new Error(`${file.fsPath} is not a program that can be run.`);
  const settings = vscode.workspace.getConfiguration("irlens");
  // A value in the workspace's settings would hide one in the user's.
  const isInWorkspace = vscode.workspace.isTrusted && settings.inspect("server.path")?.workspaceValue !== undefined;
  if (settings.get("server.path") === file.fsPath) await vscode.commands.executeCommand("irlens.restart");
  else await settings.update("server.path", file.fsPath, !isInWorkspace);
}
