/** A panel beside the editor with the server's picture of the code at the cursor. */

import * as vscode from "vscode";
import type { Position } from "vscode-languageclient/node";
import { viewRequest, type Parameters, type ViewKind } from "./protocol";
import { Refresher } from "./refresher";
import { isOurs, type Server } from "./server";
import type { FromPage, ToPage } from "./webview/messages";

export class PicturePanel {
  private panel?: vscode.WebviewPanel;
  private editor?: vscode.TextEditor;
  /** The values that the user has set, by file and function. */
  private readonly parameters = new WeakMap<vscode.TextDocument, Map<string | undefined, Parameters>>();
  private shown?: { document: vscode.TextDocument; title?: string };
  private readonly refresher: Refresher;
  private readonly subscriptions: { dispose(): unknown }[];

  constructor(
    private readonly server: Server,
    private readonly root: vscode.Uri,
    private readonly kind: ViewKind,
    private readonly title: string,
  ) {
    this.refresher = new Refresher(
      () => this.refresh(),
      (message) => this.post({ type: "draw", view: { message } }),
    );
    this.subscriptions = [
      this.refresher,
      vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document === this.editor?.document) this.follow(this.editor);
      }),
      server.onDidStart(() => this.follow(this.editor)),
    ];
  }

  show(): void {
    if (this.panel) this.panel.reveal(undefined, true);
    else this.panel = this.create();
    this.follow(vscode.window.activeTextEditor);
  }

  /** For a lens, which may be far from the cursor. */
  async showAt(uri: string, { line, character }: Position): Promise<void> {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    await vscode.window.showTextDocument(document, { selection: new vscode.Range(line, character, line, character) });
    this.show();
  }

  dispose(): void {
    this.panel?.dispose();
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      `irlens.${this.kind}`,
      this.title,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: ["dist", "media"].map((name) => vscode.Uri.joinPath(this.root, name)) },
    );
    panel.webview.html = page(panel.webview, this.root);
    panel.webview.onDidReceiveMessage((message: FromPage) => this.receive(message));
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (!editor || !isOurs(editor.document)) return;
    this.editor = editor;
    if (this.panel?.visible) this.refresher.request();
  }

  private async refresh(): Promise<void> {
    if (!this.editor || this.editor.document.isClosed) throw new Error("Open an LLZK or LLVM IR file.");
    const { document, selection } = this.editor;
    const client = await this.server.running();
    const place = client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.active);
    const ask = (parameters: Parameters) => client.sendRequest(viewRequest, { ...place, kind: this.kind, parameters });
    // Only the answer tells which function the cursor is in.
    let view = await ask({});
    this.shown = { document, title: view.title };
    const chosen = this.parameters.get(document)?.get(view.title);
    if (chosen) view = { ...view, svg: null, ...(await ask(chosen)) };
    this.post({ type: "draw", view });
    this.post({ type: "cursor", line: selection.active.line + 1 });
  }

  private receive(message: FromPage): void {
    if (message.type === "reveal") {
      void this.reveal(message.line);
      return;
    }
    if (message.type === "parameters" && this.shown) {
      const { document, title } = this.shown;
      const all = this.parameters.get(document) ?? new Map<string | undefined, Parameters>();
      this.parameters.set(document, all.set(title, { ...all.get(title), ...message.parameters }));
    }
    this.refresher.request();
  }

  private async reveal(line: number): Promise<void> {
    if (!this.editor) return;
    const { document, viewColumn } = this.editor;
    const text = document.lineAt(Math.min(line, document.lineCount) - 1);
    const start = new vscode.Position(text.lineNumber, text.firstNonWhitespaceCharacterIndex);
    await vscode.window.showTextDocument(document, { viewColumn, selection: new vscode.Range(start, start) });
  }

  private post(message: ToPage): void {
    void this.panel?.webview.postMessage(message);
  }
}

function page(webview: vscode.Webview, root: vscode.Uri): string {
  const file = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(root, name)).toString();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${file("media/picture.css")}">
  </head>
  <body>
    <header>
      <h1 id="title"></h1>
      <span id="parameters"></span>
      <button id="smaller" title="Zoom out" aria-label="Zoom out">−</button>
      <button id="larger" title="Zoom in" aria-label="Zoom in">+</button>
      <button id="fit" title="Fit to the panel's width">Fit</button>
    </header>
    <p id="message" role="status">Drawing…</p>
    <div id="key"></div>
    <main id="canvas"></main>
    <script src="${file("dist/picture.js")}"></script>
  </body>
</html>`;
}
