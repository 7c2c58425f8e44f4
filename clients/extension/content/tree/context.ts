// What a walk over the DOM hands down to each element, and what it gives in the end.

import type { PageNode } from "../../protocol/tree.ts";
import type { Rect } from "../visibility/rects.ts";
import type { Surface } from "../visibility/surface.ts";
import type { RowSpan } from "./lists.ts";
import type { TextContext } from "./text.ts";

export interface PlacedNode {
  element: Element;
  node: PageNode;
  rect: DOMRect;
}

export interface BuiltTree {
  nodes: PageNode[];
  shadowRoots: ShadowRoot[];
  /** What may lie over the page, and what it may cover. */
  layers: PlacedNode[];
  controlsInView: PlacedNode[];
  frames: { element: Element; node: PageNode }[];
  /** The fields whose text may be in a script. */
  editors: PageNode[];
}

/** What an element inherits from its ancestors. */
export interface Context extends TextContext {
  depth: number;
  surface: Surface | undefined;
  /** The part of the viewport that its scrollers leave open; none inside a row out of view. */
  view: Rect | undefined;
  pointer: boolean;
  /** A `roleless` one is clickable without a role, and may hold actions of its own. */
  inControl?: "widget" | "roleless";
  button?: Element;
  rows?: RowSpan;
  /** The children that a script has placed, in whatever order. */
  placed: PlacedNode[];
  /** It may look different than in the last tree. */
  isRestyled?: boolean;
}
