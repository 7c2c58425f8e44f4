// The display list: the backgrounds, pictures and shapes that the page paints, by position.

import { drawnPart } from "./clips.ts";
import { backgroundOf, faded, filtered, type Palette, parseColour, pictureOf } from "./colours.ts";
import { inset, overlaps, type Rect } from "./rects.ts";
import { orderOfBackground, orderOfContent, orderOfPseudo, type PaintOrder } from "./stacking.ts";
import type { Surface } from "./surface.ts";

const NO_COLOUR = "rgba(0, 0, 0, 0)";
const PICTURES = new Set("img video canvas iframe embed object image".split(" "));
const SHAPES = new Set("rect circle ellipse path polygon use".split(" "));
const BAND_HEIGHT = 200;
const MAX_BANDS = 40;

export class DisplayItem {
  private colours: { palette: Palette } | undefined;
  private order: PaintOrder | undefined;

  constructor(
    readonly surface: Surface,
    readonly kind: "background" | "picture" | "shape",
    readonly box: Rect,
    /** Set for a pseudo-element. */
    private readonly pseudo?: { style: CSSStyleDeclaration; isAfter: boolean },
  ) {}

  get palette(): Palette {
    const { filter } = this.surface;
    this.colours ??= { palette: this.ownColours()?.map((colour) => filtered(colour, filter)) };
    return this.colours.palette;
  }

  get paintOrder(): PaintOrder {
    const { surface, pseudo, kind } = this;
    this.order ??= pseudo
      ? orderOfPseudo(surface, pseudo.style.zIndex, pseudo.isAfter)
      : (kind === "background" ? orderOfBackground : orderOfContent)(surface);
    return this.order;
  }

  get isPseudo(): boolean {
    return this.pseudo !== undefined;
  }

  /** Whether it paints all of its box, and nothing of what lies under it shows in its colour. */
  get fillsBox(): boolean {
    const { surface, pseudo, kind, box } = this;
    if (surface.blend || surface.blur || (kind === "shape" && surface.element.localName !== "rect"))
      return false;
    const styles = pseudo ? [pseudo.style] : [];
    for (let at: Surface | undefined = surface; at; at = at.parent) styles.push(at.style);
    const { borderTopLeftRadius: radius, objectFit } = pseudo?.style ?? surface.style;
    const isRound = radius.endsWith("%") ? radius !== "0%" : Number.parseFloat(radius) > 24;
    const isUpright = ({ transform, rotate, clipPath, maskImage }: CSSStyleDeclaration) =>
      /^(none|matrix\([^,]+, 0, 0,)/.test(transform) &&
      [rotate, clipPath, maskImage].every((value) => value === "none");
    const isMoved = !!pseudo && pseudo.style.transform !== "none";
    const fits = /fill|cover/.test(objectFit) && box.right > box.left;
    return !isRound && !isMoved && fits && styles.every(isUpright);
  }

  private ownColours(): Palette {
    const { element, style } = this.surface;
    if (this.pseudo) {
      const { opacity } = this.pseudo.style;
      return backgroundOf(this.pseudo.style)?.map((colour) => faded(colour, Number(opacity)));
    }
    if (this.kind === "shape") return fillOf(style);
    if (this.kind === "picture")
      return element instanceof HTMLImageElement ? pictureOf(element) : undefined;
    return style.backgroundClip.includes("text") ? [parseColour(NO_COLOUR)] : backgroundOf(style);
  }
}

export function fillOf({ fill, fillOpacity }: CSSStyleDeclaration): Palette {
  if (/^(url|context)/.test(fill)) return undefined;
  return [faded(parseColour(fill === "none" ? NO_COLOUR : fill), Number(fillOpacity))];
}

function hasBackground(style: CSSStyleDeclaration): boolean {
  return style.backgroundColor !== NO_COLOUR || style.backgroundImage !== "none";
}

export interface Reservation {
  box: Rect;
  scrollRoot: Surface | undefined;
  /** A verdict depends on what is painted there. */
  isNeeded: boolean;
}

export class DisplayList {
  readonly all: DisplayItem[] = [];
  private readonly backgrounds = new Map<Surface, DisplayItem>();
  private readonly items = new Bands<DisplayItem>();
  readonly reservations: Reservation[] = [];
  private readonly reserved = new Bands<Reservation>();

