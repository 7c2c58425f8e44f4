// Confirms that input arrived, since the browser reports success also for input that it lost. Input
// that would land on another element is stopped before the page sees it. The person's own input
// never counts and is never stopped. See test_the_target_gets_exactly_one_click.

import { ListenerGroup, notify, onDisconnect } from "../lib/connection.ts";
import { contains, elementAt, focusedElement, plainText } from "../lib/dom.ts";
import { elementOf, idOf } from "../lib/element-ids.ts";
import { suppressEvent } from "../lib/events.ts";
import { noteActedOn } from "../tree/recycling.ts";
import { isFromPerson } from "./attribution.ts";
import { clickPointOf, reaches } from "./hit-test.ts";
import { countInput } from "./input-counts.ts";
import { blockContextMenu } from "./native-popups.ts";
import { completeTaps } from "./tap.ts";

/** The event that shows that a gesture arrived whole. */
export type Proof =
  "click" | "dblclick" | "contextmenu" | "pointermove" | "pointerdown" | "keydown" | "input";

export interface Receipt {
  /**
   * `missed`: it would have landed elsewhere, and was held back.
   * `unfinished`: it began on the element, but no click came of it.
   */
  outcome: "nothing" | "missed" | "unfinished" | "received";
  dragStarted: boolean;
  dropped: boolean;
}

const POINTER_EVENTS = [
  ...["pointerdown", "mousedown", "pointerup", "mouseup"],
  ...["click", "dblclick", "auxclick", "contextmenu"],
];
const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "paste", "input"];

// These often act as the button goes down, and are covered or gone before it comes up.
const ACTS_ON_PRESS =
  "[aria-haspopup], [aria-expanded], [role=combobox], [role=option], [role^=menuitem], [role=tab]";

interface Press {
  element: Element;
  text: string;
  x: number;
  y: number;
  /** The press took the focus from a field, and the page may have reacted to that instead. */
  leftField: boolean;
  releasedOnIt: boolean;
  /** A second press would have landed elsewhere. */
  strayed: boolean;
}

const listeners = new ListenerGroup();
let state: Receipt = { outcome: "nothing", dragStarted: false, dropped: false };
let awaited: Proof = "click";
let press: Press | undefined;
onDisconnect(() => (press = undefined));

/** With no `id`, keys may go to whatever has the focus. */
export function expectInput(id: number | null, proof: Proof, byTap = false): void {
  stopExpectingInput();
  const element = id === null ? undefined : elementOf(id);
  if (element) noteActedOn(element);
  state = { outcome: "nothing", dragStarted: false, dropped: false };
  [awaited, press] = [proof, undefined];
  const options = { capture: true, signal: listeners.restart() };
  countInput(options);
  if (byTap) completeTaps(options, noteMiss);
  if (proof === "contextmenu") blockContextMenu(options.signal);
  addEventListener("blur", noteBlur, options);
  const listener = (event: Event) => checkEvent(event, press?.element ?? element, options.signal);
  const byKeys = proof === "keydown" || proof === "input";
  for (const type of byKeys ? KEY_EVENTS : [...POINTER_EVENTS, proof])
    addEventListener(type, listener, options);
  addEventListener("dragstart", (event) => queueMicrotask(() => noteDrag(event)), options);
  addEventListener("drop", noteDrag, options);
}

function noteDrag(event: Event): void {
  if (isFromPerson(event)) return;
  if (event.type === "drop") state.dropped = true;
  else state.dragStarted = !event.defaultPrevented;
}

function checkEvent(event: Event, element: Element | undefined, signal: AbortSignal): void {
  if (state.outcome === "received" || isFromPerson(event)) return;
  const isMouse = event instanceof MouseEvent;
  if (state.outcome === "nothing") {
    const hit = isMouse ? targetOf(event) : focusedElement();
    const onTarget =
      !element || (!!hit && (isMouse ? reaches(element, hit) : contains(element, hit)));
    if (!onTarget && event.type === "pointermove") return;
    state.outcome = onTarget ? "unfinished" : "missed";
    if (isMouse && element) press = pressOn(element, event);
  } else if (isMouse && press) {
    follow(press, event);
  }
  if (state.outcome === "missed" || press?.strayed) {
    suppressEvent(event);
  } else if (proves(event, press?.element ?? element)) {
    acknowledge();
  } else if (event.type === "click" && awaited === "dblclick") {
    // If this click takes the element out of the page, the window gets no `dblclick` on it.
    const onLast = (last: Event) => isFromPerson(last) || acknowledge();
    press?.element.addEventListener(awaited, onLast, { signal });
  }
}

function noteMiss(): void {
  if (state.outcome === "nothing") state.outcome = "missed";
}

function acknowledge(): void {
  state.outcome = "received";
  notify({ notice: "received" });
}

function pressOn(element: Element, { clientX: x, clientY: y }: MouseEvent): Press {
  const text = plainText(element);
  return { element, text, x, y, leftField: false, releasedOnIt: false, strayed: false };
}

function follow(press: Press, event: MouseEvent): void {
  // A list may redraw its row at the first click of two.
  if (event.type === "pointerdown") press.element = replacementOf(press) ?? press.element;
  const hit = elementAt({ x: event.clientX, y: event.clientY });
  const onTarget = !!hit && reaches(press.element, hit);
  if (event.type === "pointerdown") press.strayed = !onTarget;
  if (event.type === "pointerup") press.releasedOnIt = onTarget;
}

function noteBlur({ target }: Event): void {
  if (press && target instanceof Element && target.matches(":read-write, select"))
    press.leftField = !!clickPointOf(idOf(press.element));
}

/** What the page drew in place of the pressed element, if that looks the same. */
function replacementOf(press: Press): Element | undefined {
  const other = !press.element.isConnected && elementAt(press)?.closest(press.element.localName);
  return other && plainText(other) === press.text ? other : undefined;
}

function proves(event: Event, element: Element | undefined): boolean {
  // An editor takes these over, and no `input` follows.
  if (awaited === "input") return event.type !== "keypress";
  if (event.type !== awaited) return false;
  if (!(event instanceof MouseEvent) || !element) return true;
  // A container that captures the pointer gets the click, as it would a person's.
  if (press?.releasedOnIt) return true;
  const hit = targetOf(event);
  return !!hit && (contains(element, hit) || reaches(element, hit));
}

/** From outside a closed shadow root, an event shows only the host. */
function targetOf(event: MouseEvent): Element | undefined {
  const [target] = event.composedPath();
  if (!(target instanceof Element)) return undefined;
  const deepest = elementAt({ x: event.clientX, y: event.clientY });
  const isInner =
    deepest && deepest.getRootNode() !== target.getRootNode() && contains(target, deepest);
  return isInner ? deepest : target;
}

export function receipt(): Receipt {
  const isWhole = state.outcome === "unfinished" && !!press && actedOnPress(press);
  return isWhole ? { ...state, outcome: "received" } : state;
}

/** A menu that opens, or an option that is chosen, as the button goes down never gets a click. */
function actedOnPress(press: Press): boolean {
  const { element } = press;
  if (awaited === "dblclick" || replacementOf(press) || clickPointOf(idOf(element))) return false;
  if (element.matches(":disabled, [aria-disabled=true]")) return false;
  return !press.leftField || !!element.closest(ACTS_ON_PRESS);
}

export function stopExpectingInput(): void {
  listeners.stop();
}
