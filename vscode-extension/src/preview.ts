/** The pass preview: a diff of the file against what a pass, or a pipeline of `opt`, would make of it. */

import * as path from "node:path";
import * as vscode from "vscode";
import { isOvertaken } from "./client";
import { passesRequest, pipelineRequest, previewRequest, type PassPreview } from "./protocol";
import { Refresher } from "./refresher";
import { isOurs, type Server } from "./server";
import { diffTabs, showDiffBelow, textScheme, type Texts } from "./texts";

type Transform = { pass: string } | { pipeline: string };

const maxTriesToApply = 5;

/** One file under one pass. */
class Preview {
  readonly name: string;
  readonly refresher: Refresher;
  /** The other files that the pass changes, each of which has its own diff. */
  others: vscode.Uri[] = [];
  isClosed = false;
  private readonly notes = vscode.languages.createDiagnosticCollection();
  private readonly status = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left, -1);

  constructor(
    private readonly server: Server,
    private readonly texts: Texts,
    readonly source: vscode.TextDocument,
    private readonly transform: Transform,
  ) {
    this.name = "pass" in transform ? transform.pass : transform.pipeline;
    this.refresher = new Refresher(
      async () => this.showOthers(await this.run()),
      (message) => this.showStatus("warning", message),
    );
  }

  resultOf(file: vscode.Uri): vscode.Uri {
    const shown = path.posix.resolve("/", vscode.workspace.asRelativePath(file));
    return vscode.Uri.from({ scheme: textScheme, path: shown, query: `${this.name} of ${file.path}` });
  }

  async open(selection: vscode.Selection): Promise<void> {
    const result = await this.run();
    const { uri, languageId } = this.source;
    await this.texts.open(this.resultOf(uri), languageId);
    await vscode.commands.executeCommand("vscode.diff", uri, this.resultOf(uri), this.titleOf(uri), { selection, preview: false });
    await this.showOthers(result);
    await vscode.commands.executeCommand("workbench.action.compareEditor.focusSecondarySide");
    const left = vscode.window.visibleTextEditors.filter((editor) => editor.document === this.source);
    for (const editor of left) {
      editor.selection = selection;
      editor.revealRange(selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }

  /** Runs the pass on the text as it is now, so a keystroke just before is no obstacle. Gives the pass's notes. */
  async apply(): Promise<string | null> {
    const client = await this.server.running();
    for (let tries = 0; tries < maxTriesToApply; tries++) {
      const result = await this.run().catch((error: unknown) => {
        if (!isOvertaken(error)) throw error;
      });
      if (!result) continue;
      if (!result.edit) throw new Error(`${this.name}: ${result.declined ?? "there is nothing to change"}.`);
      if (await this.showOthers(result)) throw new Error(`${this.name} now changes other files too. Look at them, then apply it.`);
      const edit = await client.protocol2CodeConverter.asWorkspaceEdit(result.edit);
      if (client.validateWorkspaceEdit(result.edit) && (await vscode.workspace.applyEdit(edit))) return result.summary;
    }
    throw new Error(`${this.name} was not applied: a file is read-only, or keeps changing.`);
  }

  dispose(): void {
    this.isClosed = true;
    for (const part of [this.refresher, this.notes, this.status]) part.dispose();
  }

  private async run(): Promise<PassPreview> {
    const client = await this.server.running();
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(this.source);
    const result = await ("pass" in this.transform
      ? client.sendRequest(previewRequest, { textDocument, ...this.transform })
      : client.sendRequest(pipelineRequest, { textDocument, ...this.transform }));
    if (this.isClosed) return result;
    const notes = result.notes.map(({ range, message }) => {
      const place = client.protocol2CodeConverter.asRange(range);
      const note = new vscode.Diagnostic(place, message, vscode.DiagnosticSeverity.Information);
      note.source = this.name;
      return note;
    });
    this.notes.set(this.source.uri, notes);
    this.texts.set(this.resultOf(this.source.uri), result.text);
    const noted = notes.length ? ` (${notes.length} note${notes.length > 1 ? "s" : ""} in Problems)` : "";
    const files = result.otherFiles.length ? ` to ${result.otherFiles.length + 1} files` : "";
    if (result.edit) this.showStatus("check", `click to apply${files}${noted}`, "irlens.applyPreview");
    else this.showStatus("info", (result.declined ?? "nothing to change") + noted, "workbench.actions.view.problems");
    return result;
  }

  /** Tells whether there was a file among them that had not been shown. */
  private async showOthers(result: PassPreview): Promise<boolean> {
    if (this.isClosed) return false;
    const shown = this.others;
    this.others = result.otherFiles.map(({ uri, text }) => {
      this.texts.set(this.resultOf(vscode.Uri.parse(uri)), text);
      return vscode.Uri.parse(uri);
    });
    const without = (all: vscode.Uri[], some: vscode.Uri[]) => all.filter((a) => !some.some((b) => a.path === b.path));
    const added = without(this.others, shown);
    for (const file of added) {
      await this.texts.open(this.resultOf(file), this.source.languageId);
      const [neighbour] = this.others.flatMap((other) => diffTabs(this.resultOf(other)));
      await showDiffBelow([file, this.resultOf(file)], this.titleOf(file), neighbour);
    }
    await this.texts.close(without(shown, this.others).map((file) => this.resultOf(file)));
    return added.length > 0;
  }

  private titleOf(file: vscode.Uri): string {
    return `${path.basename(file.path)} ↔ ${this.name}`;
  }

  private showStatus(icon: string, text: string, command?: string): void {
    this.status.text = `$(${icon}) ${this.name}: ${text.length > 80 ? `${text.slice(0, 80)}…` : text}`;
    this.status.tooltip = text;
    this.status.command = command;
    this.status.show();
  }
}

/** There is one preview at a time. */
export class Previews {
  private readonly subscriptions: { dispose(): unknown }[];
  private current?: Preview;
  private isApplying = false;
  private lastPipeline = "";

  constructor(
    private readonly server: Server,
    private readonly texts: Texts,
  ) {
    this.subscriptions = [
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        // The result may depend on a file that includes this one, or that it includes.
        if (contentChanges.length && isOurs(document) && !this.isApplying) this.current?.refresher.request();
      }),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        const result = this.current?.resultOf(this.current.source.uri);
        const isOurDiff = ({ input }: vscode.Tab) =>
          input instanceof vscode.TabInputTextDiff && input.modified.toString() === result?.toString();
        if (result && closed.some(isOurDiff) && diffTabs(result).length === 0) void this.close();
      }),
      server.onDidStart(() => this.current?.refresher.request()),
    ];
  }

  async open(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const source = editor?.document.uri.scheme === textScheme ? this.current?.source : editor?.document;
    if (!editor || !source || !isOurs(source)) throw new Error("Open an LLZK or LLVM IR file first.");
    const { selection } = editor;
    const transform = await this.choose(source);
    if (!transform) return;
    await this.close();
    const preview = new Preview(this.server, this.texts, source, transform);
    this.replace(preview);
    try {
      await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: preview.name }, () =>
        preview.open(selection),
      );
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  /** A second click, while the first is being carried out, is ignored. */
  async apply(): Promise<void> {
    const preview = this.current;
    if (!preview || this.isApplying) return;
    this.isApplying = true;
    try {
      const notes = await preview.apply();
      if (notes) void vscode.window.showInformationMessage(`${preview.name}: ${notes}`);
      await this.close();
    } finally {
      this.isApplying = false;
    }
  }

  dispose(): void {
    this.replace(undefined);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private async choose(source: vscode.TextDocument): Promise<Transform | undefined> {
    const client = await this.server.running();
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(source);
    const passes = (await client.sendRequest(passesRequest, { textDocument })) ?? [];
    const [program, example] = source.languageId === "llvm" ? ["opt", "instcombine,gvn"] : ["llzk-opt", "cse,canonicalize"];
    const outside = { label: `A pipeline of ${program}…`, detail: `Runs the installed ${program} with passes that you type` };
    const items = [...passes.map(({ name, summary }) => ({ label: name, detail: summary })), outside];
    const chosen = await vscode.window.showQuickPick(items, { placeHolder: "Pass to preview" });
    if (chosen !== outside) return chosen && { pass: chosen.label };
    const prompt = `The passes for ${program} to run`;
    const pipeline = await vscode.window.showInputBox({ prompt, placeHolder: example, value: this.lastPipeline });
    if (!pipeline) return undefined;
    this.lastPipeline = pipeline;
    return { pipeline };
  }

  private async close(): Promise<void> {
    const preview = this.current;
    if (!preview) return;
    this.replace(undefined);
    const files = [...preview.others, preview.source.uri];
    // A file with unsaved changes takes the place of its diff, whose closing would otherwise ask about them.
    for (const file of files) {
      const isDirty = vscode.workspace.textDocuments.some((open) => open.uri.toString() === file.toString() && open.isDirty);
      const [tab] = diffTabs(preview.resultOf(file));
      if (tab && (isDirty || file === preview.source.uri)) {
        await vscode.window.showTextDocument(file, { viewColumn: tab.group.viewColumn, preview: false });
      }
    }
    await this.texts.close(files.map((file) => preview.resultOf(file)));
  }

  private replace(preview: Preview | undefined): void {
    this.current?.dispose();
    this.current = preview;
    void vscode.commands.executeCommand("setContext", "irlens.isPreviewing", preview !== undefined);
  }
}
