// Watches input arrive, since the browser reports success also for input that it lost.
// Input that would land on another element is stopped before the page sees it.

import { squash } from "../protocol/tree.ts";
import { reaches } from "./aim.ts";
import { elementAt, focusedElement, holds } from "./dom.ts";
import { elementOf } from "./elements.ts";
import { keepBlobDownloads } from "./files.ts";
import { linkSignal, notify } from "./link.ts";
import { noteActedOn } from "./tree/recycling.ts";

/** The event that shows that a gesture arrived whole. */
export type Proof =
  "click" | "dblclick" | "contextmenu" | "pointermove" | "pointerdown" | "keydown" | "input";

export interface Receipt {
  /** `pressed`: the button went down on the element, but no click followed. */
  outcome: "nothing" | "missed" | "pressed" | "replaced" | "received";
  dragStarted: boolean;
  dropped: boolean;
}

const POINTER_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "dblclick",
  "auxclick",
  "contextmenu",
];
const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "paste", "input"];

let armed = new AbortController();
let state: Receipt = { outcome: "nothing", dragStarted: false, dropped: false };
let pressed: { element: Element; text: string; x: number; y: number } | undefined;

/** With no `id`, keys may go to whatever has the focus. */
export function arm(id: number | null, proof: Proof): void {
  disarm();
  const element = id === null ? undefined : elementOf(id);
  if (element) noteActedOn(element);
  state = { outcome: "nothing", dragStarted: false, dropped: false };
  pressed = undefined;
  armed = new AbortController();
  const options = { capture: true, signal: AbortSignal.any([armed.signal, linkSignal()]) };
  const listener = (event: Event) => judge(event, element, proof);
  const byKeys = proof === "keydown" || proof === "input";
  for (const type of byKeys ? KEY_EVENTS : [...POINTER_EVENTS, proof])
    addEventListener(type, listener, options);
  addEventListener(
    "dragstart",
    (event) =>
      queueMicrotask(() => {
        state.dragStarted = !event.defaultPrevented;
      }),
    options,
  );
  addEventListener(
    "drop",
    () => {
      state.dropped = true;
    },
    options,
  );
  keepBlobDownloads();
}

function judge(event: Event, element: Element | undefined, proof: Proof): void {
  if (state.outcome === "received") return;
  const isMouse = event instanceof MouseEvent;
  if (state.outcome === "nothing") {
    const hit = isMouse ? targetOf(event) : focusedElement();
    const onTarget = !element || (!!hit && (isMouse ? reaches(element, hit) : holds(element, hit)));
    if (!onTarget && event.type === "pointermove") return;
    state.outcome = onTarget ? "pressed" : "missed";
    if (isMouse && element) {
      pressed = { element, text: squash(element.textContent), x: event.clientX, y: event.clientY };
    }
  }
  if (state.outcome === "missed") {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (proves(event, element, proof)) {
    state.outcome = "received";
    notify({ notice: "received" });
  }
}

function proves(event: Event, element: Element | undefined, proof: Proof): boolean {
  // An editor takes these over, and no `input` follows.
  if (proof === "input") return event.type !== "keypress";
  if (event.type !== proof) return false;
  if (!(event instanceof MouseEvent) || !element) return true;
  const hit = targetOf(event);
  return !!hit && (holds(element, hit) || reaches(element, hit));
}

/** From outside a closed shadow root, an event shows only the host. */
function targetOf(event: MouseEvent): Element | undefined {
  const [target] = event.composedPath();
  if (!(target instanceof Element)) return undefined;
  const deepest = elementAt({ x: event.clientX, y: event.clientY });
  const isInner =
    deepest && deepest.getRootNode() !== target.getRootNode() && holds(target, deepest);
  return isInner ? deepest : target;
}

export function receipt(): Receipt {
  if (state.outcome === "pressed" && pressed && !pressed.element.isConnected) {
    const twin = elementAt(pressed)?.closest(pressed.element.localName);
    if (twin && squash(twin.textContent) === pressed.text) return { ...state, outcome: "replaced" };
  }
  return state;
}

export function disarm(): void {
  armed.abort();
}
