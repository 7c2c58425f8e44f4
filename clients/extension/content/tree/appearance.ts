// What a drawing of the page shows that its tree leaves out: pictures, and how elements are styled.
// Either may be all that tells one record from another.

import type { PageNode } from "../../protocol/tree.ts";
import { ancestry } from "../lib/dom.ts";
import { findElement, knownIds } from "../lib/element-ids.ts";
import type { Appearance } from "./drawing.ts";

const PICTURES = 'img, video, iframe, object, embed, svg, [style*="url("]';
const STYLING = /^(class|style|data-(state|active|selected|current))$/;
const KEYS = /^(value|onclick|data-.*|hx-.*)$/;
const MAX_PICTURES = 2000;
const MAX_NOTED_CONTROLS = 300;
const MAX_WRAPPERS = 2;
const MAX_PARTS = 4;

/**
 * Notes now what may change in place. The rest is read only after a redraw, from the elements that
 * it `removed`.
 */
export function noteAppearance(root: PageNode): (removed: Map<number, Element>) => Appearance {
  const { title } = document;
  const pictures = [...document.querySelectorAll(PICTURES)].slice(0, MAX_PICTURES);
  const sources = pictures.map(sourceOf);
  const looks = new Map<number, string>();
  const note = ({ id = 0, control, children }: PageNode): boolean => {
    if (control) looks.set(id, lookOf(findElement(id), true));
    return looks.size < MAX_NOTED_CONTROLS && (children?.every(note) ?? true);
  };
  note(root);
  return (removed) => {
    const elementOf = (id: number) => removed.get(id) ?? findElement(id);
    return {
      title,
      pictures: pictures.map((picture, index) => ({
        source: sources[index] ?? "",
        within: knownIds(ancestry(picture)),
      })),
      lookOf: ({ id = 0, control }) => looks.get(id) ?? lookOf(elementOf(id), !!control),
      keysOf: ({ id = 0 }) => keysOf(elementOf(id)),
    };
  };
}

function sourceOf(picture: Element): string {
  if (picture.localName === "svg") return picture.innerHTML;
  const source = ["src", "srcset", "data"].map((name) => picture.getAttribute(name) ?? "").join("");
  return (
    source || (picture.querySelector("source") ?? picture).getAttribute("src") || styleOf(picture)
  );
}

/** A tab may be marked on itself, on a wrapper, or on a part. */
function lookOf(element: Element | undefined, isControl: boolean): string {
  if (!element) return "";
  const styles = [styleOf(element)];
  let wrapper = element.parentElement;
  for (let left = MAX_WRAPPERS; isControl && left && wrapper?.childElementCount === 1; left--) {
    styles.push(styleOf(wrapper));
    wrapper = wrapper.parentElement;
  }
  let part = element.firstElementChild;
  for (let left = MAX_PARTS; left && part; left--, part = part.nextElementSibling)
    if (isControl || !knownIds([part]).length) styles.push(styleOf(part));
  return styles.filter(Boolean).join("\n");
}

function styleOf(element: Element): string {
  const names = element.getAttributeNames().filter((name) => STYLING.test(name));
  const values = names.map((name) => element.getAttribute(name)?.trim()).filter(Boolean);
  return [...(element.matches("b, strong, u") ? [element.localName] : []), ...values].join(" ");
}

/** The attributes that say what a control is for, less what differs among the options of a list. */
function keysOf(element: Element | undefined): string {
  const names = element?.getAttributeNames().filter((at) => KEYS.test(at) && !STYLING.test(at));
  const handler = element?.getAttribute("onclick")?.replace(/'[^']*'|"[^"]*"|\d+/g, "");
  return (names ?? []).sort().join() + (handler ?? "");
}
