// All that a tree depends on and that can change with no mutation: style sheets, the states that
// selectors ask about, the values of fields, pictures, fonts, animations and new shadow roots.

import { shadowRootOf } from "../../lib/dom.ts";
import { secretFieldCount } from "../../privacy/secret-fields.ts";
import { type Root, readSheets, type Sheets } from "./sheets.ts";

// biome-ignore format: one line for each kind of state
const STATES = [
  ":hover", ":active", ":focus", ":focus-visible", ":focus-within", ":target", ":target-current",
  ":popover-open", ":modal", ":open", ":fullscreen", ":picture-in-picture", ":active-view-transition",
  ":interest-source", ":interest-target",
];
/** Only fields, their forms, media and custom elements can be in these. */
// biome-ignore format: one line for each kind of state
const OWN_STATES = [
  ":checked", ":indeterminate", ":placeholder-shown", ":autofill", ":defined",
  ":valid", ":invalid", ":user-valid", ":user-invalid", ":in-range", ":out-of-range",
  ":playing", ":paused", ":muted", ":seeking", ":buffering", ":stalled",
];
const HAS_OWN_STATE = new Set(
  "input select textarea option button form fieldset img video audio object slot".split(" "),
);
const MOVES_BY_ITSELF = new Set("marquee animate animateMotion animateTransform set".split(" "));
// biome-ignore format: a list
const PREFERENCES = [
  "print", "(prefers-color-scheme: dark)", "(prefers-reduced-motion)", "(prefers-contrast)",
  "(prefers-reduced-transparency)", "(forced-colors)", "(hover)", "(any-hover)", "(pointer: fine)",
  "(any-pointer: coarse)", "(display-mode: browser)",
];

export interface Survey {
  roots: Root[];
  sheets: Sheets;
  /** If one of these changes, any element may look different. */
  page: unknown[];
  /** The elements that are in each state. */
  states: Map<string, Set<Element>>;
  values: Map<Element, unknown[]>;
  /** These change from one moment to the next. */
  moving: Set<Element>;
}

/** Nothing for a page that is not worth it, or whose styles cannot be followed. */
export function survey(): Survey | undefined {
  const roots: Root[] = [document];
  const [values, moving] = [new Map<Element, unknown[]>(), new Set<Element>()];
  const [stateful, metadata]: [Element[], string[]] = [[], []];
  let [count, hasComponents] = [0, false];
  for (const root of roots) {
    const elements = root.querySelectorAll("*");
    count += elements.length;
    // A NodeList's iterator is several times slower.
    for (let index = 0, { length } = elements; index < length; index++) {
      const element = elements[index] as Element;
      const tag = element.localName;
      const isCustom = tag.includes("-");
      hasComponents ||= isCustom && element.matches(":defined");
      const shadowRoot = shadowRootOf(element);
      if (shadowRoot) roots.push(shadowRoot);
      if (isCustom || HAS_OWN_STATE.has(tag)) stateful.push(element);
      else if (tag === "meta") metadata.push(element.outerHTML);
      else if (MOVES_BY_ITSELF.has(tag)) moving.add(element.closest("svg") ?? element);
      const own = shadowRoot ? [shadowRoot] : HAS_OWN_STATE.has(tag) && valuesOf(element, tag);
      if (own) values.set(element, own);
    }
    for (const { effect } of root.getAnimations())
      if (effect instanceof KeyframeEffect && effect.target) moving.add(effect.target);
  }
  const sheets = readSheets(roots, count);
  // A component's own states cannot be listed, and only a sheet tells which of them count.
  if (!sheets || (sheets.hasUnreadable && hasComponents)) return undefined;
  const custom = new Set(sheets.text.match(/:state\((\\.|[^)])+\)/g));
  const inAnyState = roots.flatMap((root) => [...root.querySelectorAll(anyOf(STATES))]);
  const states = new Map([
    ...byState(inAnyState, STATES),
    ...byState(stateful, [...OWN_STATES, ...custom]),
  ]);
  const page = [...pageState(), ...metadata, ...sheets.state];
  return { roots, sheets, page, states, values, moving };
}

/** `:is()` passes over what this browser does not know. */
function anyOf(states: string[]): string {
  return `:is(${states.join()})`;
}

function byState(elements: Element[], states: string[]): [string, Set<Element>][] {
  // Most are plain buttons, which are always valid and defined.
  const isPlain = (element: Element) =>
    states.includes(":defined") && element.localName === "button" && !element.matches(":invalid");
  const others = elements.filter((element) => !isPlain(element));
  return states.map((state) => {
    const selector = anyOf([state]);
    return [state, new Set(others.filter((element) => element.matches(selector)))];
  });
}

function valuesOf(element: Element, tag: string): unknown[] | undefined {
  if (tag === "slot") return (element as HTMLSlotElement).assignedNodes?.();
  if (tag === "video") return [(element as HTMLVideoElement).videoWidth];
  if (tag === "img") {
    const { complete, currentSrc, naturalWidth } = element as HTMLImageElement;
    return [complete, currentSrc, naturalWidth];
  }
  if (tag !== "input" && tag !== "textarea" && tag !== "select") return undefined;
  const { value, files, checked } = element as HTMLInputElement;
  const chosen = (element as HTMLSelectElement).selectedOptions ?? [];
  return [value, checked, ...chosen, ...Array.from(files ?? [], ({ name }) => name)];
}

function pageState(): unknown[] {
  const fonts: unknown[] = [];
  // Firefox gives a content script no iterator for these. See test_kept_tree.py.
  document.fonts.forEach((font) => void fonts.push(font, font.status));
  return [
    document.documentElement,
    document.baseURI,
    document.designMode,
    innerWidth,
    innerHeight,
    devicePixelRatio,
    secretFieldCount(),
    ...PREFERENCES.map((query) => matchMedia(query).matches),
    ...fonts,
  ];
}
