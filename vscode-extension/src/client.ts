/** The protocol client, with its raw errors kept in the log and its trace following the setting. */

import { homedir } from "node:os";
import * as vscode from "vscode";
import { CloseAction, ErrorAction, ExecuteCommandRequest, LanguageClient } from "vscode-languageclient/node";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import type { DocumentSelector, ErrorHandler, MessageSignature } from "vscode-languageclient/node";

const maxRestarts = 4;

export function isOvertaken(error: unknown): boolean {
  return error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified;
}

export function warn(error: unknown): void {
  const message = isOvertaken(error) ? "The file changed meanwhile. Try again." : (error as Error).message;
  void vscode.window.showWarningMessage(`irlens: ${message}`);
}

export class Client extends LanguageClient {
  /** Whether the server has ever answered. One that exits before that would only do so again. */
  hasStarted = false;

  constructor(command: string, documentSelector: DocumentSelector, log: vscode.LogOutputChannel, onGivingUp: () => void) {
    let restarts = 0;
    const errorHandler: ErrorHandler = {
      error: () => ({ action: ErrorAction.Continue, handled: true }),
      closed: () => {
        if (this.hasStarted && restarts++ < maxRestarts) return { action: CloseAction.Restart, handled: true };
        if (this.hasStarted) onGivingUp();
        return { action: CloseAction.DoNotRestart, handled: true };
      },
    };
    super(
      "irlens",
      { command, args: ["serve", "--stdio"], options: { cwd: homedir() } },
      {
        documentSelector,
        errorHandler,
        middleware: {
          sendRequest: (type, parameters, token, send) => explained(type, send(type, parameters, token)),
          provideCompletionItem: async (document, position, context, token, ask) => {
            const { version } = document;
            const items = await ask(document, position, context, token);
            return document.version !== version && hasLeftWord(document, position) ? [] : items;
          },
        },
        outputChannel: log,
        traceOutputChannel: tracing(log),
        initializationOptions: () => vscode.workspace.getConfiguration("irlens"),
        initializationFailedHandler: () => false,
      },
    );
  }

  /** Whoever made the request says in plain words what went wrong. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/**
 * If the user has begun another word by the time that completions arrive, the editor filters those by the new word
 * and does not ask again. It does ask again if there were none.
 */
function hasLeftWord(document: vscode.TextDocument, position: vscode.Position): boolean {
  const editor = vscode.window.activeTextEditor;
  return editor?.document === document && /[^\w$.]/.test(document.getText(new vscode.Range(position, editor.selection.active)));
}

/** The client passes over a lens that is out of date in silence, and shows other failures with their codes. */
async function explained<T>(type: string | MessageSignature, answer: Promise<T>): Promise<T> {
  if ((typeof type === "string" ? type : type.method) !== ExecuteCommandRequest.method) return answer;
  return answer.catch((error: unknown) => {
    warn(error);
    return null as T;
  });
}

/** The client traces only to a channel whose level is "Trace". This one has that level while the setting is on. */
function tracing(log: vscode.LogOutputChannel): vscode.LogOutputChannel {
  const level = () =>
    vscode.workspace.getConfiguration("irlens").get("trace.server") === "off" ? vscode.LogLevel.Info : vscode.LogLevel.Trace;
  const onDidChangeLogLevel: vscode.Event<vscode.LogLevel> = (listener) =>
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("irlens.trace.server")) listener(level());
    });
  return { ...log, logLevel: level(), onDidChangeLogLevel, trace: (message) => log.info(message), dispose: () => undefined };
}
