// Range inputs, and sliders that state neither a role nor a value.

import { dropFocus, focusOn } from "../input/focus.ts";
import { ancestry, centreOf, elementAt, isTextInput, plainText, textNodesIn } from "../lib/dom.ts";
import { elementOf, idOf } from "../lib/element-ids.ts";
import { EVENT_INIT, POINTER_INIT } from "../lib/events.ts";
import { noteActedOn } from "../tree/recycling.ts";
import { findField } from "./rerendered.ts";

const NUMBER = /[-−]?\d+(?:[.,]\d+)*/g;
const MAX_LEVELS = 4;
const MAX_TEXTS = 100;
const LARGEST_HANDLE = 60;

/**
 * For an input that is hidden in a thumb which the page draws: the value one step short of the
 * wanted one. Such a widget commits after its own handling of an arrow key.
 */
export function stepShortOf(id: number, value: string): string | undefined {
  const input = elementOf(id) as HTMLInputElement;
  const isUsedDirectly = elementAt(centreOf(input.getBoundingClientRect())) === input;
  if (isUsedDirectly || input.step === "any" || input.value === value) return undefined;
  const trial = input.cloneNode() as HTMLInputElement;
  trial.value = value;
  trial.stepUp(input.valueAsNumber > trial.valueAsNumber ? 1 : -1);
  return trial.value;
}

export function moveSlider(id: number, value: string): void {
  const input = findField(id) as HTMLInputElement | undefined;
  if (!input) return;
  noteActedOn(input);
  focusOn(input);
  input.value = value;
  input.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
}

export function pressSlider(id: number): void {
  firePointer(elementOf(id), "down");
}

/** A page may apply the value at `change`, or only when the pointer or a key is let go. */
export function releaseSlider(id: number, wasPressed: boolean): void {
  const input = findField(id);
  if (!input) return;
  // Firefox fires its own. See test_a_range_is_applied_once_whichever_event_the_page_waits_for.
  let hasChanged = false;
  const note = () => (hasChanged = true);
  input.addEventListener("change", note, true);
  if (wasPressed) firePointer(input, "up");
  const key = { key: "ArrowRight", code: "ArrowRight", keyCode: 39 };
  input.dispatchEvent(new KeyboardEvent("keyup", { ...EVENT_INIT, ...key }));
  input.removeEventListener("change", note, true);
  if (!hasChanged) input.dispatchEvent(new Event("change", { bubbles: true }));
  dropFocus();
}

function firePointer(input: Element, way: "down" | "up"): void {
  const { x, y } = centreOf(input.getBoundingClientRect());
  const init = { ...POINTER_INIT, clientX: x, clientY: y, buttons: way === "down" ? 1 : 0 };
  input.dispatchEvent(new PointerEvent(`pointer${way}`, init));
  input.dispatchEvent(new MouseEvent(`mouse${way}`, init));
}

/** The element, or the only one in it, that takes the focus and sits on a long, thin track. */
export function sliderHandleIn(id: number): number | undefined {
  const element = elementOf(id);
  const [only, ...others] = [element, ...element.querySelectorAll("*")].filter(isHandle);
  return only && !others.length ? idOf(only) : undefined;
}

function isHandle(element: Element): boolean {
  if (!(element instanceof HTMLElement) || element.tabIndex < 0) return false;
  const { left, right, top, bottom } = element.style;
  const track = element.offsetParent?.getBoundingClientRect();
  const isPlaced =
    (left || right || top || bottom) && getComputedStyle(element).position === "absolute";
  if (!track || !isPlaced || /\p{L}/u.test(plainText(element))) return false;
  const size = Math.max(element.offsetWidth, element.offsetHeight);
  const [thickness = 0, length = 0] = [track.width, track.height].sort((one, other) => one - other);
  return size <= LARGEST_HANDLE && thickness <= size * 2 && length >= size * 2;
}

/** The numbers that are shown around a handle, one of which may be its value. */
export function numbersAround(id: number): number[] {
  const area = ancestry(elementOf(id))
    .slice(0, MAX_LEVELS + 1)
    .findLast((at) => textNodesIn(at, MAX_TEXTS).length < MAX_TEXTS && !at.matches("html"));
  if (!area) return [];
  const texts = textNodesIn(area).filter(({ parentElement }) => parentElement?.checkVisibility());
  const inputs = [...area.querySelectorAll("input:not([type=password])")].filter(isTextInput);
  const shown = [...texts.map(({ data }) => data), ...inputs.map(({ value }) => value)];
  return shown.flatMap((text) => text.match(NUMBER) ?? []).map(toNumber);
}

/** The page's language decides whether a point or a comma groups the thousands. */
function toNumber(text: string): number {
  const [language] = /^[a-z]{2,3}\b/i.exec(document.documentElement.lang) ?? [];
  const parts = new Intl.NumberFormat(language).formatToParts(1234567);
  const group = parts.find(({ type }) => type === "group")?.value ?? "";
  const plain = text.replace(/[.,](?=\d{3}(?!\d))/g, (mark) => (mark === group ? "" : mark));
  return Number(plain.replace(",", ".").replace("−", "-"));
}
