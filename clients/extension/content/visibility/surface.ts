// A surface is an element with the effects that it and its ancestors have on its content: opacity,
// filters, clips and scrolling. Each style is read once, on the way down the tree.

import { clipPathBox, clipRect } from "./clip-path.ts";
import { type Clip, isSliver, overflowClip, pageClip, viewportClip } from "./clips.ts";
import { coloursIn, LEAST_CONTRAST } from "./colours.ts";
import { plainRect, type Rect } from "./rects.ts";

const MAX_ENTRANCE_MS = 10_000;
const HAS_NO_BOX = /^(inline|contents|table-row|table-.*-group)$/;
const REPLACED = /^(svg|foreignObject|input|img)$/;

export class Surface {
  readonly position: string;
  readonly overflow: string;
  readonly contentVisibility: string;
  opacity: number;
  /** The filters that change colours, innermost first. */
  filter: string;
  blur: number;
  blend: Surface | undefined;
  /** Nothing in it can be seen. */
  isConcealed: boolean;
  /** It is transparent, and looks set to appear once it is scrolled to. */
  appearsOnScroll: boolean;
  /** What clips the element's own box, and what clips its content. */
  outerClip: Clip | undefined;
  clip: Clip | undefined;
  /** What it moves with: a scroller, or something fixed or sticky. Undefined for the page. */
  scrollRoot: Surface | undefined;
  /** The same for its content. */
  innerScrollRoot: Surface | undefined;
  /** The browser may not have laid it out. */
  isDeferred: boolean;
  /** It may be painted before the backgrounds around it. */
  readonly isBehind: boolean;

  private containsFixed: boolean | undefined;
  private isTransparent: boolean;
  private measured: DOMRect | undefined;
  private edges: Rect | undefined;

  constructor(
    readonly element: Element,
    readonly style: CSSStyleDeclaration,
    readonly display: string,
    readonly parent: Surface | undefined,
    /** Its place in the document. */
    readonly order: number,
  ) {
    this.position = style.position;
    // Overflow and transforms do not apply to inline boxes or table rows, so those go unread.
    const hasBox = !HAS_NO_BOX.test(display) || REPLACED.test(element.localName);
    this.contentVisibility = hasBox ? style.contentVisibility : "visible";
    const overflow = hasBox && parent ? style.overflow : "visible";
    // The overflow of the page belongs to the viewport.
    const isPage =
      overflow !== "visible" && element === document.body && parent?.style.overflow === "visible";
    this.overflow = isPage ? "visible" : overflow;
    const isOutOfFlow = this.position === "fixed" || this.position === "absolute";
    const isOnTop = isOutOfFlow && element.matches(":modal, :popover-open");
    const from = isOnTop ? undefined : parent;
    this.opacity = from?.opacity ?? 1;
    this.filter = from?.filter ?? "";
    this.blur = from?.blur ?? 0;
    this.blend = style.mixBlendMode === "normal" ? from?.blend : this;
    this.isTransparent = from?.isTransparent ?? false;
    this.appearsOnScroll = from?.appearsOnScroll ?? false;
    this.isBehind = from?.isBehind || (this.position !== "static" && style.zIndex.startsWith("-"));
    this.isDeferred = (from?.isDeferred ?? false) || this.contentVisibility === "auto";
    if (!this.isTransparent && display !== "contents") this.applyEffects();
    if (hasBox && style.backfaceVisibility === "hidden" && this.isTurnedAway() && !this.isMoving)
      this.isTransparent = true;
    const isCutAway = !this.isTransparent && this.applyClips(from, hasBox);
    this.isConcealed = this.isTransparent || isCutAway;
  }

  get rect(): DOMRect {
    this.measured ??= this.element.getBoundingClientRect();
    return this.measured;
  }

  get box(): Rect {
    this.edges ??= plainRect(this.rect);
    return this.edges;
  }

  /** Its box, if anything has asked for that. */
  get measuredBox(): Rect | undefined {
    return this.measured && this.box;
  }

  /** In a background tab, an entrance animation may stay at its first frame. */
  isEntering(shows: (frame: ComputedKeyframe) => boolean): boolean {
    return this.element.getAnimations().some(({ playState, effect, timeline }) => {
      if (playState !== "running" || !(effect instanceof KeyframeEffect)) return false;
      const followsScrolling = !(timeline instanceof DocumentTimeline);
      const isShort = Number(effect.getComputedTiming().endTime) <= MAX_ENTRANCE_MS;
      return (followsScrolling || isShort) && effect.getKeyframes().some(shows);
    });
  }

  get isMoving(): boolean {
    const moves =
      /transform|translate|scale|rotate|height|width|^(left|top|right|bottom)|margin|inset|clip|grid/i;
    return this.isEntering((frame) => Object.keys(frame).some((name) => moves.test(name)));
  }

  private applyEffects(): void {
    const { style } = this;
    const { filter, maskImage } = style;
    let opacity = Number(style.opacity);
    if (filter !== "none") opacity *= this.applyFilter(filter);
    if (maskImage !== "none") opacity *= opacityOfMask(maskImage, style);
    if (opacity < 1 && !this.isEntering(fadesIn)) {
      const isFaint = this.opacity * opacity * 255 <= LEAST_CONTRAST;
      if (isFaint && this.awaitsScrolling()) this.appearsOnScroll = true;
      else if (isFaint) this.isTransparent = true;
      else this.opacity *= opacity;
    }
  }

