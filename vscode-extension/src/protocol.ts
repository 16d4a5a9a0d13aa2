/** The requests that irlens adds to the protocol; docs/server.md describes them. */

import { RequestType } from "vscode-languageclient/node";
import type { Position, Range, TextDocumentIdentifier, WorkspaceEdit } from "vscode-languageclient/node";

interface InDocument {
  textDocument: TextDocumentIdentifier;
}

export interface PassPreview {
  version: number;
  text: string;
  notes: { range: Range; message: string }[];
  edit: WorkspaceEdit | null;
  declined: string | null;
}

export type ViewKind = "cfg" | "zones";
export type Parameters = Record<string, number>;

export interface View {
  title?: string;
  svg?: string | null;
  parameters?: Parameters;
  /** Among much else, how the text writes each parameter. */
  data?: { labels?: Record<string, string> };
  message?: string | null;
}

export const passesRequest = new RequestType<InDocument, { name: string; summary: string }[], void>("irlens/passes");
export const previewRequest = new RequestType<InDocument & { pass: string }, PassPreview, void>("irlens/previewPass");
export const viewRequest = new RequestType<
  InDocument & { kind: ViewKind; position: Position; parameters: Parameters },
  View,
  void
>("irlens/view");
export const applyPassCommand = "irlens.applyPass";
