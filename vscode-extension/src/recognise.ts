/** Files that are ours by their content: MLIR that is marked as LLZK, and pass dumps under any name. */

import * as vscode from "vscode";

const llzkMarker = /\b(llzk|veridise)\.lang\b/;
const banners = { llvm: /^(; |# )?\*\*\* IR Dump /m, llzk: /^\/\/ -----\/\/ IR Dump /m };
const linesSearched = 5000;

/** The language of the IR in a pass dump; undefined for any other document. */
export function dumpLanguage(document: vscode.TextDocument): string | undefined {
  const head = document.getText(new vscode.Range(0, 0, linesSearched, 0));
  return Object.entries(banners).find(([, banner]) => banner.test(head))?.[0];
}

function languageOf(document: vscode.TextDocument): string | undefined {
  if (document.languageId === "mlir") return llzkMarker.test(document.getText()) ? "llzk" : dumpLanguage(document);
  return ["plaintext", "log"].includes(document.languageId) ? dumpLanguage(document) : undefined;
}

export function recogniseLanguages(): vscode.Disposable {
  // A change of language opens the document again, and one that the user makes must stand.
  const switched = new WeakSet<vscode.TextDocument>();
  const recognise = (document: vscode.TextDocument) => {
    const language = switched.has(document) || document.uri.scheme === "output" ? undefined : languageOf(document);
    if (language) {
      switched.add(document);
      void vscode.languages.setTextDocumentLanguage(document, language);
    }
  };
  vscode.workspace.textDocuments.forEach(recognise);
  return vscode.workspace.onDidOpenTextDocument(recognise);
}
