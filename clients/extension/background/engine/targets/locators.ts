// The locators that a step holds beside its own: those of its `fields`, and the end of a drag.

import type { Step } from "../../../protocol/generated.ts";
import { isRef } from "../../view/refs.ts";
import type { Locator } from "./targets.ts";

export function fieldLocators({ fields = [], within, nth }: Step): Locator[] {
  return fields.map(([label = ""]) => ({
    ...(isRef(label) ? { ref: label } : { label }),
    within,
    nth,
  }));
}

export function destinationOf({ to, toX, toY }: Step): Locator {
  if (to === undefined) return { x: toX, y: toY };
  return isRef(to) ? { ref: to } : { text: to };
}

/** The same for two locators that say the same. */
export function locatorKey({ ref, label, text, role, name, x, y, within, nth }: Locator): string {
  return JSON.stringify([ref, label, text, role, name, x, y, within, nth]);
}
