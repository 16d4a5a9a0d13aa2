/** The pass preview: a diff of the file against what a pass would make of it. */

import * as path from "node:path";
import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";
import { applyPassCommand, passesRequest, previewRequest, type PassPreview } from "./protocol";
import { Refresher } from "./refresher";
import { isOurs, type Server } from "./server";

const scheme = "irlens-preview";

/** One file under one pass. */
class Preview {
  readonly uri: vscode.Uri;
  readonly refresher: Refresher;
  result?: PassPreview;
  private readonly notes = vscode.languages.createDiagnosticCollection();
  private readonly status = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left, -1);

  constructor(
    private readonly server: Server,
    readonly source: vscode.TextDocument,
    readonly pass: string,
    private readonly changed: vscode.EventEmitter<vscode.Uri>,
  ) {
    this.uri = source.uri.with({ scheme, query: pass });
    this.refresher = new Refresher(
      () => this.refresh(),
      (message) => this.showStatus("warning", message),
    );
  }

  async refresh(): Promise<void> {
    const client = await this.server.running();
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(this.source);
    const result = await client.sendRequest(previewRequest, { textDocument, pass: this.pass });
    const notes = result.notes.map(({ range, message }) => {
      const place = client.protocol2CodeConverter.asRange(range);
      const note = new vscode.Diagnostic(place, message, vscode.DiagnosticSeverity.Information);
      note.source = this.pass;
      return note;
    });
    this.result = result;
    this.notes.set(this.source.uri, notes);
    if (result.edit) this.showStatus("check", "click to apply", "irlens.applyPreview");
    else this.showStatus("info", result.declined ?? "nothing to change");
    this.changed.fire(this.uri);
  }

  /** The server refuses if the file is no longer the one whose result is on show. */
  async apply(): Promise<boolean> {
    if (!this.result?.edit) return false;
    const client = await this.server.running();
    const textDocument = { uri: client.code2ProtocolConverter.asUri(this.source.uri), version: this.result.version };
    await client.sendRequest(ExecuteCommandRequest.type, {
      command: applyPassCommand,
      arguments: [{ textDocument, pass: this.pass }],
    });
    return true;
  }

  tabs(): vscode.Tab[] {
    const all = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    return all.filter(
      ({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.toString() === this.uri.toString(),
    );
  }

  dispose(): void {
    for (const part of [this.refresher, this.notes, this.status]) part.dispose();
  }

  private showStatus(icon: string, text: string, command?: string): void {
    this.status.text = `$(${icon}) ${this.pass}: ${text.length > 80 ? `${text.slice(0, 80)}…` : text}`;
    this.status.tooltip = text;
    this.status.command = command;
    this.status.show();
  }
}

/** There is one preview at a time. */
export class Previews implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: { dispose(): unknown }[];
  private current?: Preview;

  constructor(private readonly server: Server) {
    this.subscriptions = [
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(scheme, this),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document === this.current?.source) this.current.refresher.request();
      }),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        const wasDiff = closed.some(({ input }) => input instanceof vscode.TabInputTextDiff);
        if (wasDiff && this.current?.tabs().length === 0) this.replace(undefined);
      }),
      server.onDidStart(() => this.current?.refresher.request()),
    ];
  }

  provideTextDocumentContent(): string {
    return this.current?.result?.text ?? "";
  }

  async open(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const source = editor?.document.uri.scheme === scheme ? this.current?.source : editor?.document;
    if (!source || !isOurs(source)) throw new Error("Open an LLZK or LLVM IR file first.");
    const pass = await this.choosePass(source);
    if (!pass) return;
    await this.close();
    const preview = new Preview(this.server, source, pass, this.changed);
    this.replace(preview);
    await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: pass }, () => preview.refresh());
    await vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(preview.uri), source.languageId);
    const title = `${path.basename(source.fileName)} ↔ ${pass}`;
    await vscode.commands.executeCommand("vscode.diff", source.uri, preview.uri, title, { preview: false });
    await vscode.commands.executeCommand("workbench.action.compareEditor.focusSecondarySide");
  }

  async apply(): Promise<void> {
    const preview = this.current;
    if (preview && (await preview.apply())) {
      await vscode.window.showTextDocument(preview.source, { preview: false });
      await this.close();
    } else {
      void vscode.window.showInformationMessage("There is nothing to apply.");
    }
  }

  dispose(): void {
    this.replace(undefined);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private async choosePass(source: vscode.TextDocument): Promise<string | undefined> {
    const client = await this.server.running();
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(source);
    const passes = await client.sendRequest(passesRequest, { textDocument });
    const items = passes.map(({ name, summary }) => ({ label: name, detail: summary }));
    return (await vscode.window.showQuickPick(items, { placeHolder: "Pass to preview" }))?.label;
  }

  private async close(): Promise<void> {
    await vscode.window.tabGroups.close(this.current?.tabs() ?? []);
    this.replace(undefined);
  }

  private replace(preview: Preview | undefined): void {
    this.current?.dispose();
    this.current = preview;
    void vscode.commands.executeCommand("setContext", "irlens.isPreviewing", preview !== undefined);
  }
}
