/** The requests that irlens adds to the protocol; docs/server.md describes them. */

import { RequestType } from "vscode-languageclient/node";
import type { Position, Range, TextDocumentIdentifier, WorkspaceEdit } from "vscode-languageclient/node";

interface InDocument {
  textDocument: TextDocumentIdentifier;
}

interface AtPosition extends InDocument {
  position: Position;
}

export interface Side {
  title: string;
  text: string;
}

/** What a pass did to a function in a dump, or only a message if there is no such change. */
export type Change =
  | { message: string; function: string; pass: string; position: Position; before: Side; after: Side }
  | { message: string; after?: undefined };

export interface PassPreview {
  version: number;
  text: string;
  notes: { range: Range; message: string }[];
  /** The notes in a sentence or two. */
  summary: string | null;
  otherFiles: { uri: string; text: string }[];
  edit: WorkspaceEdit | null;
  declined: string | null;
}

export type ViewKind = "cfg" | "zones" | "witnesses";
export type Parameters = Record<string, number>;

export interface View {
  title?: string;
  svg?: string | null;
  parameters?: Parameters;
  /** Among much else, how the text writes each parameter, and what the picture leaves out. */
  data?: { labels?: Record<string, string>; notes?: string[] };
  message?: string | null;
}

export const passesRequest = new RequestType<InDocument, { name: string; summary: string }[] | null, void>(
  "irlens/passes",
);
export const previewRequest = new RequestType<InDocument & { pass: string }, PassPreview, void>("irlens/previewPass");
export const viewRequest = new RequestType<
  AtPosition & { kind: ViewKind; parameters: Parameters },
  View,
  void
>("irlens/view");
export const pipelineRequest = new RequestType<InDocument & { pipeline: string }, PassPreview, void>(
  "irlens/previewPipeline",
);
export const passChangeRequest = new RequestType<AtPosition & { direction: string }, Change, void>("irlens/passChange");
export const lineOriginRequest = new RequestType<AtPosition, Change, void>("irlens/lineOrigin");
export const disassembleRequest = new RequestType<{ uri: string }, { text: string }, void>("irlens/disassemble");
