// `tree/` builds the semantic tree of a document: the roles, names, states and text of what a
// person can see or operate. `build.ts` walks the DOM, and the other files each describe one aspect
// of a node. This file runs the walk, and repeats it if the visibility check changes a verdict.

import { MASK } from "../../protocol/find-secrets.ts";
import { markUnseen, withoutInvisible } from "../../protocol/hidden-text.ts";
import { textOf } from "../../protocol/tree.ts";
import { whileReading } from "../lib/dom.ts";
import type { Palette } from "../visibility/colours.ts";
import { Visibility } from "../visibility/index.ts";
import { TreeBuilder } from "./build.ts";
import type { BuiltTree } from "./context.ts";

/** `focused` has the agent's focus. `backdrop` is what lies under this document's frame. */
export function readElement(
  element: Element,
  focused: Element | null,
  backdrop?: Palette,
): BuiltTree {
  return whileReading(() => {
    const [first, last] = build(element, focused, backdrop);
    return finish(last, first.visibility);
  });
}

/** Adds what is known only after the walk and its review. */
export function finish({ names, tree }: TreeBuilder, reviewed: Visibility): BuiltTree {
  names.mark(visibleText);
  for (const frame of tree.frames) frame.node.backdrop = reviewed.backdropOf(frame.element);
  return tree;
}

/** In place of `innerText`, which includes text that is laid out but cannot be seen. */
export function visibleText(element: Element): string {
  return textOf(build(element, null)[1].tree.nodes);
}

/** Marks a selection from the first word that cannot be seen. A page can select what it hides. */
export function markSelection(text: string): string {
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
  const holder = range?.commonAncestorContainer;
  const element = holder instanceof Element ? holder : holder?.parentElement;
  // A selection in a field has no range of its own.
  if (!range || range.collapsed || !element) return withoutInvisible(text);
  const shown = build(element, null)[1].names.seen();
  const bare = (whole: string) => withoutInvisible(whole).replace(/\s/g, "").toLowerCase();
  // A mask stands for a secret that is visible.
  return text.split(MASK).every((part) => bare(shown).includes(bare(part)))
    ? withoutInvisible(text)
    : markUnseen(withoutInvisible(text), shown, 0);
}

/** Returns the first walk and the final one, which are the same if no verdict changed. */
function build(element: Element, focused: Element | null, backdrop?: Palette) {
  const walk = () => new TreeBuilder(element, new Visibility(backdrop), focused);
  const first = walk();
  return [first, first.visibility.review() ? walk() : first] as const;
}
