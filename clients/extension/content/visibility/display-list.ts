// All that a reading found painted: backgrounds, pictures and shapes, by where they lie.

import { drawnPart } from "./clips.ts";
import { backgroundOf, faded, filtered, type Palette, parseColour, pictureOf } from "./colours.ts";
import { type Box, meets } from "./rects.ts";
import { type Depth, depthOfBackground, depthOfContent, depthOfPseudo } from "./stacking.ts";
import type { Surface } from "./surface.ts";

const NO_COLOUR = "rgba(0, 0, 0, 0)";
const PICTURES = new Set("img video canvas iframe embed object image".split(" "));
const SHAPES = new Set("rect circle ellipse path polygon use".split(" "));
const BAND = 200;
const MOST_BANDS = 40;

export class Coat {
  private colours: { palette: Palette } | undefined;
  private order: Depth | undefined;

  constructor(
    readonly surface: Surface,
    readonly kind: "background" | "picture" | "shape",
    readonly box: Box,
    /** Set for a pseudo-element. */
    private readonly pseudo?: { style: CSSStyleDeclaration; isAfter: boolean },
  ) {}

  get palette(): Palette {
    const { filter } = this.surface;
    this.colours ??= { palette: this.ownColours()?.map((colour) => filtered(colour, filter)) };
    return this.colours.palette;
  }

  get depth(): Depth {
    const { surface, pseudo, kind } = this;
    this.order ??= pseudo
      ? depthOfPseudo(surface, pseudo.style.zIndex, pseudo.isAfter)
      : (kind === "background" ? depthOfBackground : depthOfContent)(surface);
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

export class Coats {
  readonly all: Coat[] = [];
  private readonly backgrounds = new Map<Surface, Coat>();
  /** By carrier, and then by horizontal band. Those that span too many are in band NaN. */
  private readonly bands = new Map<Surface | undefined, Map<number, Coat[]>>();

  note(surface: Surface, tag: string): void {
    if (hasBackground(surface.style) && surface.display !== "contents") {
      const coat = new Coat(surface, "background", surface.box);
      this.backgrounds.set(surface, coat);
      // The box of a run of words also spans the words beside it.
      if (surface.display !== "inline" || surface.element.getClientRects().length < 2)
        this.add(coat);
    }
    if (PICTURES.has(tag)) this.add(new Coat(surface, "picture", surface.box));
    else if (SHAPES.has(tag)) this.add(new Coat(surface, "shape", surface.box));
    if (surface.position !== "static") for (const coat of this.pseudosOf(surface)) this.add(coat);
  }

  /** The box of a pseudo-element is not known, so its background counts for its own text alone. */
  notePseudo(surface: Surface): void {
    if (hasBackground(surface.style))
      this.backgrounds.set(surface, new Coat(surface, "background", surface.box));
  }

  backgroundOf(surface: Surface): Coat | undefined {
    return this.backgrounds.get(surface);
  }

  /** The positioned `::before` and `::after` of an element. */
  private pseudosOf(surface: Surface): Coat[] {
    return ["::before", "::after"].flatMap((part) => {
      const style = getComputedStyle(surface.element, part);
      if (style.content === "none" || style.position !== "absolute") return [];
      if (style.display === "none" || style.visibility !== "visible" || !hasBackground(style))
        return [];
      const [x = 0, y = 0, width = 0, height = 0] = [
        style.left,
        style.top,
        style.width,
        style.height,
      ].map((length) => Number.parseFloat(length) || 0);
      const [left, top] = [surface.box.left + x, surface.box.top + y];
      const box = { left, top, right: left + width, bottom: top + height };
      return new Coat(surface, "background", box, { style, isAfter: part === "::after" });
    });
  }

  private add(coat: Coat): void {
    const { surface } = coat;
    const box = visiblePart(coat);
    if (box.right - box.left < 3 || box.bottom - box.top < 3) return;
    this.all.push(coat);
    const bands = this.bands.get(surface.carrier) ?? new Map<number, Coat[]>();
    this.bands.set(surface.carrier, bands);
    const [first, last] = [Math.floor(box.top / BAND), Math.floor(box.bottom / BAND)];
    const addTo = (band: number) => bands.get(band)?.push(coat) ?? bands.set(band, [coat]);
    if (last - first > MOST_BANDS) addTo(Number.NaN);
    else for (let band = first; band <= last; band++) addTo(band);
  }

  /** Those that move with the carrier, and meet the box. */
  at(box: Box, carrier: Surface | undefined): Coat[] {
    const bands = this.bands.get(carrier);
    const found: Coat[] = [];
    const search = (band: number) => {
      for (const coat of bands?.get(band) ?? [])
        if (meets(coat.box, box) && !found.includes(coat)) found.push(coat);
    };
    const first = Math.floor(box.top / BAND);
    for (let band = first; band <= Math.min(box.bottom / BAND, first + MOST_BANDS); band++)
      search(band);
    search(Number.NaN);
    return found;
  }
}

export function visiblePart({ surface, box, isPseudo }: Coat): Box {
  return drawnPart(box, isPseudo ? surface.clip : surface.outerClip);
}
