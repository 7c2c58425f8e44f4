// `visibility/` decides what a person can see. A text is visible if it has a legible size, is not
// clipped away, differs in colour from its background, and has nothing on top. Size and clipping
// are known during the walk over the DOM. Colour and cover depend on all that the page paints, so
// the walk uses the last verdicts on those, and is repeated if `review` changes one.

import { ancestry, centreOf, contains, isFrame } from "../lib/dom.ts";
import { type ClipState, clipStateOf, drawnPart, isUnclipped } from "./clips.ts";
import type { Palette } from "./colours.ts";
import { DisplayList } from "./display-list.ts";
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
import { hasTextColour, PaintCheck } from "./paint.ts";
import { heightOf, isEmpty, plainRect, type Rect, widthOf } from "./rects.ts";
import { Surface } from "./surface.ts";

/** `gone` is left out. A number is where in a text the part begins that is marked as hidden. */
export type Verdict = "shown" | "gone" | number;

interface Candidate {
  node: Text | Element;
  surface: Surface;
  box: Rect;
  /** Not a picture or a frame. */
  isText: boolean;
  /** The review found it shown, with nothing painted there but the backgrounds around it. */
  isPlain?: boolean;
}

const SMALLEST_PICTURE = 4;
const SMALLEST_FRAME = 12;
// A word or two may be lost under a badge or at the edge of a column.
const SHORTEST_HIDDEN_RUN = 12;
// An ellipsis tells the person that there is more.
const SHORTEST_RUN_AFTER_ELLIPSIS = 40;
const MAX_WORDS = 3000;

const paintVerdicts = new WeakMap<Node, Verdict>();

export class Visibility {
  readonly displayList = new DisplayList();
  readonly surfaces: Surface[] = [];
  readonly candidates: Candidate[] = [];
  private readonly range = document.createRange();
  private paintCheck: PaintCheck | undefined;

  constructor(private readonly outside?: Palette) {}

  /** For after the walk. */
  get paint(): PaintCheck {
    this.paintCheck ??= new PaintCheck(this.displayList, this.outside);
    return this.paintCheck;
  }

  enter(element: Element, style: CSSStyleDeclaration, display: string, parent?: Surface): Surface {
    const surface = new Surface(element, style, display, parent, this.surfaces.length);
    this.surfaces.push(surface);
    return surface;
  }

  notePaint(surface: Surface, tag: string): void {
    if (!surface.isConcealed) this.displayList.note(surface, tag);
  }

