// Confirms that input arrived, since the browser reports success also for input that it lost. Input
// that would land on another element is stopped before the page sees it. The person's own input
// never counts and is never stopped. The receipt is pushed to the worker whenever it changes.
// See test_the_target_gets_exactly_one_click.

import type { Receipt } from "../../protocol/input.ts";
import { ListenerGroup, notify, onDisconnect } from "../lib/connection.ts";
import { ancestry, contains, elementAt, focusedElement, plainText } from "../lib/dom.ts";
import { elementOf, idOf } from "../lib/element-ids.ts";
import { suppressEvent } from "../lib/events.ts";
import { inNextTask } from "../lib/next-task.ts";
import { noteActedOn } from "../tree/recycling.ts";
import { expectMoreInput, reportRest } from "../watch/activity.ts";
import { isFromPerson } from "./attribution.ts";
import { clickPointOf, reaches } from "./hit-test.ts";
import { countInput } from "./input-counts.ts";
import { holdKeysOfPress } from "./modifiers.ts";
import { blockContextMenu } from "./native-popups.ts";
import { reportPointer, stopReportingPointer } from "./pointer-reports.ts";
import { completeTaps } from "./tap.ts";

/** The event that shows that a gesture arrived whole. */
export type Proof =
  "click" | "dblclick" | "contextmenu" | "pointermove" | "pointerdown" | "keydown" | "input";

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
  /** The first of two clicks has arrived. */
  wasClicked: boolean;
  /** A second press would have landed elsewhere. */
  strayed: boolean;
  /** The checkbox or radio button that the click should change, and how it stood before. */
  toggle?: { input: HTMLInputElement; checked: boolean };
}

const listeners = new ListenerGroup();
let state: Receipt = { outcome: "nothing", dragStarted: false, dropped: false };
let awaited: Proof = "click";
let press: Press | undefined;
/** Our click, and the one that a label passes on to its input. */
let clicks: Event[] = [];
/** The last receipt that the worker got, while input is expected. */
let pushed: string | undefined;
onDisconnect(() => ([press, clicks, pushed] = [undefined, [], undefined]));

/** With no `id`, keys may go to whatever has the focus. */
export function expectInput(id: number | null, proof: Proof): void {
  stopExpectingInput();
  expectMoreInput();
  const element = id === null ? undefined : elementOf(id);
  state = { outcome: "nothing", dragStarted: false, dropped: false };
  [awaited, press, clicks, pushed] = [proof, undefined, [], JSON.stringify(state)];
  const options = { capture: true, signal: listeners.restart() };
  const byKeys = proof === "keydown" || proof === "input";
  countInput(options);
  if (!byKeys) completeTaps(options, noteMiss);
  if (!byKeys) holdKeysOfPress(options.signal);
  if (!byKeys && id !== null) reportPointer(id);
  // On macOS, a Control-click opens that menu too.
  if (!byKeys) blockContextMenu(options.signal);
  addEventListener("blur", noteBlur, options);
  // Only after the page's own listeners is it known what they made of the press.
  const pushLater = () => inNextTask(() => options.signal.aborted || pushReceipt());
  for (const type of byKeys ? [] : ["pointerup", "click"])
    addEventListener(type, pushLater, options);
  addEventListener("click", noteClick, options);
  const listener = (event: Event) => checkEvent(event, press?.element ?? element, options.signal);
  for (const type of byKeys ? KEY_EVENTS : [...POINTER_EVENTS, proof])
    addEventListener(type, listener, options);
  addEventListener("dragstart", (event) => queueMicrotask(() => noteDrag(event)), options);
  addEventListener("drop", noteDrag, options);
}

function pushReceipt(): void {
  const now = receipt();
  if (pushed === undefined || pushed === JSON.stringify(now)) return;
  pushed = JSON.stringify(now);
  notify({ notice: "receipt", receipt: now });
}

