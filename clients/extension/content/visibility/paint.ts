// Whether paint hides a text: it has the colour of what lies under it, or something lies over it.

import {
  backgroundOf,
  CLEAR,
  type Colour,
  coloursIn,
  contrast,
  faded,
  filtered,
  isOpaque,
  LEAST_CONTRAST,
  layered,
  over,
  type Palette,
  parseColour,
} from "./colours.ts";
import { type Coat, type Coats, fillOf, visiblePart } from "./display-list.ts";
import { type Box, encloses, heightOf, meets, widthOf } from "./rects.ts";
import { compareDepths, depthOfContent } from "./stacking.ts";
import type { Surface } from "./surface.ts";

const POPUP =
  "dialog, [popover], [role$=dialog], [role=menu], [role=listbox], [role=tooltip], [role=alert], [role=status]";
const CONTROLS = `${POPUP}, a[href], button, input, select, textarea, iframe, [role=button], [role=option], [tabindex]`;
const THICK_BORDER = 8;

export class Paint {
  private readonly popups = new Map<Surface, boolean>();
  private readonly canvas: Palette;

  /** `outside` is what lies under a frame. */
  constructor(
    private readonly coats: Coats,
    outside: Palette,
  ) {
    const meta = document.querySelector("meta[name=color-scheme]")?.getAttribute("content") ?? "";
    const stated = getComputedStyle(document.documentElement).colorScheme;
    const scheme = stated === "normal" ? meta : stated;
    const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
    const isDark = scheme.includes("dark") && (prefersDark || !scheme.includes("light"));
    const own: Palette = [isDark ? [18, 18, 18, 1] : [255, 255, 255, 1]];
    this.canvas = window === top ? own : outside && (isDark ? [...outside, ...own] : outside);
  }

  /** The coats that meet the box and belong to no element around it. */
  strangers(surface: Surface, box: Box): Coat[] {
    return this.coats
      .at(box, surface.innerCarrier)
      .filter((coat) => !isAround(coat, surface) && meets(visiblePart(coat), box));
  }

  /** `maybe` under what could be see-through, or could be closed. */
  coverOf(surface: Surface, box: Box, strangers: Coat[]): "surely" | "maybe" | undefined {
    if (!strangers.length && !surface.isBehind && !surface.innerCarrier) return undefined;
    let found: "maybe" | undefined;
    const check = (coats: Coat[], area: Box) => {
      for (const coat of coats) {
        if (!encloses(visiblePart(coat), area)) continue;
        if (isAround(coat, surface) && (!surface.isBehind || this.isCanvas(coat.surface))) continue;
        if (compareDepths(coat.depth, depthOfContent(surface)) < 0) continue;
        const { element, opacity, isWaiting } = coat.surface;
        // A canvas or a frame is often a clear sheet, and so is a background that is not known.
        const isSolid = coat.palette ? isOpaque(coat.palette) : element.matches("img, video");
        if (!isSolid || opacity < 0.92 || isWaiting || !coat.fillsBox) continue;
        if (this.isPopup(coat.surface, surface)) continue;
        if (coat.palette && (coat.isPseudo || surface.isBehind || !element.textContent.trim()))
          return true;
        found = "maybe";
      }
      return false;
    };
    if (strangers.length && check(strangers, box)) return "surely";
    if (surface.isBehind && check(this.coats.at(box, surface.innerCarrier), box)) return "surely";
    // Whatever is fixed or sticky uncovers the page as that is scrolled, and is never looked at.
    for (let at = surface.innerCarrier; at && at.carrier !== at; at = at.carrier)
      if (check(this.coats.at(at.box, at.carrier), at.box)) return "surely";
    return found;
  }

  mayCoverPart(surface: Surface, box: Box): boolean {
    const isAbove = (coat: Coat) => compareDepths(coat.depth, depthOfContent(surface)) > 0;
    return this.strangers(surface, box).some(isAbove);
  }

