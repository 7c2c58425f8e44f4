// Gives each element an id. The worker turns a document's key and an id into a ref.

import { BridgeError } from "../../protocol/errors.ts";

export const documentKey = crypto.getRandomValues(new Uint32Array(2)).join("-");

const MAX_REMOVED = 100_000;

const ids = new WeakMap<Element, number>();
const elements = new Map<number, Element>();
const heirs = new WeakMap<Element, number>();
let removed = new Map<number, Element>();
let lastId = 0;

export function idOf(element: Element): number {
  const id = ids.get(element) ?? ++lastId;
  if (!elements.has(id)) {
    ids.set(element, id);
    elements.set(id, element);
  }
  return id;
}

/** The ids that these elements have, or had. It gives out none. */
export function knownIds(some: Element[]): number[] {
  return some.flatMap((element) => ids.get(element) ?? []);
}

export function findElement(id: number): Element | undefined {
  const element = elements.get(id);
  return element?.isConnected ? element : undefined;
}

export function elementOf(id: number): Element {
  const element = findElement(id);
  if (!element) throw new BridgeError("stale_ref", "The element left the page. Observe again.");
  return element;
}

/** Gives the element a new id, so that the old one means nothing any more. */
export function renumber(id: number): number {
  const element = elementOf(id);
  elements.delete(id);
  ids.delete(element);
  return idOf(element);
}

/** Lets removed elements be collected. One that comes back gets its old id. */
export function forgetRemoved(): void {
  for (const [id, element] of elements) {
    if (element.isConnected) continue;
    elements.delete(id);
    if (removed.size < MAX_REMOVED) removed.set(id, element);
  }
}

/** The elements that were forgotten since the last call, by their ids. */
export function takeRemoved(): Map<number, Element> {
  const taken = removed;
  removed = new Map();
  return taken;
}

/** The heir's own id still finds it, for a step that is under way. */
export function handOver(old: Element, heir: Element): void {
  const id = idOf(old);
  heirs.set(heir, (heirs.get(old) ?? 0) + 1);
  ids.delete(old);
  ids.set(heir, id);
  elements.set(id, heir);
}

/** How many elements had this id before the one that has it now. */
export function timesRedrawn(id: number): number {
  const element = findElement(id);
  return (element && heirs.get(element)) ?? 0;
}

export function forgetElements(): void {
  elements.clear();
  removed.clear();
}
