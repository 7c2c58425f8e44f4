// The messages between the worker and the content script of one document.

import type { ActivityNotice } from "./activity.ts";
import type { InputKind, InputNotice, Keystroke } from "./input.ts";
import type { ToolEnd } from "./page-tools.ts";

/** Where a masked value is visible: this text in the element, or else all of the element. */
export interface SecretPlace {
  id: number;
  text?: string;
}

/** The CSS highlight that makes masked text transparent during a screenshot. */
export const MASK_HIGHLIGHT = "browserbridge-veil";

/** The browser's own prompts that a page can bring up. */
export const PROMPT_TYPES = [
  "print",
  "permission",
  "sign-in",
  "open in app",
  "full screen",
  "share",
  "payment",
  "file picker",
  "picker",
] as const;
export type PromptType = (typeof PROMPT_TYPES)[number];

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
  | ActivityNotice
  | InputNotice
  | { notice: "private parameters"; action: string; fields: [name: string, value?: string][] }
  | { notice: "toast"; text: string }
  | { notice: "error"; text: string }
  | { notice: "blocked popup"; url: string }
  | { notice: "new tab" }
  | { notice: "navigation"; id: number; url: string; method: string; opensTab: boolean }
  | { notice: "picker" }
  | { notice: "prompt"; type: PromptType; subject: string }
  | { notice: "copied"; text: string; length: number }
  | { notice: "rewritten" }
  | { notice: "tool ended"; end: ToolEnd }
  | { notice: "departure held" }
  | { notice: "dialog"; type: string; message: string }
  | { notice: "input"; kind: InputKind; stray?: { stroke?: Keystroke } }
  | { notice: "blob"; url: string; base64: string };
