import * as vscode from "vscode";
import type { Position } from "vscode-languageclient/node";
import { registerBitcode } from "./bitcode";
import { warn } from "./client";
import { Dumps } from "./dumps";
import { PicturePanel } from "./panel";
import { Previews } from "./preview";
import type { ViewKind } from "./protocol";
import { recogniseLanguages } from "./recognise";
import { chooseProgram, isOurs, Server } from "./server";
import { Texts } from "./texts";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server();
  const texts = new Texts();
  const previews = new Previews(server, texts);
  const dumps = new Dumps(server, texts);
  const panels = {
    cfg: new PicturePanel(server, context.extensionUri, "cfg", "Control flow"),
    zones: new PicturePanel(server, context.extensionUri, "zones", "Zone timeline"),
    witnesses: new PicturePanel(server, context.extensionUri, "witnesses", "Two witnesses"),
  };
  const commands = {
    "irlens.previewPass": () => previews.open(),
    "irlens.applyPreview": () => previews.apply(),
    "irlens.showCfg": () => panels.cfg.show(),
    "irlens.showZones": () => panels.zones.show(),
    "irlens.showWitnesses": () => panels.witnesses.show(),
    "irlens.previousChange": () => dumps.show("previous"),
    "irlens.nextChange": () => dumps.show("next"),
    "irlens.currentChange": () => dumps.show("current"),
    "irlens.lineOrigin": () => dumps.show("origin"),
    "irlens.chooseProgram": chooseProgram,
    "irlens.restart": () => server.restart(),
    "irlens.showLog": () => server.log.show(true),
  };
  const serve = (document: vscode.TextDocument) => {
    if (isOurs(document)) void server.want();
  };
  context.subscriptions.push(
    server,
    previews,
    dumps,
    ...Object.values(panels),
    texts.register(),
    registerBitcode(server),
    recogniseLanguages(),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, () => plainly(run))),
    vscode.commands.registerCommand("irlens.showView", (kind: ViewKind, uri: string, position: Position) =>
      panels[kind].showAt(uri, position),
    ),
    vscode.workspace.onDidOpenTextDocument(serve),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restartIfWanted()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("irlens.server")) void server.restartIfWanted();
    }),
  );
  active = server;
  vscode.workspace.textDocuments.forEach(serve);
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}

/** The editor would show a command's error in a modal dialog that speaks of commands. */
async function plainly(run: () => unknown): Promise<void> {
  try {
    await run();
  } catch (error) {
    warn(error);
  }
}
