// What is known of the present step in this document.

import { onDisconnect } from "../lib/connection.ts";
import type { RestWatch } from "./rest.ts";
import type { SilentState } from "./silent-state.ts";

/** `aiming`: the pointer is on its way, and what it stirs up is not the step's effect. */
type Phase = "idle" | "aiming" | "in step" | "after step";

export let phase: Phase = "idle";
export let step = newStep();
onDisconnect(() => startStep("idle"));

export function startStep(next: Exclude<Phase, "after step">): void {
  step.rest?.watch();
  [phase, step] = [next, newStep()];
}

export function finishStep(): void {
  step.rest?.watch();
  phase = "after step";
}

function newStep() {
  return {
    began: performance.now(),
    changes: 0,
    changedAt: 0,
    activeAt: 0,
    unknownTimerAt: 0,
    isLeaving: false,
    disabled: new Set<Element>(),
    submits: [] as Event[],
    changed: new Map<Element, boolean>(),
    /** The document does not list the animations in its shadow roots. */
    changedRoots: new Set<Document | ShadowRoot>([document]),
    silent: undefined as SilentState | undefined,
    rest: undefined as RestWatch | undefined,
  };
}
