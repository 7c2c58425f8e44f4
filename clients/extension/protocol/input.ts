// Mouse and keyboard input, the same whether the debugger or the content script delivers it.

import type { Point } from "./tree.ts";

export interface MouseInput {
  type: "move" | "down" | "up";
  point: Point;
  button?: "left" | "right";
  clicks?: number;
  /** A move with the button down. */
  held?: boolean;
  modifiers?: Modifier[];
}

/**
 * The `tangentialPressure` of our trusted pointer events. A mouse or a finger has none, and no pen
 * measures so fine a one.
 */
export const POINTER_MARK = 2 ** -20;

/** In the message for a target that no scrolling brings into view. `diagnose` repeats it. */
export const OFF_SCREEN = "lies off the screen";

/**
 * What a key or a click of the person's does. `look`: it scrolls, or lands on no control. `edit`: it
 * types, or moves within a control. `repeat`: it presses the control that an agent pressed last.
 */
export type InputKind = "look" | "edit" | "press" | "repeat";

/** Trusted input that the worker is about to send. */
export type AnnouncedInput = { key: string; code: string } | { text: string };

/** With Control and Meta, it opens the tabs that were deferred. No keyboard has this pair. */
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

/** What the page says of a gesture. */
export interface Receipt {
  /**
   * `missed`: it would have landed elsewhere, and was held back.
   * `unfinished`: it began on the element, but no click came of it.
   * `halved`: the first of two clicks arrived, and the second was held back.
   */
  outcome: "nothing" | "missed" | "unfinished" | "halved" | "received";
  /** The page called `preventDefault` on the click. That is known a moment after the rest. */
  cancelled?: boolean;
  /** The element that the second click would have hit, and its ancestors. */
  cover?: number[];
  dragStarted: boolean;
  dropped: boolean;
}

/** `moving`: over this document. `left`: it has just gone from the page to the browser's controls. */
export type PersonsPointer = "moving" | "left" | "unseen";

/** Where a click reaches the target, now that the page has handled a move or a press of ours. */
export interface PointerReport {
  point?: Point;
  moving: boolean;
  personsPointer: PersonsPointer;
}

/** What the content script pushes about input, so that the worker need not ask. */
export type InputNotice =
  | { notice: "receipt"; receipt: Receipt }
  | { notice: "pointer"; after: "move" | "press"; report: PointerReport }
  | { notice: "blur"; isIntoFrame: boolean }
  | { notice: "hidden" };
