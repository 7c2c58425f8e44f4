// Receives what `react/index.ts` reports from the page's own world, and gives its elements ids.

import { type HostElement, REACT_EVENTS, REACT_LIMITS } from "../../protocol/react-report.ts";
import { connectionSignal, onDisconnect } from "../lib/connection.ts";
import { isVisible } from "../lib/dom.ts";
import { idOf } from "../lib/element-ids.ts";
import { hasHandler } from "../tree/roleless-controls.ts";

let announced: Element[] = [];
// Readers may overlap, so a report stays until the next.
let last: { json: string; elements: Element[] } | undefined;
let reportCount = 0;
onDisconnect(() => ([last, announced] = [undefined, []]));

/** Returns the count of reports so far. */
export function listenForReact(): number {
  const options = { capture: true, signal: connectionSignal() };
  announced = [];
  addEventListener(REACT_EVENTS.element, noteElement, options);
  addEventListener(REACT_EVENTS.report, noteReport, options);
  return reportCount;
}

export function reactReport(countBefore: number): { json: string; hosts: HostElement[] } | null {
  if (!last || reportCount === countBefore) return null;
  const hosts = last.elements.map((element) => ({
    id: idOf(element),
    isShown: isVisible(element),
    hasListener: hasHandler(element),
  }));
  return { json: last.json, hosts };
}

function noteElement(event: Event): void {
  event.stopImmediatePropagation();
  const [target] = event.composedPath();
  if (target instanceof Element && announced.length < REACT_LIMITS.parts) announced.push(target);
}

function noteReport(event: Event): void {
  event.stopImmediatePropagation();
  const { detail } = event as CustomEvent;
  const fits = typeof detail === "string" && detail.length <= REACT_LIMITS.characters;
  last = fits ? { json: detail, elements: announced } : undefined;
  announced = [];
  reportCount++;
}
