// Whether paint hides a text: it has the colour of what lies under it, or something lies over it.

import {
  backgroundOf,
  type Colour,
  coloursIn,
  composite,
  contrast,
  faded,
  filtered,
  isOpaque,
  LEAST_CONTRAST,
  layered,
  type Palette,
  parseColour,
  TRANSPARENT,
} from "./colours.ts";
import { type DisplayItem, type DisplayList, fillOf, visiblePart } from "./display-list.ts";
import { encloses, fillsViewport, INFINITE_RECT, intersect, overlaps, type Rect } from "./rects.ts";
import { compareOrder, orderOfContent } from "./stacking.ts";
import type { Surface } from "./surface.ts";

const POPUP =
  "dialog, [popover], [role$=dialog], [role=menu], [role=listbox], [role=tooltip], [role=alert], [role=status]";
const CONTROLS = `${POPUP}, a[href], button, input, select, textarea, iframe, [role=button], [role=option], [tabindex]`;
const THICK_BORDER = 8;

export class PaintCheck {
  private readonly popups = new Map<Surface, boolean>();
  private readonly canvas: Palette;

  /** `outside` is what lies under a frame. */
  constructor(
    private readonly displayList: DisplayList,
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

  /** The items that overlap the box, apart from the backgrounds of the surface's ancestors. */
  overlapping(surface: Surface, box: Rect): DisplayItem[] {
    return this.displayList
      .at(box, surface.innerScrollRoot)
      .filter((item) => !isAround(item, surface) && overlaps(visiblePart(item), box));
  }

  /** `maybe` under what could be see-through, or could be closed. */
  coverOf(surface: Surface, box: Rect, overlapping: DisplayItem[]): "surely" | "maybe" | undefined {
    if (!overlapping.length && !surface.isBehind && !surface.innerScrollRoot) return undefined;
    let found: "maybe" | undefined;
    const check = (items: DisplayItem[], area: Rect) => {
      for (const item of items) {
        if (!encloses(visiblePart(item), area)) continue;
        if (isAround(item, surface) && (!surface.isBehind || this.isCanvas(item.surface))) continue;
        if (compareOrder(item.paintOrder, orderOfContent(surface)) < 0) continue;
        const { element, opacity, appearsOnScroll: isWaiting } = item.surface;
        // A canvas or a frame is often a clear sheet, and so is a background that is not known.
        const isSolid = item.palette ? isOpaque(item.palette) : element.matches("img, video");
        if (!isSolid || opacity < 0.92 || isWaiting || !item.fillsBox) continue;
        if (this.isPopup(item.surface, surface)) continue;
        if (item.palette && (item.isPseudo || surface.isBehind || !element.textContent.trim()))
          return true;
        found = "maybe";
      }
      return false;
    };
    if (overlapping.length && check(overlapping, box)) return "surely";
    if (surface.isBehind && check(this.displayList.at(box, surface.innerScrollRoot), box))
      return "surely";
    // Whatever is fixed or sticky uncovers the page as that is scrolled, and is never looked at.
    for (let at = surface.innerScrollRoot; at && at.scrollRoot !== at; at = at.scrollRoot)
      if (check(this.displayList.at(at.box, at.scrollRoot), at.box)) return "surely";
    return found;
  }

  mayCoverPart(surface: Surface, overlapping: DisplayItem[]): boolean {
    return overlapping.some((item) => compareOrder(item.paintOrder, orderOfContent(surface)) > 0);
  }

  /** A menu or a dialog lies over the page only until the person closes it. */
  private isPopup(cover: Surface, text: Surface): boolean {
    for (let at: Surface | undefined = cover; at && !isAncestor(at, text); at = at.parent) {
      if (at.position !== "absolute") continue;
      const { element, box } = at;
      const isPopup =
        this.popups.get(at) ??
        (element.matches(POPUP) ||
          !!element.querySelector(CONTROLS) ||
          (fillsViewport(box) && !!document.querySelector(POPUP)));
      this.popups.set(at, isPopup);
      if (isPopup) return true;
    }
    return false;
  }

  /** `plain` if its own colour stands out from what lies right under it. */
  contrastOf(surface: Surface, box: Rect, overlapping: DisplayItem[]): "plain" | boolean {
    const fill = textFillOf(surface);
    const under = this.itemsUnder(surface, box, overlapping);
    const backdrop = under.length || surface.filter ? this.mixed(under, surface, box) : this.canvas;
    if (differs(fill, backdrop, surface)) return "plain";
    // The rest is expensive, and rarely needed.
    const colours = [fill, ...otherTextColours(surface)];
    const backdrops = [backdrop, ...this.otherBackdrops(surface, box, under, backdrop)];
    return colours.some((colour) => backdrops.some((each) => differs(colour, each, surface)));
  }

  backdropOf(surface: Surface): Palette {
    const { box } = surface;
    const under = this.itemsUnder(surface, box, this.overlapping(surface, box));
    const backdrop = this.mixed(under, surface, box);
    const all = [backdrop, ...this.otherBackdrops(surface, box, under, backdrop)];
    return surface.filter || all.includes(undefined)
      ? undefined
      : all.flatMap((each) => each ?? []);
  }

  /** The area in which each background around the surface's content counts in full. */
  groundOf(surface: Surface): Rect {
    let ground = INFINITE_RECT;
    for (let at: Surface | undefined = surface; at; at = at.parent) {
      const item = this.displayList.backgroundOf(at);
      if (item && at.scrollRoot === surface.innerScrollRoot && !isPage(at))
        ground = intersect(ground, item.box);
    }
    return ground;
  }

  /** The topmost first. */
  private itemsUnder(surface: Surface, box: Rect, overlapping: DisplayItem[]): DisplayItem[] {
    const under = [];
    for (let at: Surface | undefined = surface; at; at = at.parent) {
      const item = this.displayList.backgroundOf(at);
      if (!item) continue;
      const scrollsApart = at.scrollRoot !== surface.innerScrollRoot;
      if (at === surface || scrollsApart || isPage(at) || overlaps(item.box, box)) under.push(item);
    }
    if (!overlapping.length) return under;
    const order = orderOfContent(surface);
    const below = overlapping.filter((item) => compareOrder(item.paintOrder, order) < 0);
    const orderOf = (item: DisplayItem) =>
      this.isCanvas(item.surface) && !item.isPseudo ? [-Infinity] : item.paintOrder;
    return [...under, ...below].sort((one, other) => compareOrder(orderOf(other), orderOf(one)));
  }

  /** The body's background is the canvas's, unless the root has one. */
  private isCanvas(surface: Surface): boolean {
    return !surface.parent || (isPage(surface) && !this.displayList.backgroundOf(surface.parent));
  }

  private mixed(under: DisplayItem[], surface: Surface, box: Rect): Palette {
    let mixed: Palette = [TRANSPARENT];
    for (const item of under) {
      let { palette } = item;
      if (isAround(item, surface)) {
        const isBeside =
          item.surface.scrollRoot === surface.innerScrollRoot && !isPage(item.surface);
        if (palette && isBeside && !encloses(item.box, box)) palette = [...palette, TRANSPARENT];
      } else if (palette) {
        const opacity = Math.min(1, item.surface.opacity / surface.opacity);
        palette = palette.map((colour) => faded(colour, opacity));
        if (!encloses(visiblePart(item), box) || !item.fillsBox)
          palette = [...palette, TRANSPARENT];
      }
      mixed = layered(mixed, palette);
      if (!mixed || mixed.every((colour) => colour[3] === 1)) return mixed;
    }
    const { filter } = rootOf(under.at(-1)?.surface ?? surface);
    const canvas = this.canvas?.map((colour) => filtered(colour, filter));
    return layered(mixed, canvas);
  }

  /** What may lie under the text as well: by a trick of drawing, or once the page is scrolled. */
  private otherBackdrops(surface: Surface, box: Rect, under: DisplayItem[], backdrop: Palette) {
    const floor = under.find((item) => isOpaque(item.palette) && !this.isCanvas(item.surface));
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
    const order = orderOfContent(surface);
    const passes = (other: Rect, scrollRoot: Surface | undefined) => {
      if (scrollRoot === surface.innerScrollRoot) return false;
      return scrollRoot?.position === "fixed"
        ? other.left < box.right && other.right > box.left
        : overlaps(other, surface.innerScrollRoot?.box ?? box);
    };
    for (const place of this.displayList.reservations)
      place.isNeeded ||= passes(place.box, place.scrollRoot);
    for (const item of this.displayList.all) {
      if (!passes(item.box, item.surface.scrollRoot) || isAround(item, surface)) continue;
      const isBetween = () =>
        compareOrder(item.paintOrder, order) < 0 &&
        (!floor || compareOrder(item.paintOrder, floor.paintOrder) > 0);
      if (isBetween()) found.push(item.palette);
    }
    return found.map((palette) => layered(palette, backdrop));
  }
}

function textFillOf({ element, style }: Surface): Palette {
  return element instanceof SVGElement ? fillOf(style) : [parseColour(style.webkitTextFillColor)];
}

/** Whether its text would show on some background. */
export function hasTextColour(surface: Surface): boolean {
  const shows = (colour: Palette) => differs(colour, undefined, surface);
  return shows(textFillOf(surface)) || otherTextColours(surface).some(shows);
}

/** A text with no fill may still have an outline, a shadow, or a background in its shape. */
function otherTextColours(surface: Surface): Palette[] {
  const { style, element } = surface;
  const colours: Palette[] = [coloursIn(style.textShadow)];
  if (Number.parseFloat(style.webkitTextStrokeWidth))
    colours.push(coloursIn(style.webkitTextStrokeColor));
  if (element instanceof SVGElement && style.stroke !== "none")
    colours.push(fillOf({ fill: style.stroke, fillOpacity: style.strokeOpacity } as never));
  for (let at: Surface | undefined = surface; at; at = at.parent) {
    if (at.style.backgroundClip.includes("text")) colours.push(backgroundOf(at.style));
    if (at.style.filter.includes("drop-shadow")) colours.push(coloursIn(at.style.filter));
  }
  return colours;
}

function differs(colours: Palette, backdrop: Palette, surface: Surface): boolean {
  if (!colours) return true;
  const { opacity, filter, blend } = surface;
  const mode = blend?.style.mixBlendMode;
  const showsOn = (colour: Colour, under: Colour) =>
    contrast(composite(colour, under, mode), under) * opacity > LEAST_CONTRAST;
  const shows = (colour: Colour) =>
    backdrop?.some((under) => showsOn(colour, under)) ?? colour[3] * 255 * opacity > LEAST_CONTRAST;
  return colours.some((colour) => shows(filtered(colour, filter)));
}

function isPage({ element, parent }: Surface): boolean {
  return !parent || element === document.body;
}

function rootOf(surface: Surface): Surface {
  return surface.parent ? rootOf(surface.parent) : surface;
}

function isAncestor(outer: Surface, inner: Surface): boolean {
  let at: Surface | undefined = inner;
  while (at && at.order > outer.order) at = at.parent;
  return at === outer;
}

function isAround(item: DisplayItem, surface: Surface): boolean {
  return item.surface === surface
    ? !item.isPseudo
    : item.kind === "background" && !item.isPseudo && isAncestor(item.surface, surface);
}
