import * as vscode from "vscode";
import { recogniseLlzk } from "./mlir";
import { PicturePanel } from "./panel";
import { Previews } from "./preview";
import { Server } from "./server";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server();
  const previews = new Previews(server);
  const cfg = new PicturePanel(server, context.extensionUri, "cfg", "Control flow");
  const zones = new PicturePanel(server, context.extensionUri, "zones", "Zone timeline");
  const commands = {
    "irlens.previewPass": () => previews.open(),
    "irlens.applyPreview": () => previews.apply(),
    "irlens.showCfg": () => cfg.show(),
    "irlens.showZones": () => zones.show(),
    "irlens.restart": () => server.restart(),
    "irlens.showLog": () => server.log.show(true),
  };
  context.subscriptions.push(
    server,
    previews,
    cfg,
    zones,
    recogniseLlzk(),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("irlens.server")) void server.restart();
    }),
  );
  active = server;
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}
