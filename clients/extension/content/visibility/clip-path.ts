// The box that `clip` or `clip-path` leaves of an element.

import { EMPTY_RECT, heightOf, type Rect, widthOf } from "./rects.ts";

const LENGTH = /calc\([^()]*\)|-?[\d.]+(?:e[-+]?\d+)?(?:px|%)/g;
const LEAST_AREA = 16;
const SAMPLES = 12;

/** A computed length, such as `calc(50% - 2px)`. */
function pixels(length: string, whole: number): number {
  const terms = length.replace(/([-+]) /g, "$1").matchAll(/([-+]?[\d.]+(?:e[-+]?\d+)?)(px|%)/g);
  return [...terms].reduce(
    (sum, [, n, unit]) => sum + Number(n) * (unit === "%" ? whole / 100 : 1),
    0,
  );
}

export function clipRect(clip: string, box: Rect): Rect {
  const [top, right, bottom, left] = clip.slice(5, -1).split(/,? /).map(Number.parseFloat);
  const from = (start: number, offset = Number.NaN, auto: number) =>
    Number.isNaN(offset) ? auto : start + offset;
  return {
    left: from(box.left, left, box.left),
    top: from(box.top, top, box.top),
    right: from(box.left, right, box.right),
    bottom: from(box.top, bottom, box.bottom),
  };
}

/** Undefined for a shape that is not understood. */
export function clipPathBox(path: string, box: Rect, element: Element): Rect | undefined {
  const [width, height] = [widthOf(box), heightOf(box)];
  const [, shape, rest = ""] = /^([a-z]+)\((.*)\)/.exec(path) ?? [];
  const [size = "", place = "50% 50%"] = rest.replace(/ round .*/, "").split(/\bat /);
  const lengths: string[] = size.match(LENGTH) ?? [];
  if (shape === "inset") {
    const [top = "", right = top, bottom = top, left = right] = lengths;
    return {
      left: box.left + pixels(left, width),
      top: box.top + pixels(top, height),
      right: box.right - pixels(right, width),
      bottom: box.bottom - pixels(bottom, height),
    };
  }
  if ((shape === "circle" || shape === "ellipse") && lengths[0]) {
    const [left = "50%", top = "50%"] = place.match(LENGTH) ?? [];
    const [x, y] = [box.left + pixels(left, width), box.top + pixels(top, height)];
    const across = pixels(lengths[0], lengths[1] ? width : Math.hypot(width, height) / Math.SQRT2);
    const down = lengths[1] ? pixels(lengths[1], height) : across;
    return { left: x - across, top: y - down, right: x + across, bottom: y + down };
  }
  if (shape === "polygon") return polygonBox(lengths, box);
  if (shape === "path") {
    const own = { left: 0, top: 0, right: width, bottom: height };
    return fillsSomeOf(/"(.*)"/.exec(rest)?.[1] ?? "", own) ? undefined : EMPTY_RECT;
  }
  const id = shape === "url" && /#(.*)"/.exec(rest)?.[1];
  const source = id && (element.getRootNode() as Document).getElementById(id);
  return source instanceof SVGClipPathElement && isEmpty(source) ? EMPTY_RECT : undefined;
}

function polygonBox(lengths: string[], box: Rect): Rect {
  const xs = lengths.filter((_, at) => at % 2 === 0).map((x) => pixels(x, widthOf(box)));
  const ys = lengths.filter((_, at) => at % 2 === 1).map((y) => pixels(y, heightOf(box)));
  const outline = `M${xs.map((x, at) => `${x} ${ys[at]}`).join("L")}Z`;
  const bounds = {
    left: Math.min(...xs),
    top: Math.min(...ys),
    right: Math.max(...xs),
    bottom: Math.max(...ys),
  };
  if (widthOf(bounds) * heightOf(bounds) < LEAST_AREA || !fillsSomeOf(outline, bounds))
    return EMPTY_RECT;
  return {
    left: box.left + bounds.left,
    top: box.top + bounds.top,
    right: box.left + bounds.right,
    bottom: box.top + bounds.bottom,
  };
}

let context: OffscreenCanvasRenderingContext2D | null | undefined;

function fillsSomeOf(outline: string, box: Rect): boolean {
  context ??= new OffscreenCanvas(1, 1).getContext("2d");
  const path = new Path2D(outline);
  for (let at = 0; at < SAMPLES ** 2; at++) {
    const x = box.left + (((at % SAMPLES) + 0.4) / SAMPLES) * widthOf(box);
    const y = box.top + ((Math.floor(at / SAMPLES) + 0.5) / SAMPLES) * heightOf(box);
    if (context?.isPointInPath(path, x, y) ?? true) return true;
  }
  return false;
}

function isEmpty(source: SVGClipPathElement): boolean {
  return [...source.children].every(
    (shape) =>
      (shape instanceof SVGRectElement && !shape.width.baseVal.value) ||
      (shape instanceof SVGRectElement && !shape.height.baseVal.value) ||
      (shape instanceof SVGCircleElement && !shape.r.baseVal.value),
  );
}
