// Whether a person can see text that is in the layout.

import { centreOf, lineage } from "../dom.ts";

const FAR_AWAY = 2000;
const SMALLEST_FONT = 3;
const NO_COLOUR = "rgba(0, 0, 0, 0)";

/** Transparent, clipped to nothing, or parked outside the page, with all that it holds. */
export function isConcealed(element: Element, style: CSSStyleDeclaration, box: BoxStyle): boolean {
  // A fade-in starts at 0, and in a background tab it may stay there.
  if (Number(style.opacity) < 0.02 || isShrunkAway(style)) return !isAnimating(element);
  if (box.position === "static" && box.overflow === "visible") return false;
  const rect = element.getBoundingClientRect();
  const clips = box.overflow !== "visible" && !/^(inline|contents)$/.test(box.display);
  const isSliver = rect.width <= 1 || rect.height <= 1;
  if (clips && isSliver) return !isAnimating(element) && !hasEscapingChild(element, box);
  if (box.position === "static") return false;
  if (/^rect\([01]px, [01]px, [01]px/.test(style.clip)) return true;
  if (box.position === "fixed") {
    const outside =
      rect.right <= 0 || rect.bottom <= 0 || rect.left >= innerWidth || rect.top >= innerHeight;
    return outside && !isSliver && innerWidth > 0 && !isAnimating(element);
  }
  const parked = Math.min(Number.parseFloat(style.left) || 0, Number.parseFloat(style.top) || 0);
  return parked < -FAR_AWAY / 4 && (rect.right + scrollX <= 0 || rect.bottom + scrollY <= 0);
}

function isShrunkAway({ transform, clipPath }: CSSStyleDeclaration): boolean {
  if (transform === "none" && clipPath === "none") return false;
  return (
    /^matrix\((0, 0,|[^,]+, [^,]+, 0, 0,)/.test(transform) ||
    /^(inset\((50|100)%|circle\(0(px|%))/.test(clipPath)
  );
}

export interface BoxStyle {
  display: string;
  position: string;
  overflow: string;
}

function hasEscapingChild(element: Element, box: BoxStyle): boolean {
  return [...element.children].some((child) => {
    const { position } = getComputedStyle(child);
    return position === "fixed" || (position === "absolute" && box.position === "static");
  });
}

function isAnimating(element: Element): boolean {
  return element.getAnimations().some((animation) => animation.playState === "running");
}

/** Judges the text directly inside elements. Lives for one reading, since it caches styles. */
export class Legibility {
  private readonly backgrounds = new Map<Element, string | undefined>();
  private painted: { element: Element; rect: DOMRect }[] | undefined;

  shows(element: Element, style: CSSStyleDeclaration): boolean {
    if (Number.parseFloat(style.fontSize) < SMALLEST_FONT) return false;
    if (Number.parseFloat(style.textIndent) < -FAR_AWAY / 4) return false;
    if (element instanceof SVGElement) return true;
    const colour = style.color;
    if (colour.startsWith("rgba") && /, 0(\.0[0-2]\d*)?\)$/.test(colour)) {
      return lineage(element).some((at) => getComputedStyle(at).backgroundClip === "text");
    }
    const background = this.backgroundOf(element, style);
    if (!background || !alike(colour, background)) return true;
    return style.textShadow !== "none" || this.mayHaveBackdrop(element);
  }

  /** Undefined where an image or a blend makes the colour unknown. */
  private backgroundOf(element: Element, style = getComputedStyle(element)): string | undefined {
    if (this.backgrounds.has(element)) return this.backgrounds.get(element);
    const own = style.backgroundColor;
    let colour: string | undefined;
    if (own !== NO_COLOUR) colour = own.startsWith("rgb(") ? own : undefined;
    else if (element.parentElement) colour = this.backgroundOf(element.parentElement);
    else if (element === document.documentElement && window === top) {
      colour = style.colorScheme.includes("dark") ? undefined : "rgb(255, 255, 255)";
    }
    this.backgrounds.set(element, colour);
    return colour;
  }

  /** White on white is common where a picture or a shape lies between the two. */
  private mayHaveBackdrop(element: Element): boolean {
    for (const at of lineage(element)) {
      const style = getComputedStyle(at);
      if (style.backgroundImage !== "none") return true;
      if (["::before", "::after"].some((part) => paints(getComputedStyle(at, part)))) return true;
      if (style.backgroundColor !== NO_COLOUR) break;
    }
    this.painted ??= [...document.querySelectorAll("*")]
      .filter((at) => at.matches("img, video, canvas, svg") || paints(getComputedStyle(at)))
      .map((at) => ({ element: at, rect: at.getBoundingClientRect() }));
    const { x, y } = centreOf(element.getBoundingClientRect());
    return this.painted.some(
      ({ element: other, rect }) =>
        x >= rect.left &&
        x <= rect.right &&
        y >= rect.top &&
        y <= rect.bottom &&
        !other.contains(element) &&
        !element.contains(other),
    );
  }
}

function paints(style: CSSStyleDeclaration): boolean {
  if (style.content === "none") return false;
  return style.backgroundColor !== NO_COLOUR || style.backgroundImage !== "none";
}

const channels = new Map<string, number[]>();

function alike(first: string, second: string): boolean {
  if (!first.startsWith("rgb")) return false;
  const [one, other] = [channelsOf(first), channelsOf(second)];
  return one.every((channel, index) => Math.abs(channel - (other[index] ?? 0)) < 6);
}

function channelsOf(colour: string): number[] {
  if (channels.size > 1000) channels.clear();
  if (!channels.has(colour))
    channels.set(colour, colour.match(/\d+/g)?.slice(0, 3).map(Number) ?? []);
  return channels.get(colour) ?? [];
}
