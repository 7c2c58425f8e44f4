// Colours as they reach the screen. What is not plain sRGB is left to the browser, on a canvas.

/** Red, green and blue up to 255, and alpha up to 1. */
export type Colour = readonly [number, number, number, number];
/** The colours that a surface may have at any one point. Undefined where they are not known. */
export type Palette = readonly Colour[] | undefined;

export const TRANSPARENT: Colour = [0, 0, 0, 0];
/** The least difference that a person notices, as between #ebebeb and white. */
export const LEAST_CONTRAST = 20;

const COLOUR = /\b(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color)\([^()]*\)/g;
const MAX_COLOURS = 24;
const MAX_CACHED = 2000;
const SAMPLES = 6;
// Decoding a photograph would hold up the reading.
const MAX_PIXELS = 1_000_000;

const cache = new Map<string, Colour>();
const pictures = new WeakMap<HTMLImageElement, { source: string; palette: Palette }>();
let pixel: OffscreenCanvasRenderingContext2D | undefined;

function cached(key: string, make: () => Colour): Colour {
  const colour = cache.get(key) ?? make();
  if (cache.size > MAX_CACHED) cache.clear();
  cache.set(key, colour);
  return colour;
}

function canvas(size: number): OffscreenCanvasRenderingContext2D {
  const options = { willReadFrequently: true };
  return new OffscreenCanvas(size, size).getContext("2d", options) as never;
}

/** Fills one pixel with each layer in turn. */
function drawn(...layers: object[]): Colour {
  pixel ??= canvas(1);
  pixel.reset();
  for (const layer of layers) Object.assign(pixel, layer).fillRect(0, 0, 1, 1);
  return colourAt(pixel.getImageData(0, 0, 1, 1).data, 0);
}

function colourAt(data: Uint8ClampedArray, at: number): Colour {
  return [data[at] ?? 0, data[at + 1] ?? 0, data[at + 2] ?? 0, (data[at + 3] ?? 0) / 255];
}

export function parseColour(text: string): Colour {
  return (
    cache.get(text) ??
    cached(text, () => {
      if (!text.startsWith("rgb")) return drawn({ fillStyle: text });
      const [red = 0, green = 0, blue = 0, alpha = 1] = text.match(/[\d.e-]+/g)?.map(Number) ?? [];
      return [red, green, blue, alpha];
    })
  );
}

/** Those of a computed gradient or shadow. */
export function coloursIn(text: string): Colour[] {
  return text.match(COLOUR)?.map(parseColour) ?? [];
}

export function filtered(colour: Colour, filter: string): Colour {
  if (!filter || !colour[3]) return colour;
  return cached(`${colour} ${filter}`, () => drawn({ fillStyle: `rgba(${colour})`, filter }));
}

export function faded([red, green, blue, alpha]: Colour, opacity: number): Colour {
  return [red, green, blue, alpha * opacity];
}

export function composite(top: Colour, under: Colour, blendMode = "normal"): Colour {
  if (blendMode !== "normal") {
    const globalCompositeOperation = blendMode.replace("plus-", "");
    return cached(`${top} ${blendMode} ${under}`, () =>
      drawn(
        { fillStyle: `rgba(${under})` },
        { fillStyle: `rgba(${top})`, globalCompositeOperation },
      ),
    );
  }
  if (top[3] === 1) return top;
  if (top[3] === 0) return under;
  const rest = under[3] * (1 - top[3]);
  const mix = (at: 0 | 1 | 2) => (top[at] * top[3] + under[at] * rest) / (top[3] + rest);
  return [mix(0), mix(1), mix(2), top[3] + rest];
}

export function isOpaque(palette: Palette): boolean {
  return !!palette?.every((colour) => colour[3] > 0.92);
}

export function layered(top: Palette, under: Palette): Palette {
  if (top?.every((colour) => colour[3] === 1)) return top;
  if (!top || !under) return undefined;
  const all = top.flatMap((one) => under.map((other) => composite(one, other)));
  const mixed = all.length > 1 ? distinct(all) : all;
  return mixed.length > MAX_COLOURS ? undefined : mixed;
}

function distinct(colours: Colour[]): Colour[] {
  return [...new Map(colours.map((one) => [`${one}`, one])).values()];
}

/** The eye tells greens apart best, and blues worst. */
export function contrast(one: Colour, other: Colour): number {
  const apart = (at: 0 | 1 | 2) => Math.abs(one[at] - other[at]);
  return Math.max(apart(0) * 0.6, apart(1), apart(2) * 0.3);
}

export function backgroundOf(style: CSSStyleDeclaration): Palette {
  const { backgroundColor, backgroundImage } = style;
  const colour = parseColour(backgroundColor);
  if (backgroundImage === "none") return [colour];
  const stops = /url\(|paint\(|element\(/.test(backgroundImage)
    ? inlinePicture(backgroundImage)
    : coloursIn(backgroundImage);
  // One with a size of its own may be a mere underline.
  const isSized = !/^((auto|cover|100%),? ?)+$/.test(style.backgroundSize);
  const isPartial =
    isSized || (backgroundImage.startsWith("url") && style.backgroundRepeat !== "repeat");
  return layered(stops && (isPartial ? [...stops, TRANSPARENT] : stops), [colour]);
}

/** Any other picture would have to be fetched again. */
function inlinePicture(image: string): Palette {
  const source = /^url\("(data:[^"]{1,4000})"\)$/.exec(image)?.[1];
  return source ? pictureOf(Object.assign(new Image(), { src: source })) : undefined;
}

/** The colours of a picture that has few. */
export function pictureOf(image: HTMLImageElement): Palette {
  const { currentSrc: source, naturalWidth, naturalHeight } = image;
  if (!image.complete || !naturalWidth || naturalWidth * naturalHeight > MAX_PIXELS) return;
  if (pictures.get(image)?.source !== source)
    pictures.set(image, { source, palette: sample(image) });
  return pictures.get(image)?.palette;
}

function sample(image: HTMLImageElement): Palette {
  const context = canvas(SAMPLES);
  try {
    context.drawImage(image, 0, 0, SAMPLES, SAMPLES);
    const { data } = context.getImageData(0, 0, SAMPLES, SAMPLES);
    return distinct(Array.from({ length: SAMPLES ** 2 }, (_, at) => colourAt(data, at * 4)));
  } catch (error) {
    // The image is cross-origin, or broken.
    if (!/^(Security|InvalidState)Error$/.test((error as Error).name)) throw error;
  }
}
