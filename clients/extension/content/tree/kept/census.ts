// The elements of a document that can change with no mutation, and its shadow roots.

import { mayHostShadowRoot, shadowRootOf } from "../../lib/dom.ts";
import type { Root } from "./sheets.ts";

const HAS_OWN_STATE = new Set(
  "input select textarea option button form fieldset img video audio object slot".split(" "),
);
const MOVES_BY_ITSELF = new Set("marquee animate animateMotion animateTransform set".split(" "));

export class Census {
  readonly roots: Root[] = [document];
  readonly stateful: Element[] = [];
  readonly moving: Element[] = [];
  readonly metadata: Element[] = [];
  count = 0;
  /** They have no shadow root, and may get one. */
  private readonly hosts: Element[] = [];

  constructor() {
    for (const root of this.roots) {
      const elements = root.querySelectorAll("*");
      const { length } = elements;
      this.count += length;
      // A NodeList's iterator is several times slower.
      for (let index = 0; index < length; index++) this.add(elements[index] as Element);
    }
  }

  /** For a document to which no element was added, and from which none was removed. */
  isCurrent(): boolean {
    return !this.hosts.some(shadowRootOf);
  }

  private add(element: Element): void {
    const tag = element.localName;
    const root = shadowRootOf(element);
    if (root) this.roots.push(root);
    else if (mayHostShadowRoot(tag)) this.hosts.push(element);
    if (HAS_OWN_STATE.has(tag) || tag.includes("-")) this.stateful.push(element);
    else if (MOVES_BY_ITSELF.has(tag)) this.moving.push(element.closest("svg") ?? element);
    else if (tag === "meta") this.metadata.push(element);
  }
}