  private isTurnedAway(): boolean {
    let facing = 1;
    for (let at: Surface | undefined = this; at; at = at.parent) {
      const { transform, rotate, transformStyle } = at.style;
      if (at !== this && transformStyle === "flat") break;
      if (transform.startsWith("matrix3d")) facing *= new DOMMatrix(transform).m33;
      if (/^[xy] /.test(rotate))
        facing *= Math.cos((Number.parseFloat(rotate.slice(2)) * Math.PI) / 180);
    }
    return facing < 0;
  }

  /** Returns the opacity that it leaves. */
  private applyFilter(filter: string): number {
    if (this.isEntering((frame) => "filter" in frame)) return 1;
    let opacity = 1;
    let tint = "";
    for (const [whole, name, amount = ""] of filter.matchAll(/([a-z-]+)\(([\d.]+)[a-z]*\)/g)) {
      if (name === "opacity") opacity *= Number(amount);
      else if (name === "blur") this.blur += this.isBehindDialog() ? 0 : Number(amount);
      else tint += `${whole} `;
    }
    this.filter = tint + this.filter;
    return opacity;
  }

  private isBehindDialog(): boolean {
    const { width, height } = this.rect;
    if (width < innerWidth / 2 || height < innerHeight / 2) return false;
    return [...document.querySelectorAll("dialog, [role$=dialog]")].some((at) =>
      at.checkVisibility(),
    );
  }

  private awaitsScrolling(): boolean {
    if (!/^(static|relative)$/.test(this.position) || this.display === "inline") return false;
    if (this.box.top < innerHeight * 0.8) return false;
    const { transitionDuration, transitionProperty, animationPlayState } = this.style;
    const fades = /[1-9]/.test(transitionDuration) && /all|opacity/.test(transitionProperty);
    return fades || animationPlayState === "paused" || /^matrix\(0?[.1]/.test(this.style.transform);
  }

  /** Returns whether the clips leave nothing. */
  private applyClips(from: Surface | undefined, hasBox: boolean): boolean {
    const { element, style, position, display } = this;
    const isOutOfFlow = position === "absolute" || position === "fixed";
    const holder = isOutOfFlow && from ? this.containingBlock() : from;
    // A modal fixes the body to keep the page from scrolling.
    const isFixed = position === "fixed" && !holder;
    const ofViewport = () =>
      element === document.body ? undefined : viewportClip(element, this.box);
    let clip = holder ? holder.clip : isFixed ? ofViewport() : pageClip();
    this.scrollRoot = isFixed || position === "sticky" ? this : holder?.innerScrollRoot;
    const cut = isOutOfFlow ? style.clip : "auto";
    const { clipPath } = style;
    if ((cut !== "auto" || clipPath !== "none") && display !== "contents" && !this.isMoving) {
      const shapes = [
        cut !== "auto" && clipRect(cut, this.box),
        clipPathBox(clipPath, this.box, element),
      ];
      for (const shape of shapes) {
        if (!shape) continue;
        clip = { reach: shape, limit: shape, owner: element, outer: clip };
        // Not even what is fixed escapes a shape.
        this.isTransparent ||= isSliver(clip);
      }
    }
    this.outerClip = clip;
    const isContained =
      hasBox && this.overflow === "visible" && /paint|strict|content/.test(style.contain);
    const overflow = isContained ? "clip" : this.overflow;
    let isCutAway = !!holder?.isConcealed;
    if (overflow !== "visible" && this.contentVisibility !== "auto") {
      const own = overflowClip(element, this.box, overflow, clip);
      const isOpening = isSliver(own) && this.isMoving;
      if (!isOpening) clip = own;
      isCutAway ||= isSliver(own) && !isOpening;
    }
    const scrolls = clip?.owner === element && clip.window;
    // What waits to be laid out has no room of its own, and lies over whatever follows.
    const isSkipped =
      this.contentVisibility === "auto" &&
      !element.firstElementChild?.checkVisibility({ contentVisibilityAuto: true });
    this.innerScrollRoot = scrolls || isSkipped ? this : this.scrollRoot;
    this.clip = isSkipped ? undefined : clip;
    return isCutAway;
  }

  /** What an absolute or a fixed element is placed against. It escapes the clips in between. */
  private containingBlock(): Surface | undefined {
    const isAbsolute = this.position === "absolute";
    for (let at = this.parent; at; at = at.parent) {
      if (!at.parent) return isAbsolute ? at : undefined;
      if (isAbsolute && at.position !== "static") return at;
      at.containsFixed ??= containsFixed(at.style);
      if (at.containsFixed) return at;
    }
    return undefined;
  }
}

function containsFixed(style: CSSStyleDeclaration): boolean {
  const { transform, translate, filter, contain, willChange } = style;
  return (
    [transform, translate, filter].some((value) => value !== "none") ||
    /layout|paint|strict|content|transform/.test(`${contain} ${willChange}`)
  );
}

/** A keyframe that is left out has the element's own value, which the browser fills in. */
function fadesIn({ opacity }: ComputedKeyframe): boolean {
  return Number(opacity) > 0.5;
}

function opacityOfMask(image: string, { maskSize, maskMode }: CSSStyleDeclaration): number {
  if (/^0(px|%)( |$)|^\S+ 0(px|%)$/.test(maskSize)) return 0;
  const stops = image.includes("url(") ? [] : coloursIn(image);
  const light = (channels: number[]) =>
    maskMode === "luminance" ? Math.max(...channels) / 255 : 1;
  return stops.length
    ? Math.max(...stops.map(([red, green, blue, alpha]) => alpha * light([red, green, blue])))
    : 1;
}
