// A name may come from an attribute or from hidden text. A short one is normal for an icon or a
// field. One that says much more than the page shows is marked as hidden.

import { HIDDEN, markUnseen } from "../../protocol/hidden-text.ts";
import { FIELD_ROLES, type PageNode, textOf } from "../../protocol/tree.ts";
import { labelsOf, referencedBy } from "../lib/dom.ts";

// In letters that are nowhere near the element.
const MAX_FOR_AN_ICON = 40;
const MAX_BESIDE_WORDS = 24;
const NEAR_TEXTS = 15;
const MAX_NEAR_TEXT_LENGTH = 600;

interface Named {
  element: Element;
  node: PageNode;
  /** How many texts had been seen when it was reached. */
  at: number;
  /** A text inside it has the room to be read, and still cannot be. */
  hidesText: boolean;
}

export class HiddenNames {
  readonly texts: string[] = [];
  readonly named: Named[] = [];

  noteText(text: string): void {
    this.texts.push(text);
  }

  seen(): string {
    return this.texts.join(" ");
  }

  note(element: Element, node: PageNode, hidesText: boolean): void {
    const length = node.name?.length ?? 0;
    if (node.unseen || !(hidesText || length > MAX_BESIDE_WORDS)) return;
    if (!node.control || node.name !== textOf(node.children ?? []))
      this.named.push({ element, node, at: this.texts.length, hidesText });
  }

  /** Call after the walk. `shownIn` gives the text that a person sees in an element. */
  mark(shownIn: (element: Element) => string): void {
    for (const { element, node, at, hidesText } of this.named) {
      const { name = "", children = [] } = node;
      const own = node.control ? textOf(children) : "";
      const hasWords = /\p{L}{2}/u.test(own);
      const hidesWords = hasWords && hidesText && !FIELD_ROLES.has(node.role);
      if (hidesWords && !element.matches("[aria-label], [aria-labelledby]")) {
        node.name = own.slice(0, name.length);
        continue;
      }
      const most = hasWords ? MAX_BESIDE_WORDS : MAX_FOR_AN_ICON;
      const near = this.texts
        .slice(Math.max(0, at - NEAR_TEXTS), at + NEAR_TEXTS)
        .map((text) => text.slice(0, MAX_NEAR_TEXT_LENGTH));
      const inside = element instanceof HTMLInputElement && node.role === "button" && element.value;
      const seen = [own, inside || node.placeholder, ...near].join(" ");
      if (markUnseen(name, seen, most) === name) continue;
      node.name = markUnseen(name, [seen, ...sourcesOf(element).map(shownIn)].join(" "), most);
    }
  }
}

function sourcesOf(element: Element): Element[] {
  return [
    ...labelsOf(element),
    ...referencedBy(element, "aria-labelledby"),
    ...element.querySelectorAll(":scope > caption, :scope > legend"),
  ];
}

/** For a field whose own text cannot be seen. An editor draws the same text beside it. */
export function markValue(field: Element, node: PageNode): void {
  const bare = (text = "") => text.replace(/\s/g, "");
  const around = field.parentElement?.parentElement ?? field.parentElement;
  if (!bare(around?.innerText).includes(bare(node.value).slice(0, MAX_FOR_AN_ICON)))
    node.value = HIDDEN + node.value;
}