  /** A menu or a dialog lies over the page only until the person closes it. */
  private isPopup(cover: Surface, text: Surface): boolean {
    for (let at: Surface | undefined = cover; at && !holds(at, text); at = at.parent) {
      if (at.position !== "absolute") continue;
      const { element, box } = at;
      const isBackdrop = widthOf(box) >= innerWidth * 0.9 && heightOf(box) >= innerHeight * 0.9;
      const isPopup =
        this.popups.get(at) ??
        (element.matches(POPUP) ||
          !!element.querySelector(CONTROLS) ||
          (isBackdrop && !!document.querySelector(POPUP)));
      this.popups.set(at, isPopup);
      if (isPopup) return true;
    }
    return false;
  }

  standsOut(surface: Surface, box: Box, strangers: Coat[]): boolean {
    const fill = inkOf(surface);
    const under = this.coatsUnder(surface, box, strangers);
    const backdrop = under.length || surface.filter ? this.mixed(under, surface, box) : this.canvas;
    if (differs(fill, backdrop, surface)) return true;
    // The rest is dear, and rarely needed.
    const inks = [fill, ...otherInks(surface)];
    const backdrops = [backdrop, ...this.otherBackdrops(surface, box, under, backdrop)];
    return inks.some((ink) => backdrops.some((each) => differs(ink, each, surface)));
  }

  backdropOf(surface: Surface): Palette {
    const { box } = surface;
    const under = this.coatsUnder(surface, box, this.strangers(surface, box));
    const backdrop = this.mixed(under, surface, box);
    const all = [backdrop, ...this.otherBackdrops(surface, box, under, backdrop)];
    return surface.filter || all.includes(undefined)
      ? undefined
      : all.flatMap((each) => each ?? []);
  }

  /** The topmost first. */
  private coatsUnder(surface: Surface, box: Box, strangers: Coat[]): Coat[] {
    const under = [];
    for (let at: Surface | undefined = surface; at; at = at.parent) {
      const coat = this.coats.backgroundOf(at);
      if (!coat) continue;
      const scrollsApart = at.carrier !== surface.innerCarrier;
      if (at === surface || scrollsApart || isPage(at) || meets(coat.box, box)) under.push(coat);
    }
    if (!strangers.length) return under;
    const depth = depthOfContent(surface);
    const below = strangers.filter((coat) => compareDepths(coat.depth, depth) < 0);
    const depthOf = (coat: Coat) =>
      this.isCanvas(coat.surface) && !coat.isPseudo ? [-Infinity] : coat.depth;
    return [...under, ...below].sort((one, other) => compareDepths(depthOf(other), depthOf(one)));
  }

  /** The body's background is the canvas's, unless the root has one. */
  private isCanvas(surface: Surface): boolean {
    return !surface.parent || (isPage(surface) && !this.coats.backgroundOf(surface.parent));
  }

  private mixed(under: Coat[], surface: Surface, box: Box): Palette {
    let mixed: Palette = [CLEAR];
    for (const coat of under) {
      let { palette } = coat;
      if (isAround(coat, surface)) {
        const isBeside = coat.surface.carrier === surface.innerCarrier && !isPage(coat.surface);
        if (palette && isBeside && !encloses(coat.box, box)) palette = [...palette, CLEAR];
      } else if (palette) {
        const opacity = Math.min(1, coat.surface.opacity / surface.opacity);
        palette = palette.map((colour) => faded(colour, opacity));
        if (!encloses(visiblePart(coat), box) || !coat.fillsBox) palette = [...palette, CLEAR];
      }
      mixed = layered(mixed, palette);
      if (!mixed || mixed.every((colour) => colour[3] === 1)) return mixed;
    }
    const root = under.at(-1)?.surface ?? surface;
    return layered(
      mixed,
      this.canvas?.map((colour) => filtered(colour, rootOf(root).filter)),
    );
  }

