// All that a tree depends on and that can change with no mutation: style sheets, the states that
// selectors ask about, the values of fields, pictures, fonts, animations and new shadow roots.

import { secretFieldCount } from "../../privacy/secret-fields.ts";
import type { Census } from "./census.ts";
import { readSheets, type Sheets } from "./sheets.ts";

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
// biome-ignore format: a list
const PREFERENCES = [
  "print", "(prefers-color-scheme: dark)", "(prefers-reduced-motion)", "(prefers-contrast)",
  "(prefers-reduced-transparency)", "(forced-colors)", "(hover)", "(any-hover)", "(pointer: fine)",
  "(any-pointer: coarse)", "(display-mode: browser)",
];

export interface Survey {
  census: Census;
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
export function survey(census: Census): Survey | undefined {
  const { roots, count, stateful, metadata } = census;
  const values = new Map<Element, unknown[]>();
  for (const element of stateful) {
    const own = valuesOf(element, element.localName);
    if (own) values.set(element, own);
  }
  for (const root of roots) if (root instanceof ShadowRoot) values.set(root.host, [root]);
  const moving = new Set(census.moving);
  for (const { effect } of roots.flatMap((root) => root.getAnimations()))
    if (effect instanceof KeyframeEffect && effect.target) moving.add(effect.target);
  const hasComponents = () =>
    stateful.some((element) => element.localName.includes("-") && element.matches(":defined"));
  const sheets = readSheets(roots, count);
  // A component's own states cannot be listed, and only a sheet tells which of them count.
  if (!sheets || (sheets.hasUnreadable && hasComponents())) return undefined;
  const custom = new Set(sheets.text.match(/:state\((\\.|[^)])+\)/g));
  const inAnyState = roots.flatMap((root) => [...root.querySelectorAll(anyOf(STATES))]);
  const states = new Map([
    ...byState(inAnyState, STATES),
    ...byState(stateful, [...OWN_STATES, ...custom]),
  ]);
  const page = [...pageState(), ...metadata.map(({ outerHTML }) => outerHTML), ...sheets.state];
  return { census, sheets, page, states, values, moving };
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
