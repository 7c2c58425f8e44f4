// A pane is a part of a document that moves along one axis, by its scrollbar or by the wheel alone.

export type Axis = "x" | "y";

export interface PaneIds {
  axis: Axis;
  /** The nearest element that the browser scrolls. It may be the page. */
  scroller: number;
  /** Where the wheel is turned: the scroller, or a box inside it that a script may move. */
  box: number;
}

/** A stretch of an axis, in the viewport's coordinates. */
export interface Stretch {
  start: number;
  end: number;
}

export interface PaneState {
  /** The scroller's offset, which is negative in one that starts at its far end. */
  position: number;
  /** The length of the scroller's content. */
  extent: number;
  /** What the scroller shows. */
  view: Stretch;
  box: Stretch;
  /** For a box that is not the scroller: it changes when a script moves the content. */
  signature: string;
  /** Goes up with each change to the document. */
  version: number;
  /** A hidden document draws late, or not at all. */
  isHidden: boolean;
  /** In a hidden document: when it last painted a frame, or 0. */
  paintedAt: number;
}

/** `taken`: the page cancelled the event, as it does when it scrolls by script. */
export type WheelReceipt = "taken" | "ignored" | "missed";

/** The content script tells the page's own world to run the callbacks that wait for a frame. */
export const FRAME_EVENTS = { draw: "browserbridge-frame", remove: "browserbridge-frame-remove" };
