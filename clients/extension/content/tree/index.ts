// Reads an element as a person sees it.

import { MASK } from "../../protocol/find-secrets.ts";
import { markUnseen, withoutInvisible } from "../../protocol/hidden-text.ts";
import { textOf } from "../../protocol/tree.ts";
import type { Palette } from "../visibility/colours.ts";
import { Sight } from "../visibility/index.ts";
import { type Reading, Walk } from "./build.ts";
import { forgetRowAround } from "./row-cache.ts";

/** `backdrop` is what lies under this document, if it is in a frame. */
export function readElement(
  element: Element,
  focused: Element | null,
  backdrop?: Palette,
): Reading {
  const [first, last] = walks(element, focused, backdrop);
  // The second walk takes over rows from the first.
  for (const walk of new Set([first, last])) walk.names.mark(shownText);
  for (const frame of last.reading.frames)
    frame.node.backdrop = first.sight.backdropOf(frame.element);
  return last.reading;
}

/** In place of `innerText`, which has all that is laid out. */
export function shownText(element: Element): string {
  return textOf(walks(element, null)[1].reading.nodes);
}

/** Marks a selection from the first word that cannot be seen. A page can select what it hides. */
export function markSelection(text: string): string {
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
  const holder = range?.commonAncestorContainer;
  const element = holder instanceof Element ? holder : holder?.parentElement;
  // A selection in a field has no range of its own.
  if (!range || range.collapsed || !element) return withoutInvisible(text);
  const shown = walks(element, null)[1].names.seen();
  const bare = (whole: string) => withoutInvisible(whole).replace(/\s/g, "").toLowerCase();
  // A mask stands for a secret that is on show.
  return text.split(MASK).every((part) => bare(shown).includes(bare(part)))
    ? withoutInvisible(text)
    : markUnseen(withoutInvisible(text), shown, 0);
}

function walks(element: Element, focused: Element | null, backdrop?: Palette): [Walk, Walk] {
  const first = new Walk(element, new Sight(backdrop), focused);
  const overturned = first.sight.review();
  for (const node of overturned) forgetRowAround(node);
  return [first, overturned.length ? new Walk(element, new Sight(backdrop), focused) : first];
}