  /** For reading one part of the page. Records what is painted around it and at its centre. */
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
    const parents = ancestry(element).slice(1);
    if (!parents.length) return undefined;
    const { x, y } = centreOf(element.getBoundingClientRect());
    const stack = document.elementsFromPoint(x, y);
    for (const at of stack.reverse()) if (!contains(element, at)) enterDownTo(ancestry(at));
    return enterDownTo(parents);
  }

  ofText(text: Text, data: string, surface: Surface): Verdict {
    const length = lettersIn(data);
    if (!length) return "shown";
    this.range.selectNodeContents(text);
    const { box, area, tallest } = measure(this.range, length);
    if (!box) return surface.isDeferred || !innerWidth ? "shown" : "gone";
    if (!isLegible(surface, area / length, tallest, length))
      return isGrowing(surface) ? "shown" : "gone";
    let verdict: Verdict = surface.appearsOnScroll ? 0 : "shown";
    if (!isUnclipped(box, surface.clip)) {
      const place = this.clipStateOf(box, surface, surface.clip);
      if (place === "gone") return "gone";
      if (isEmpty(drawnPart(box, surface.clip)) && isPushedOut(surface)) return "gone";
      const isCut = (word: Rect) => this.clipStateOf(word, surface, surface.clip) !== "shown";
      const shortest = endsInEllipsis(surface) ? SHORTEST_RUN_AFTER_ELLIPSIS : SHORTEST_HIDDEN_RUN;
      verdict = worse(verdict, place === "clipped" ? 0 : this.firstRun(text, shortest, isCut));
    }
    return worse(verdict, this.byPaint({ node: text, surface, box, isText: true }));
  }

  /** The box of a text, right after `ofText` has measured it. */
  boxOfText(text: Text): Rect | undefined {
    const last = this.candidates.at(-1);
    return last?.node === text ? last.box : undefined;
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
  ofFieldText(surface: Surface): Verdict {
    const isSmall = Number.parseFloat(surface.style.fontSize) < LOWEST_LINE;
    return isSmall || surface.isConcealed ? "gone" : this.ofBox(surface, true);
  }

  ofPseudo(owner: Surface, style: CSSStyleDeclaration): Verdict {
    const surface = this.enter(owner.element, style, "inline", owner);
    this.displayList.notePseudo(surface);
    return this.ofFieldText(surface);
  }

  private ofBox(surface: Surface, isText: boolean): Verdict {
    const { element, box } = surface;
    const place = this.clipStateOf(box, surface, surface.outerClip);
    if (place === "gone") return "gone";
    const verdict = place === "clipped" || surface.appearsOnScroll ? 0 : "shown";
    return worse(verdict, this.byPaint({ node: element, surface, box, isText }));
  }

  clipStateOf(box: Rect, surface: Surface, clip = surface.outerClip): ClipState {
    const { place, by } = clipStateOf(box, clip);
    if (place === "shown") return place;
    // It may be sliding in, or its box may be opening.
    for (let at: Surface | undefined = surface; at; at = at.parent) {
      const isCause = at.element === by || clipStateOf(at.box, at.outerClip).place !== "shown";
      if (isCause && at.isMoving) return "shown";
    }
    return place;
  }

  private byPaint(candidate: Candidate): Verdict {
    this.candidates.push(candidate);
    return paintVerdicts.get(candidate.node) ?? "shown";
  }

  /** Call after the walk. Returns whether it was wrong about any node. */
  review(): boolean {
    const { paint } = this;
    const page = plainRect((document.body ?? document.documentElement).getBoundingClientRect());
    const verdicts = new Map<Node, Verdict>();
    let last = page;
    for (const candidate of this.candidates) {
      const { node, surface, box } = candidate;
      // It stretches the page, but nobody scrolls that far through nothing.
      const isFarOffPage =
        !surface.innerScrollRoot &&
        isFarFrom(page, box) &&
        isFarFrom(last, box) &&
        isDisplaced(surface, box);
      if (!isFarOffPage && !surface.innerScrollRoot) last = box;
      // The text before it may be in a part that the walk left out.
      if (isFarOffPage) for (const place of this.displayList.reservations) place.isNeeded = true;
      const verdict = worse(isFarOffPage ? 0 : "shown", this.judge(paint, candidate));
      candidate.isPlain &&= verdict === "shown";
      if (verdict !== "shown" || paintVerdicts.has(node))
        verdicts.set(node, worse(verdict, verdicts.get(node) ?? "shown"));
    }
    const changed = [...verdicts].filter(
      ([node, now]) => now !== (paintVerdicts.get(node) ?? "shown"),
    );
    for (const [node, verdict] of changed) paintVerdicts.set(node, verdict);
    return changed.length > 0;
  }

  /** What a frame that has no background of its own shows. Call after `review`. */
  backdropOf(frame: Element): Palette {
    const candidate = this.candidates.find(({ node }) => node === frame);
    return candidate && this.paint.backdropOf(candidate.surface);
  }

  private judge(paint: PaintCheck, candidate: Candidate): Verdict {
    const { node, surface, box: whole, isText } = candidate;
    const box = drawnPart(whole, node instanceof Text ? surface.clip : surface.outerClip);
    // Where a slide lies until it is moved in says nothing of what will be around it then.
    if (isEmpty(box) && !isEmpty(whole))
      return !isText || hasTextColour(surface) ? "shown" : "gone";
    let overlapping = paint.overlapping(surface, box);
    // A picture may be made of what it holds.
    if (!isText)
      overlapping = overlapping.filter((item) => !surface.element.contains(item.surface.element));
    const cover = paint.coverOf(surface, box, overlapping);
    if (cover === "surely") return "gone";
    const contrast = isText ? paint.contrastOf(surface, box, overlapping) : "plain";
    candidate.isPlain = contrast === "plain" && !overlapping.length;
    if (!contrast) {
      const turns = (frame: ComputedKeyframe) =>
        Object.keys(frame).some((name) => /color/i.test(name));
      if (!surface.isEntering(turns)) return "gone";
    }
    if (cover) return 0;
    const isLong = node instanceof Text && node.length > 2 * SHORTEST_HIDDEN_RUN;
    if (!isLong || !paint.mayCoverPart(surface, overlapping)) return "shown";
    const isCovered = (word: Rect) =>
      !!paint.coverOf(surface, word, paint.overlapping(surface, word));
    return this.firstRun(node, SHORTEST_HIDDEN_RUN, isCovered);
  }

  /** Where the first run of hidden words begins that is long enough to say something. */
  private firstRun(text: Text, shortest: number, isHidden: (word: Rect) => boolean): Verdict {
    let start: number | undefined;
    let count = 0;
    for (const { 0: word, index } of text.data.matchAll(/\S{1,24}/gu)) {
      if (++count > MAX_WORDS) return start ?? index;
      this.range.setStart(text, index);
      this.range.setEnd(text, index + word.length);
      const box = plainRect(this.range.getBoundingClientRect());
      start = isHidden(box) ? (start ?? index) : undefined;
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
