// Tells the worker where the target is once our pointer has arrived, and after each press, since
// either may make it move. See test_the_target_gets_exactly_one_click.

import { ListenerGroup, notify, onDisconnect } from "../lib/connection.ts";
import { findElement } from "../lib/element-ids.ts";
import { isFromPerson, personsPointer } from "./attribution.ts";
import { clickPointOf, isMoving } from "./hit-test.ts";
import { inNextTask } from "./next-task.ts";

const listeners = new ListenerGroup();
let targetId: number | undefined;
onDisconnect(stopReportingPointer);

export function reportPointer(id: number): void {
  const signal = listeners.restart();
  targetId = id;
  let hasArrived = false;
  const report = (after: "move" | "press") => {
    if (signal.aborted) return;
    const element = findElement(id);
    const moving = !!element && isMoving(element);
    const now = { point: clickPointOf(id), moving, personsPointer: personsPointer() };
    notify({ notice: "pointer", after, report: now });
  };
  const onMove = (event: Event) => {
    if (hasArrived || isFromPerson(event)) return;
    hasArrived = true;
    inNextTask(() => report("move"));
  };
  const onPress = (event: Event) => isFromPerson(event) || inNextTask(() => report("press"));
  addEventListener("pointermove", onMove, { capture: true, passive: true, signal });
  addEventListener("pointerdown", onPress, { capture: true, signal });
}

/** The element that our pointer is on, or on its way to. */
export function pointerTarget(): Element | undefined {
  return targetId === undefined ? undefined : findElement(targetId);
}

export function stopReportingPointer(): void {
  listeners.stop();
  targetId = undefined;
}
