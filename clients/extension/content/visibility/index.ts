// What a person can see of one reading. A text is seen if it has a legible size, lies within reach
// of every box that clips it, differs in colour from what is under it, and has nothing on top.
// The first two are known as the tree is walked. The others take all of the page's paint, so the
// walk goes by the last reading's verdicts, and is repeated if `review` overturns one.

import { holds, isFrame, lineage } from "../lib/dom.ts";
import { drawnPart, isWhole, type Place, placeOf } from "./clips.ts";
import type { Palette } from "./colours.ts";
import { Coats } from "./display-list.ts";
import {
  endsInEllipsis,
  isDisplaced,
  isFarFrom,
  isGrowing,
  isLegible,
  isPushedOut,
  LOWEST_LINE,
  lettersIn,
  measure,
} from "./legibility.ts";
import { hasInk, Paint } from "./paint.ts";
import { type Box, heightOf, isEmpty, plain, widthOf } from "./rects.ts";
import { Surface } from "./surface.ts";

/** `gone` is left out. A number is where in a text the part begins that is marked as hidden. */
export type Verdict = "shown" | "gone" | number;

interface Subject {
  node: Text | Element;
  surface: Surface;
  box: Box;
  /** Not a picture or a frame. */
  isWriting: boolean;
}

const SMALLEST_PICTURE = 4;
const SMALLEST_FRAME = 12;
// A word or two may be lost under a badge or at the edge of a column.
const SHORTEST_HIDDEN_RUN = 12;
// An ellipsis tells the person that there is more.
const SHORTEST_RUN_AFTER_ELLIPSIS = 40;
const MOST_WORDS = 3000;

const paintVerdicts = new WeakMap<Node, Verdict>();

export class Sight {
  private readonly coats = new Coats();
  private readonly subjects: Subject[] = [];
  private readonly range = document.createRange();
  private count = 0;
  private paint: Paint | undefined;

  constructor(private readonly outside?: Palette) {}

  enter(element: Element, style: CSSStyleDeclaration, display: string, parent?: Surface): Surface {
    return new Surface(element, style, display, parent, this.count++);
  }

  notePaint(surface: Surface, tag: string): void {
    if (!surface.isConcealed) this.coats.note(surface, tag);
  }

  /** For a reading of one part of the page. It knows the paint around that, and at its middle. */
  enterAround(element: Element): Surface | undefined {
    const entered = new Map<Element, Surface>();
    const enterDownTo = (elements: Element[]) =>
      elements.reduceRight<Surface | undefined>((parent, at) => {
        const known = entered.get(at);
        if (known) return known;
        const style = getComputedStyle(at);
        const surface = this.enter(at, style, style.display, parent);
        this.notePaint(surface, at.localName);
        entered.set(at, surface);
        return surface;
      }, undefined);
    const parents = lineage(element).slice(1);
    if (!parents.length) return undefined;
    const { left, top, width, height } = element.getBoundingClientRect();
    const stack = document.elementsFromPoint(left + width / 2, top + height / 2);
    for (const at of stack.reverse()) if (!holds(element, at)) enterDownTo(lineage(at));
    return enterDownTo(parents);
  }

  ofText(text: Text, surface: Surface): Verdict {
    const length = lettersIn(text.data);
    if (!length) return "shown";
    this.range.selectNodeContents(text);
    const { box, area, tallest } = measure(this.range, length);
    if (!box) return surface.isDeferred || !innerWidth ? "shown" : "gone";
    if (!isLegible(surface, area / length, tallest, length))
      return isGrowing(surface) ? "shown" : "gone";
    let verdict: Verdict = surface.isWaiting ? 0 : "shown";
    if (!isWhole(box, surface.clip)) {
      const place = this.placeOf(box, surface, surface.clip);
      if (place === "gone") return "gone";
      if (isEmpty(drawnPart(box, surface.clip)) && isPushedOut(surface)) return "gone";
      const isCut = (word: Box) => this.placeOf(word, surface, surface.clip) !== "shown";
      const shortest = endsInEllipsis(surface) ? SHORTEST_RUN_AFTER_ELLIPSIS : SHORTEST_HIDDEN_RUN;
      verdict = worse(verdict, place === "clipped" ? 0 : this.firstRun(text, shortest, isCut));
    }
    return worse(verdict, this.byPaint({ node: text, surface, box, isWriting: true }));
  }

  ofPicture(surface: Surface): Verdict {
    const { element, box, isConcealed, blur } = surface;
    const least = isFrame(element) ? SMALLEST_FRAME : SMALLEST_PICTURE;
    const isLoading = element instanceof HTMLImageElement && !element.complete;
    const isSmall = Math.min(widthOf(box), heightOf(box)) < least && !isLoading && innerWidth > 0;
    const isShrunk = isFrame(element) && (blur > 3 || widthOf(box) < element.offsetWidth / 4);
    if (isConcealed || ((isSmall || isShrunk) && !isGrowing(surface))) return "gone";
    const verdict = this.ofBox(surface, false);
    // A frame's lines are its own document's, which cannot mark them.
    return isFrame(element) && verdict === 0 ? "gone" : verdict;
  }

  /** For a field's value, which has no boxes of its own to measure. */
  ofWriting(surface: Surface): Verdict {
    const isSmall = Number.parseFloat(surface.style.fontSize) < LOWEST_LINE;
    return isSmall || surface.isConcealed ? "gone" : this.ofBox(surface, true);
  }

