/** Pass dumps: stepping through the changes to a function, and finding the pass that made a line. */

import * as vscode from "vscode";
import { lineOriginRequest, passChangeRequest } from "./protocol";
import { dumpLanguage } from "./recognise";
import { isOurs, type Server } from "./server";
import { Comparison, textScheme, type Texts } from "./texts";

export class Dumps {
  private readonly comparison: Comparison;
  private readonly subscription = vscode.window.onDidChangeActiveTextEditor(() => this.follow());
  private readonly reopening = vscode.workspace.onDidOpenTextDocument(() => this.follow());
  /** The dump last worked in. It stays that while the user looks into the diff. */
  private editor?: vscode.TextEditor;
  /** Each step starts where the one before has put the cursor. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: Server,
    texts: Texts,
  ) {
    this.comparison = new Comparison(texts);
    this.follow();
  }

  show(question: "previous" | "next" | "current" | "origin"): Promise<void> {
    const done = this.queue.then(() => this.step(question));
    this.queue = done.catch(() => undefined);
    return done;
  }

  dispose(): void {
    this.subscription.dispose();
    this.reopening.dispose();
  }

  private async step(question: "previous" | "next" | "current" | "origin"): Promise<void> {
    const editor = vscode.window.visibleTextEditors.find(({ document }) => document === this.editor?.document);
    if (!editor) throw new Error("Open a pass dump first, such as the output of opt -print-after-all.");
    const client = await this.server.running();
    const place = client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active);
    const change = await (question === "origin"
      ? client.sendRequest(lineOriginRequest, place)
      : client.sendRequest(passChangeRequest, { ...place, direction: question }));
    if (!change.after || question === "origin") void vscode.window.showInformationMessage(change.message);
    if (!change.after) return;
    const position = client.protocol2CodeConverter.asPosition(change.position);
    editor.selection = new vscode.Selection(position, position);
    // Without a pass, the line is as old as the dump.
    const title = `${change.pass} on ${change.function}`;
    if (change.pass) await this.comparison.show(title, [change.before, change.after], editor.document.languageId);
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  private follow(): void {
    const editor = vscode.window.activeTextEditor;
    if (!editor || editor.document.uri.scheme === textScheme) return;
    this.editor = isOurs(editor.document) && dumpLanguage(editor.document) ? editor : undefined;
    void vscode.commands.executeCommand("setContext", "irlens.isDump", this.editor !== undefined);
  }
}
