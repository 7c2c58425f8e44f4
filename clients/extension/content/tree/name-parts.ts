// The separate texts that a name is made of, such as the title and the price on a card, or a label
// without its hint. A step may call the element by one of them. Markup alone does not show that
// two texts are separate, since "<b>Don't</b> save" is one phrase. Their layout does.

import { FIELD_ROLES, type PageNode } from "../../protocol/tree.ts";
import { labelsOf, referencedBy, textNodesIn } from "../lib/dom.ts";
import { heightOf, type Rect, widthOf } from "../visibility/rects.ts";
import type { Surface } from "../visibility/surface.ts";
import { tidy } from "./names.ts";

interface ShownText {
  node: Text;
  text: string;
  box: Rect;
  surface: Surface;
  /** A `<br>` comes before it. */
  startsLine: boolean;
  /** It is in a button, which may be one of several in a row. */
  button: Element | undefined;
}

const MAX_TEXTS = 60;
const MAX_PLAIN_TEXTS = 8;
// Gaps, in heights of a line. A space is about a quarter of that.
const GAP_BETWEEN_BOXES = 0.4;
const GAP_IN_A_PHRASE = 0.8;
const COUNT = /^\p{Nd}[\p{Nd}., ]*[km]?\+?$/iu;
const BRACKETED = /^[([（].*[)\]）]$/;

export class NameParts {
  private readonly texts: ShownText[] = [];
  private readonly labelled: [Element, PageNode][] = [];
  private startsLine = false;

  get count(): number {
    return this.texts.length;
  }

  noteBreak(): void {
    this.startsLine = true;
  }

  noteText(node: Text, text: string, box: Rect, surface: Surface, button?: Element): void {
    this.texts.push({ node, text, box, surface, startsLine: this.startsLine, button });
    this.startsLine = false;
  }

  /** `from` is what `count` was when the walk entered the element. Gives whether layout counted. */
  describe(element: Element, node: PageNode, from: number): boolean {
    if (FIELD_ROLES.has(node.role) || node.role.endsWith("group"))
      this.labelled.push([element, node]);
    const count = this.count - from;
    const isOneRun = node.children?.length === 1 && node.children[0]?.role === "text";
    const hasParts =
      node.control || node.role === "heading" || (isOneRun && count <= MAX_PLAIN_TEXTS);
    if (count < 2) return false;
    const texts = hasParts ? this.texts.slice(from, from + MAX_TEXTS) : [];
    // The last one may go on beyond the limit.
    const parts = partsOf(texts, element, node).slice(0, count > MAX_TEXTS ? -1 : undefined);
    if (parts.length) node.parts = parts;
    if (element.localName === "p" && !node.control) {
      const spans = [...element.querySelectorAll(":scope > :is(span, a:not([href]))")];
      if (spans.length)
        node.spans = spans.slice(0, MAX_TEXTS).map((span) => tidy(span.textContent));
    }
    return hasParts;
  }

  /** Call after the walk, since a label may follow its field. Gives the labels with several texts. */
  describeLabels(): Element[] {
    const measured: Element[] = [];
    let byNode: Map<Text, ShownText> | undefined;
    for (const [element, node] of this.labelled) {
      const named = referencedBy(element, "aria-labelledby");
      const legend = element.localName === "fieldset" && element.querySelector(":scope > legend");
      const labels = named.length ? named : legend ? [legend] : labelsOf(element);
      const nodes = labels.flatMap((label) => textNodesIn(label, MAX_TEXTS));
      if (nodes.length < 2) continue;
      measured.push(...labels);
      byNode ??= new Map(this.texts.map((text) => [text.node, text]));
      const texts = nodes.flatMap((text) => byNode?.get(text) ?? []);
      const parts = partsOf(texts, element, node);
      if (parts.length) node.parts = [...(node.parts ?? []), ...parts];
    }
    return measured;
  }
}

function partsOf(texts: ShownText[], element: Element, { role }: PageNode): string[] {
  const isButton = role === "button";
  const phrases: ShownText[][] = [];
  for (const [index, text] of texts.entries()) {
    const before = texts[index - 1];
    if (before && !areSeparate(before, text, isButton)) phrases.at(-1)?.push(text);
    else phrases.push([text]);
  }
  const isLabel = FIELD_ROLES.has(role) || role.endsWith("group");
  const own = phrases
    .filter(([first]) => !first?.button || first.button === element)
    .map((phrase) => withoutDecoration(phrase));
  const parts = (isButton ? titleOf(own) : own)
    .flatMap((phrase) => [phrase, isLabel ? withoutHint(phrase) : withoutFigure(phrase)])
    .filter((phrase) => phrase.length && phrase.length < texts.length)
    .map(joined);
  return [...new Set(parts)].filter(Boolean);
}

