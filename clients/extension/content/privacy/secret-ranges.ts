// Where in the document the text is that the worker has masked.

import type { SecretPlace } from "../../protocol/content-messages.ts";
import { MASK } from "../../protocol/find-secrets.ts";
import { shadowRootOf } from "../lib/dom.ts";
import { findElement } from "../lib/element-ids.ts";

// What the tree leaves out of a text, or writes in another way.
const UNCOUNTED = /[\s\p{Cf}]/gu;

/** An element stands for a field, and for a text that cannot be found in it. */
export function rangesOf(places: SecretPlace[]): (Range | Element)[] {
  const byElement = Map.groupBy(places, ({ id }) => findElement(id));
  return [...byElement].flatMap<Range | Element>(([element, inside]) => {
    if (!element) return [];
    const nodes = textNodesOf(element);
    const texts = nodes.map(({ data }) => data.replace(UNCOUNTED, ""));
    const wanted = new Set(inside.map(({ text = "" }) => text.replace(UNCOUNTED, "")));
    const found = [...wanted].map((text) => (text ? rangesOfText(nodes, texts, text) : []));
    return found.every((ranges) => ranges.length) ? found.flat() : [element];
  });
}

function textNodesOf(parent: Node, found: Text[] = []): Text[] {
  const shadowRoot = parent instanceof Element && shadowRootOf(parent);
  if (shadowRoot) textNodesOf(shadowRoot, found);
  for (let child = parent.firstChild; child; child = child.nextSibling) {
    if (child instanceof Text) found.push(child);
    else textNodesOf(child, found);
  }
  return found;
}

/** One range for each text node that has a part in it, since a range cannot leave a shadow root. */
function rangesOfText(nodes: Text[], texts: string[], wanted: string): Range[] {
  const whole = texts.join("");
  const ranges = [];
  let [index, start] = [0, 0];
  for (let at = whole.indexOf(wanted); at >= 0; at = whole.indexOf(wanted, at + wanted.length)) {
    for (let from = at; from < at + wanted.length; ) {
      while (start + (texts[index] as string).length <= from)
        start += (texts[index++] as string).length;
      const to = Math.min(at + wanted.length, start + (texts[index] as string).length);
      const node = nodes[index] as Text;
      const range = new Range();
      range.setStart(node, offsetOf(node, from - start));
      range.setEnd(node, offsetOf(node, to - start - 1) + 1);
      ranges.push(range);
      from = to;
    }
  }
  return ranges;
}

/** Where the character is that has `count` counted ones before it. */
function offsetOf({ data }: Text, count: number): number {
  let offset = count;
  for (const { index, 0: skipped } of data.matchAll(UNCOUNTED)) {
    if (index > offset) break;
    offset += skipped.length;
  }
  return offset;
}

/** The selected text, with a mask for each part of a secret in it, however small. */
export function maskedSelection(places: SecretPlace[], focused: Element | null): string {
  const selection = getSelection();
  let text = selection?.toString() ?? "";
  if (!selection?.rangeCount || !text) return "";
  const selected = selection.getRangeAt(0);
  for (const place of rangesOf(places)) {
    if (place instanceof Element) {
      if (place === focused || selected.intersectsNode(place)) return MASK;
      continue;
    }
    const node = place.startContainer as Text;
    // A selection inside a shadow root does not tell where it is.
    if (node.getRootNode() !== selected.startContainer.getRootNode()) {
      if (text.includes(`${place}`) || node.data.includes(text.trim())) return MASK;
    } else if (selected.intersectsNode(node)) {
      const start = node === selected.startContainer ? selected.startOffset : 0;
      const end = node === selected.endContainer ? selected.endOffset : node.length;
      const [from, to] = [Math.max(place.startOffset, start), Math.min(place.endOffset, end)];
      if (from >= to) continue;
      const part = node.data.slice(from, to);
      if (!text.includes(part) || to - from < `${place}`.length) return MASK;
      text = text.replaceAll(part, MASK);
    }
  }
  return text;
}
