// Mouse and keyboard input, the same whether the debugger or the content script delivers it.

import type { Point } from "./tree.ts";

export interface MouseInput {
  type: "move" | "down" | "up";
  point: Point;
  button?: "left" | "right";
  clicks?: number;
  /** A move with the button down. */
  held?: boolean;
}

/** Between the content script and the dialog stand-ins in the page's own world. */
export const DIALOG_EVENTS = {
  opened: "browserbridge-dialog",
  opensWindow: "browserbridge-window",
  remove: "browserbridge-dialogs-end",
};

/**
 * The `tangentialPressure` of our trusted pointer events. A mouse or a finger has none, and no pen
 * measures so fine a one.
 */
export const POINTER_MARK = 2 ** -20;

/** Trusted input that the worker is about to send. */
export type AnnouncedInput = { key: string; code: string } | { text: string };

/** Between the content script and the shim for new tabs in the page's own world. */
export const NEW_TAB_EVENTS = {
  opens: "browserbridge-opens",
  submits: "browserbridge-submits",
  openNow: "browserbridge-open-now",
  remove: "browserbridge-opens-end",
};

/** Between the content script and the shim around `pushState`. */
export const ROUTE_EVENTS = {
  held: "browserbridge-route-held",
  resume: "browserbridge-route-resume",
  remove: "browserbridge-route-end",
};

/** Between the content script and the shim for the question whether to leave a page. */
export const LEAVE_EVENTS = {
  intercepted: "browserbridge-intercepted",
  overrule: "browserbridge-overrule",
  remove: "browserbridge-leave-end",
};

/** What a script has asked `window.open` for. */
export interface WindowRequest {
  id: number;
  /** The script has used the window's document. */
  isWritten: boolean;
  url: string;
  target: string;
  rel: string;
}

/** With Control and Meta, it opens the tabs that were put off. No keyboard has this pair. */
export const BACKGROUND_KEY = { key: "Enter", code: "F24" };

export type Modifier = "Alt" | "Control" | "Meta" | "Shift";

export interface Keystroke {
  key: string;
  code: string;
  keyCode: number;
  modifiers: Modifier[];
  /** What the key types, if anything. */
  text?: string;
  /** The editing command of a shortcut, which macOS does not derive from the keys. */
  command?: string;
}