  /** What may lie under the text as well: by a trick of drawing, or once the page is scrolled. */
  private otherBackdrops(surface: Surface, box: Box, under: Coat[], backdrop: Palette): Palette[] {
    const floor = under.find((coat) => isOpaque(coat.palette) && !this.isCanvas(coat.surface));
    const found: Palette[] = [];
    for (let at: Surface | undefined = surface; at; at = at.parent) {
      const { element, style } = at;
      for (const part of ["::before", "::after"]) {
        const pseudo = getComputedStyle(element, part);
        const isLoose =
          pseudo.position === "fixed" || at.position === "static" || pseudo.transform !== "none";
        if (pseudo.content === "none" || pseudo.position === "static" || !isLoose) continue;
        found.push(pseudo.content.includes("url(") ? undefined : backgroundOf(pseudo));
      }
      if (style.boxShadow.includes("inset")) found.push(coloursIn(style.boxShadow));
      if (style.borderImageSource !== "none" || /invert|bright/.test(style.backdropFilter))
        found.push(undefined);
      const borders = style.borderWidth.split(" ").map(Number.parseFloat);
      if (Math.max(...borders) >= THICK_BORDER) found.push(coloursIn(style.borderColor));
      if (floor && at === floor.surface) break;
    }
    const depth = depthOfContent(surface);
    for (const coat of this.coats.all) {
      const { carrier } = coat.surface;
      if (carrier === surface.innerCarrier || isAround(coat, surface)) continue;
      const area = carrier?.position === "fixed" ? undefined : (surface.innerCarrier?.box ?? box);
      const passes = area
        ? meets(coat.box, area)
        : coat.box.left < box.right && coat.box.right > box.left;
      const isBetween = () =>
        compareDepths(coat.depth, depth) < 0 &&
        (!floor || compareDepths(coat.depth, floor.depth) > 0);
      if (passes && isBetween()) found.push(coat.palette);
    }
    return found.map((palette) => layered(palette, backdrop));
  }
}

function inkOf({ element, style }: Surface): Palette {
  return element instanceof SVGElement ? fillOf(style) : [parseColour(style.webkitTextFillColor)];
}

/** Whether its text would show on some background. */
export function hasInk(surface: Surface): boolean {
  const shows = (ink: Palette) => differs(ink, undefined, surface);
  return shows(inkOf(surface)) || otherInks(surface).some(shows);
}

/** A text with no fill may still have an outline, a shadow, or a background in its shape. */
function otherInks(surface: Surface): Palette[] {
  const { style, element } = surface;
  const inks: Palette[] = [coloursIn(style.textShadow)];
  if (Number.parseFloat(style.webkitTextStrokeWidth))
    inks.push(coloursIn(style.webkitTextStrokeColor));
  if (element instanceof SVGElement && style.stroke !== "none")
    inks.push(fillOf({ fill: style.stroke, fillOpacity: style.strokeOpacity } as never));
  for (let at: Surface | undefined = surface; at; at = at.parent) {
    if (at.style.backgroundClip.includes("text")) inks.push(backgroundOf(at.style));
    if (at.style.filter.includes("drop-shadow")) inks.push(coloursIn(at.style.filter));
  }
  return inks;
}

function differs(inks: Palette, backdrop: Palette, { opacity, filter, blend }: Surface): boolean {
  if (!inks) return true;
  const mode = blend?.style.mixBlendMode;
  const shows = (ink: Colour) =>
    backdrop
      ? backdrop.some((under) => contrast(over(ink, under, mode), under) * opacity > LEAST_CONTRAST)
      : ink[3] * 255 * opacity > LEAST_CONTRAST;
  return inks.some((ink) => shows(filtered(ink, filter)));
}

function isPage({ element, parent }: Surface): boolean {
  return !parent || element === document.body;
}

function rootOf(surface: Surface): Surface {
  return surface.parent ? rootOf(surface.parent) : surface;
}

function holds(outer: Surface, inner: Surface): boolean {
  let at: Surface | undefined = inner;
  while (at && at.order > outer.order) at = at.parent;
  return at === outer;
}

function isAround(coat: Coat, surface: Surface): boolean {
  return coat.surface === surface
    ? !coat.isPseudo
    : coat.kind === "background" && !coat.isPseudo && holds(coat.surface, surface);
}
