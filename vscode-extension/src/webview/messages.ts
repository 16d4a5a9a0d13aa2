/** What passes between a picture's panel and its page. Lines count from 1. */

import type { Parameters, View } from "../protocol";

export type ToPage = { type: "draw"; view: View } | { type: "cursor"; line: number };

export type FromPage =
  | { type: "ready" }
  | { type: "reveal"; line: number }
  | { type: "parameters"; parameters: Parameters };
