/** Bitcode and MLIR bytecode, opened as the read-only text that an installed disassembler makes of them. */

import * as vscode from "vscode";
import { disassembleRequest } from "./protocol";
import { disassemblyScheme, type Server } from "./server";

/** The added ending gives the text its language. */
function textOf(file: vscode.Uri): vscode.Uri {
  return file.with({ scheme: disassemblyScheme, path: file.path + (/\.mlirbc$/i.test(file.path) ? ".llzk" : ".ll") });
}

export function registerBitcode(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.{bc,mlirbc}");
  for (const event of [watcher.onDidChange, watcher.onDidCreate]) event((file) => changed.fire(textOf(file)));

  /** Fetched before the document is opened, since the editor buries a provider's error in its own words. */
  const fetched = new Map<string, string>();
  const disassemble = async (text: vscode.Uri) => {
    const client = await server.running();
    const file = text.with({ scheme: "file", path: text.path.replace(/\.\w+$/, "") });
    return (await client.sendRequest(disassembleRequest, { uri: client.code2ProtocolConverter.asUri(file) })).text;
  };

  const replace = async (file: vscode.Uri, panel: vscode.WebviewPanel) => {
    const text = textOf(file);
    try {
      fetched.set(text.path, await disassemble(text));
      changed.fire(text);
      await vscode.window.showTextDocument(text, { viewColumn: panel.viewColumn });
      panel.dispose();
    } catch (error) {
      const message = (error as Error).message.replace(/[<&]/g, (mark) => `&#${mark.charCodeAt(0)};`);
      panel.webview.html = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">
        <h3>irlens cannot show this file as text</h3><p>${message}</p>
        <p>To open it in another way, run "View: Reopen Editor With…".</p>`;
    }
  };

  return vscode.Disposable.from(
    changed,
    watcher,
    vscode.workspace.registerTextDocumentContentProvider(disassemblyScheme, {
      onDidChange: changed.event,
      provideTextDocumentContent(text) {
        const ready = fetched.get(text.path);
        fetched.delete(text.path);
        return ready ?? disassemble(text);
      },
    }),
    // Only a custom editor can take over a binary file. This one hands it on to the text editor.
    vscode.window.registerCustomEditorProvider("irlens.bitcode", {
      openCustomDocument: (uri: vscode.Uri) => ({ uri, dispose: () => undefined }),
      resolveCustomEditor: ({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel) => void replace(uri, panel),
    }),
  );
}
