/** An MLIR file that is marked as LLZK gets LLZK's highlighting and buttons. */

import * as vscode from "vscode";

const marker = /\b(llzk|veridise)\.lang\b/;

export function recogniseLlzk(): vscode.Disposable {
  // A change of language opens the document again, and one that the user makes must stand.
  const switched = new WeakSet<vscode.TextDocument>();
  const recognise = (document: vscode.TextDocument) => {
    if (document.languageId === "mlir" && !switched.has(document) && marker.test(document.getText())) {
      switched.add(document);
      void vscode.languages.setTextDocumentLanguage(document, "llzk");
    }
  };
  vscode.workspace.textDocuments.forEach(recognise);
  return vscode.workspace.onDidOpenTextDocument(recognise);
}