/** What follows in smaller or lighter type only explains a title. In the same type it may go on. */
function titleOf(phrases: ShownText[][]): ShownText[][] {
  const [title, ...rest] = phrases.filter((phrase) => phrase.some(isWord));
  const first = title?.find(isWord);
  if (!title || !first) return [];
  const explains = (text: ShownText) =>
    sizeOf(text) < sizeOf(first) || weightOf(text) < weightOf(first);
  return rest.flat().filter(isWord).every(explains) ? [title] : [];
}

function sizeOf({ surface }: ShownText): number {
  return Number.parseFloat(surface.style.fontSize);
}

function weightOf({ surface }: ShownText): number {
  return Number.parseFloat(surface.style.fontWeight);
}

function isWord(text: ShownText): boolean {
  return /\p{L}/u.test(text.text) && !isDecoration(text);
}

function areSeparate(one: ShownText, other: ShownText, isButton: boolean): boolean {
  if (one.surface === other.surface) return false;
  if (one.button !== other.button || other.startsLine) return true;
  const [first, second] = [blockOf(one.surface), blockOf(other.surface)];
  if (!shareLine(one.box, other.box)) return first !== second;
  const areBlocks = first !== second && !isButton && [first, second].every(isBlockByMarkup);
  if (
    areBlocks &&
    !first.element.contains(second.element) &&
    !second.element.contains(first.element)
  )
    return true;
  const least = first !== second && !isButton ? GAP_BETWEEN_BOXES : GAP_IN_A_PHRASE;
  return gapBetween(one.box, other.box) >= least * Math.min(heightOf(one.box), heightOf(other.box));
}

function blockOf(surface: Surface): Surface {
  let at = surface;
  while (at.parent && /^(inline|contents|ruby)/.test(at.display)) at = at.parent;
  return at;
}

/** A flex container also makes a block of each `<b>` and `<span>` in a phrase. */
function isBlockByMarkup({ element, display }: Surface): boolean {
  return display === "table-cell" || /^(div|p|li|d[dt]|h\d)$/.test(element.localName);
}

function shareLine(one: Rect, other: Rect): boolean {
  const shared = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
  return shared > Math.min(heightOf(one), heightOf(other)) / 2;
}

function gapBetween(one: Rect, other: Rect): number {
  return Math.max(other.left - one.right, one.left - other.right);
}

/** Without the badges, keys and icons at its ends, each of which is an element of its own. */
function withoutDecoration(phrase: ShownText[]): ShownText[] {
  if (phrase.length < 2) return phrase;
  const words = phrase.filter(isWord);
  const [first, last] = [words[0], words.at(-1)];
  if (!first || !last) return phrase;
  const isKept = (text: ShownText) =>
    words.some(({ surface }) => surface === text.surface)
      ? text.text.trim() !== "+"
      : !isDecoration(text);
  return phrase.slice(phrase.findIndex(isKept), phrase.findLastIndex(isKept) + 1);
}

function isDecoration({ text, box, surface }: ShownText): boolean {
  const word = text.trim();
  if (COUNT.test(word) || surface.element.closest("kbd, [role=img]")) return true;
  // An icon font draws a whole word as one square picture.
  if (!/^[a-z_\d]{3,}$/.test(word)) return false;
  const isNarrow = widthOf(box) < (heightOf(box) * word.length) / 5;
  return isNarrow || /^[^,]*(icon|symbols)/i.test(surface.style.fontFamily);
}

/** A hint or a unit follows a label in an element of its own, in brackets or in smaller type. */
function withoutHint(phrase: ShownText[]): ShownText[] {
  const [first] = phrase;
  const start = phrase.findIndex((text, index) => {
    if (!first || !index || text.surface === phrase[index - 1]?.surface) return false;
    const rest = phrase.slice(index).filter((other) => /[^\s*:]/.test(other.text));
    return BRACKETED.test(joined(rest)) || rest.every((other) => sizeOf(other) < sizeOf(first));
  });
  return start < 0 ? phrase : phrase.slice(0, start);
}

/** Such as the size after a file's name: in brackets, with a digit, and an element of its own. */
function withoutFigure(phrase: ShownText[]): ShownText[] {
  const [before, last] = phrase.slice(-2);
  const text = last && last.surface !== before?.surface ? last.text.trim() : "";
  return BRACKETED.test(text) && /\p{Nd}/u.test(text) ? phrase.slice(0, -1) : phrase;
}

function joined(phrase: ShownText[]): string {
  const spaced = phrase.map(({ text, box }, index) => {
    const before = phrase[index - 1]?.box;
    return before && (!shareLine(before, box) || gapBetween(before, box) > 1) ? ` ${text}` : text;
  });
  return tidy(spaced.join(""));
}
