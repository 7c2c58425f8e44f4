// The targets that a step names.

import type { Step } from "../../protocol/generated.ts";
import { isRef } from "../page/refs.ts";
import type { Aim } from "./targets.ts";

export function fieldAims({ fields = [], within, nth }: Step): Aim[] {
  return fields.map(([label = ""]) => ({
    ...(isRef(label) ? { ref: label } : { label }),
    within,
    nth,
  }));
}

export function destinationOf({ to, toX, toY }: Step): Aim {
  if (to === undefined) return { x: toX, y: toY };
  return isRef(to) ? { ref: to } : { text: to };
}

/** The same for two aims that say the same. */
export function aimKey({ ref, label, text, role, name, x, y, within, nth }: Aim): string {
  return JSON.stringify([ref, label, text, role, name, x, y, within, nth]);
}
