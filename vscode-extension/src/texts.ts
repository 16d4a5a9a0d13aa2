/** Read-only documents that the extension makes, for the sides of its diffs. */

import * as vscode from "vscode";
import type { Side } from "./protocol";

export const textScheme = "irlens-preview";

/**
 * A file system, and no content provider: "Save" in a diff saves both sides, and of a provider's document it
 * opens "Save As" on the user's own file. A read-only file is passed over.
 */
export class Texts implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private readonly files = new Map<string, { content: Buffer; mtime: number }>();
  private clock = Date.now();

  register(): vscode.Disposable {
    return vscode.workspace.registerFileSystemProvider(textScheme, this, { isCaseSensitive: true, isReadonly: true });
  }

  set(uri: vscode.Uri, text: string): void {
    // The byte order mark overrides the user's `files.encoding`.
    this.files.set(uri.toString(), { content: Buffer.from(`\ufeff${text}`), mtime: ++this.clock });
    this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }

  async open(uri: vscode.Uri, languageId: string): Promise<void> {
    await vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(uri), languageId);
  }

  /** Forgets the texts, and closes the diffs that show them. */
  async close(uris: vscode.Uri[]): Promise<void> {
    await vscode.window.tabGroups.close(uris.flatMap(diffTabs), true);
    for (const uri of uris) this.files.delete(uri.toString());
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const mtime = this.files.get(uri.toString())?.mtime ?? 0;
    return { type: vscode.FileType.File, ctime: 0, mtime, size: this.readFile(uri).length };
  }

  /** A tab that outlives its window is empty. */
  readFile(uri: vscode.Uri): Uint8Array {
    return this.files.get(uri.toString())?.content ?? new Uint8Array();
  }

  watch = () => new vscode.Disposable(() => undefined);
  readDirectory = () => [];
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions();
}

/** The diffs that have `uri` on their right. */
export function diffTabs(uri: vscode.Uri): vscode.Tab[] {
  const all = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return all.filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.toString() === uri.toString());
}

/** Shows a diff in the group of `neighbour`, or else in a new one below: it needs the whole width. */
export async function showDiffBelow(sides: vscode.Uri[], title: string, neighbour?: vscode.Tab): Promise<void> {
  const { executeCommand } = vscode.commands;
  if (!neighbour) await executeCommand("workbench.action.newGroupBelow");
  const viewColumn = neighbour?.group.viewColumn ?? vscode.ViewColumn.Active;
  await executeCommand("vscode.diff", ...sides, title, { viewColumn, preserveFocus: true, preview: false });
  if (!neighbour) await executeCommand("workbench.action.focusAboveGroup");
}

/** A diff of two texts below the editor. Each takes the place of the last. */
export class Comparison {
  private shown: vscode.Uri[] = [];
  private static count = 0;

  constructor(private readonly texts: Texts) {}

  async show(title: string, sides: [Side, Side], languageId: string): Promise<void> {
    const last = this.shown;
    this.shown = [];
    for (const side of sides) {
      const path = `/${side.title.replaceAll("/", "∕")}`;
      const uri = vscode.Uri.from({ scheme: textScheme, path, query: String(++Comparison.count) });
      this.texts.set(uri, side.text);
      await this.texts.open(uri, languageId);
      this.shown.push(uri);
    }
    await showDiffBelow(this.shown, title, last.flatMap(diffTabs)[0]);
    await this.texts.close(last);
  }
}