  ofPseudo(owner: Surface, style: CSSStyleDeclaration): Verdict {
    const surface = this.enter(owner.element, style, "inline", owner);
    this.coats.notePseudo(surface);
    return this.ofWriting(surface);
  }

  private ofBox(surface: Surface, isWriting: boolean): Verdict {
    const { element, box } = surface;
    const place = this.placeOf(box, surface, surface.outerClip);
    if (place === "gone") return "gone";
    const verdict = place === "clipped" || surface.isWaiting ? 0 : "shown";
    return worse(verdict, this.byPaint({ node: element, surface, box, isWriting }));
  }

  placeOf(box: Box, surface: Surface, clip = surface.outerClip): Place {
    const { place, by } = placeOf(box, clip);
    if (place === "shown") return place;
    // It may be sliding in, or its box may be opening.
    for (let at: Surface | undefined = surface; at; at = at.parent) {
      const isCause = at.element === by || placeOf(at.box, at.outerClip).place !== "shown";
      if (isCause && at.isMoving) return "shown";
    }
    return place;
  }

  private byPaint(subject: Subject): Verdict {
    this.subjects.push(subject);
    return paintVerdicts.get(subject.node) ?? "shown";
  }

  /** Call after the walk. Gives the nodes that it was wrong about. */
  review(): Node[] {
    const paint = new Paint(this.coats, this.outside);
    this.paint = paint;
    const page = plain((document.body ?? document.documentElement).getBoundingClientRect());
    const verdicts = new Map<Node, Verdict>();
    let last = page;
    for (const subject of this.subjects) {
      const { node, surface, box } = subject;
      // It stretches the page, but nobody scrolls that far through nothing.
      const isParked =
        !surface.innerCarrier &&
        isFarFrom(page, box) &&
        isFarFrom(last, box) &&
        isDisplaced(surface, box);
      if (!isParked && !surface.innerCarrier) last = box;
      const verdict = worse(isParked ? 0 : "shown", this.judge(paint, subject));
      if (verdict !== "shown" || paintVerdicts.has(node))
        verdicts.set(node, worse(verdict, verdicts.get(node) ?? "shown"));
    }
    const overturned = [...verdicts].filter(
      ([node, now]) => now !== (paintVerdicts.get(node) ?? "shown"),
    );
    for (const [node, verdict] of overturned) paintVerdicts.set(node, verdict);
    return overturned.map(([node]) => node);
  }

  /** What a frame that has no background of its own shows. Call after `review`. */
  backdropOf(frame: Element): Palette {
    const subject = this.subjects.find(({ node }) => node === frame);
    return subject && this.paint?.backdropOf(subject.surface);
  }

  private judge(paint: Paint, { node, surface, box: whole, isWriting }: Subject): Verdict {
    const box =
      node instanceof Text ? drawnPart(whole, surface.clip) : drawnPart(whole, surface.outerClip);
    // Where a slide lies until it is moved in says nothing of what will be around it then.
    if (isEmpty(box) && !isEmpty(whole)) return !isWriting || hasInk(surface) ? "shown" : "gone";
    let strangers = paint.strangers(surface, box);
    // A picture may be made of what it holds.
    if (!isWriting)
      strangers = strangers.filter((coat) => !surface.element.contains(coat.surface.element));
    const cover = paint.coverOf(surface, box, strangers);
    if (cover === "surely") return "gone";
    if (isWriting && !paint.standsOut(surface, box, strangers)) {
      const turns = (frame: ComputedKeyframe) =>
        Object.keys(frame).some((name) => /color/i.test(name));
      if (!surface.isEntering(turns)) return "gone";
    }
    if (cover) return 0;
    const isLong = node instanceof Text && node.length > 2 * SHORTEST_HIDDEN_RUN;
    if (!isLong || !strangers.length || !paint.mayCoverPart(surface, box)) return "shown";
    const isCovered = (word: Box) => !!paint.coverOf(surface, word, paint.strangers(surface, word));
    return this.firstRun(node, SHORTEST_HIDDEN_RUN, isCovered);
  }

  /** Where the first run of hidden words begins that is long enough to say something. */
  private firstRun(text: Text, shortest: number, isHidden: (word: Box) => boolean): Verdict {
    let start: number | undefined;
    let count = 0;
    for (const { 0: word, index } of text.data.matchAll(/\S{1,24}/gu)) {
      if (++count > MOST_WORDS) return start ?? index;
      this.range.setStart(text, index);
      this.range.setEnd(text, index + word.length);
      start = isHidden(plain(this.range.getBoundingClientRect())) ? (start ?? index) : undefined;
      if (start !== undefined && index + word.length - start >= shortest)
        return wordStart(text.data, start);
    }
    return "shown";
  }
}

/** A mark inside a word or a grouped number would keep a secret from being recognised. */
function wordStart(text: string, index: number): number {
  const before = text.slice(Math.max(0, index - 400), index);
  return index - (/(\d[\d ]*|[!-~]*)$/.exec(before)?.[0].length ?? 0);
}

function worse(one: Verdict, other: Verdict): Verdict {
  if (one === "gone" || other === "shown") return one;
  return typeof one === "number" && typeof other === "number" ? Math.min(one, other) : other;
}