  note(surface: Surface, tag: string): void {
    if (hasBackground(surface.style) && surface.display !== "contents") {
      const item = new DisplayItem(surface, "background", surface.box);
      this.backgrounds.set(surface, item);
      // The box of a run of words also spans the words beside it.
      if (surface.display !== "inline" || surface.element.getClientRects().length < 2)
        this.add(item);
    }
    if (PICTURES.has(tag)) this.add(new DisplayItem(surface, "picture", surface.box));
    else if (SHAPES.has(tag)) this.add(new DisplayItem(surface, "shape", surface.box));
    if (surface.position !== "static") for (const item of this.pseudosOf(surface)) this.add(item);
  }

  /** The box of a pseudo-element is not known, so its background counts for its own text alone. */
  notePseudo(surface: Surface): void {
    if (hasBackground(surface.style))
      this.backgrounds.set(surface, new DisplayItem(surface, "background", surface.box));
  }

  backgroundOf(surface: Surface): DisplayItem | undefined {
    return this.backgrounds.get(surface);
  }

  /** The positioned `::before` and `::after` of an element. */
  private pseudosOf(surface: Surface): DisplayItem[] {
    return ["::before", "::after"].flatMap((part) => {
      const style = getComputedStyle(surface.element, part);
      if (style.content === "none" || style.position !== "absolute") return [];
      if (style.display === "none" || style.visibility !== "visible" || !hasBackground(style))
        return [];
      const lengths = [style.left, style.top, style.width, style.height];
      const [x = 0, y = 0, width = 0, height = 0] = lengths.map((it) => Number.parseFloat(it) || 0);
      const [left, top] = [surface.box.left + x, surface.box.top + y];
      const box = { left, top, right: left + width, bottom: top + height };
      return new DisplayItem(surface, "background", box, { style, isAfter: part === "::after" });
    });
  }

  private add(item: DisplayItem): void {
    const { surface } = item;
    const box = visiblePart(item);
    if (box.right - box.left < 3 || box.bottom - box.top < 3) return;
    this.all.push(item);
    this.items.add(item, box, surface.scrollRoot);
  }

  /** Marks the place of a part of the page that the walk leaves out. */
  reserve(box: Rect, scrollRoot: Surface | undefined): Reservation {
    const place = { box, scrollRoot, isNeeded: false };
    this.reservations.push(place);
    this.reserved.add(place, box, scrollRoot);
    return place;
  }

  /** Those that move with the scroll root, and overlap the box. */
  at(box: Rect, scrollRoot: Surface | undefined): DisplayItem[] {
    if (this.reservations.length)
      for (const place of this.reserved.at(inset(box), scrollRoot)) place.isNeeded = true;
    return this.items.at(box, scrollRoot);
  }
}

/** Boxes by scroll root, and then by horizontal band. Those that span too many are in band NaN. */
class Bands<Item extends { box: Rect }> {
  private readonly byRoot = new Map<Surface | undefined, Map<number, Item[]>>();

  add(item: Item, box: Rect, scrollRoot: Surface | undefined): void {
    const bands = this.byRoot.get(scrollRoot) ?? new Map<number, Item[]>();
    this.byRoot.set(scrollRoot, bands);
    const [first, last] = [Math.floor(box.top / BAND_HEIGHT), Math.floor(box.bottom / BAND_HEIGHT)];
    const addTo = (band: number) => bands.get(band)?.push(item) ?? bands.set(band, [item]);
    if (last - first > MAX_BANDS) addTo(Number.NaN);
    else for (let band = first; band <= last; band++) addTo(band);
  }

  at(box: Rect, scrollRoot: Surface | undefined): Item[] {
    const bands = this.byRoot.get(scrollRoot);
    const found: Item[] = [];
    const search = (band: number) => {
      for (const item of bands?.get(band) ?? [])
        if (overlaps(item.box, box) && !found.includes(item)) found.push(item);
    };
    const first = Math.floor(box.top / BAND_HEIGHT);
    for (let band = first; band <= Math.min(box.bottom / BAND_HEIGHT, first + MAX_BANDS); band++)
      search(band);
    search(Number.NaN);
    return found;
  }
}

export function visiblePart({ surface, box, isPseudo }: DisplayItem): Rect {
  return drawnPart(box, isPseudo ? surface.clip : surface.outerClip);
}