function noteClick(event: Event): void {
  if (!press || isFromPerson(event)) return;
  const isPassedOn = clicks.length === 1 && event.composedPath()[0] === press.toggle?.input;
  if (clicks.length === 0 || isPassedOn) clicks.push(event);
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
    // Ours begins with a press. This one is the page's own, while our pointer is on its way.
    if (event.type === "click" && !event.isTrusted) return;
    const hit = isMouse ? targetOf(event) : focusedElement();
    const onTarget =
      !element || (!!hit && (isMouse ? reaches(element, hit) : contains(element, hit)));
    if (!onTarget && event.type === "pointermove") return;
    state.outcome = onTarget ? "unfinished" : "missed";
    if (element && onTarget) noteActedOn(element);
    if (isMouse && element) press = pressOn(element, event);
    if (!onTarget) pushReceipt();
  } else if (isMouse && press) {
    follow(press, event);
  }
  if (state.outcome === "missed" || press?.strayed) {
    suppressEvent(event);
  } else if (proves(event, press?.element ?? element)) {
    acknowledge();
  } else if (event.type === "click" && awaited === "dblclick") {
    if (press) press.wasClicked = true;
    // If this click takes the element out of the page, the window gets no `dblclick` on it.
    const onLast = (last: Event) => isFromPerson(last) || acknowledge();
    press?.element.addEventListener(awaited, onLast, { signal });
  }
}

function noteMiss(): void {
  if (state.outcome === "nothing") state.outcome = "missed";
  pushReceipt();
}

function acknowledge(): void {
  state.outcome = "received";
  // At once, since the page may be gone a moment later.
  pushReceipt();
  // Any other gesture goes on after the event that proves it.
  if (awaited === "click" || awaited === "dblclick") reportRest();
}

function pressOn(element: Element, event: MouseEvent): Press {
  const { clientX: x, clientY: y } = event;
  const flags = { leftField: false, releasedOnIt: false, wasClicked: false, strayed: false };
  return { element, text: plainText(element), x, y, ...flags, toggle: toggleUnder(event) };
}

function toggleUnder(event: MouseEvent): Press["toggle"] {
  const hit = targetOf(event);
  const control = hit && ancestry(hit).find((at) => at.matches("input, label, a[href], button"));
  const input = control instanceof HTMLLabelElement ? control.control : control;
  if (!(input instanceof HTMLInputElement)) return undefined;
  const changes = input.type === "checkbox" || (input.type === "radio" && !input.checked);
  return changes ? { input, checked: input.checked } : undefined;
}

function follow(press: Press, event: MouseEvent): void {
  // A list may redraw its row at the first click of two.
  if (event.type === "pointerdown") press.element = replacementOf(press) ?? press.element;
  const hit = elementAt({ x: event.clientX, y: event.clientY });
  const onTarget = !!hit && reaches(press.element, hit);
  if (event.type === "pointerdown") press.strayed = !onTarget;
  if (event.type === "pointerdown" && press.strayed && press.wasClicked)
    state = { ...state, outcome: "halved", cover: hit ? ancestry(hit).map(idOf) : [] };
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
  const cancelled = clicks.some((click) => click.defaultPrevented) || undefined;
  return { ...state, outcome: isWhole ? "received" : state.outcome, cancelled };
}

/** The last click was on a checkbox or a radio button, which still stands as it did. */
export function wasToggleRefused(): boolean {
  const toggle = press?.toggle;
  return !!toggle?.input.isConnected && toggle.input.checked === toggle.checked;
}

/** A menu that opens, or an option that is chosen, as the button goes down never gets a click. */
function actedOnPress(press: Press): boolean {
  const { element } = press;
  if (awaited === "dblclick" || replacementOf(press) || clickPointOf(idOf(element))) return false;
  if (element.matches(":disabled, [aria-disabled=true]")) return false;
  return !press.leftField || !!element.closest(ACTS_ON_PRESS);
}

export function stopExpectingInput(): void {
  pushReceipt();
  pushed = undefined;
  listeners.stop();
  stopReportingPointer();
}
