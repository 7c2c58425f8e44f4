// The messages between the worker and the content script of one document.

import type { Keystroke } from "./input.ts";

/** Where a masked value is visible: this text in the element, or else all of the element. */
export interface SecretPlace {
  id: number;
  text?: string;
}

/** The CSS highlight that makes masked text transparent during a screenshot. */
export const MASK_HIGHLIGHT = "browserbridge-veil";

/** To one of the functions in `content/calls.ts`. */
export interface Call {
  id: number;
  name: string;
  args: unknown[];
  deadline: number;
}

export interface Reply {
  id: number;
  result?: unknown;
  error?: { code: string; message: string };
}

/** What the content script tells the worker unasked, because the page may be gone a moment later. */
export type Notice =
  | { notice: "received" }
  | { notice: "private parameters"; action: string; fields: [name: string, value?: string][] }
  | { notice: "toast"; text: string }
  | { notice: "error"; text: string }
  | { notice: "blocked popup"; url: string }
  | { notice: "new tab" }
  | { notice: "navigation"; id: number; url: string; method: string; opensTab: boolean }
  | { notice: "picker" }
  | { notice: "departure held" }
  | { notice: "dialog"; type: string; message: string }
  | { notice: "input"; stray?: { stroke?: Keystroke } }
  | { notice: "blob"; url: string; base64: string };
