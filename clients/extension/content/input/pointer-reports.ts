// Tells the worker where the target is once our pointer has arrived, and after each press, since
// either may make it move. See test_the_target_gets_exactly_one_click.

import { ListenerGroup, notify, onDisconnect } from "../lib/connection.ts";
import { focusedElement } from "../lib/dom.ts";
import { findElement } from "../lib/element-ids.ts";
import { inNextTask } from "../lib/next-task.ts";
import { hasReacted } from "../watch/activity.ts";
import { isFromPerson, personsPointer } from "./attribution.ts";
import { clickPointOf, isMoving } from "./hit-test.ts";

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
  let awaitedPress: Event | undefined;
  const reportPress = () => {
    if (awaitedPress) report("press");
    awaitedPress = undefined;
  };
  const onPress = (event: Event) => {
    if (isFromPerson(event)) return;
    awaitedPress = event;
    inNextTask(() => awaitedPress === event && reportPress());
  };
  // Chromium runs no task until it has painted the press. A page that ignored it needs none.
  const onPressOver = (event: Event) => {
    if (awaitedPress && (event.type === "focusin" || keepsFocus(event)) && !hasReacted())
      reportPress();
  };
  for (const type of ["mousedown", "focusin"]) addEventListener(type, onPressOver, { signal });
  addEventListener("pointermove", onMove, { capture: true, passive: true, signal });
  addEventListener("pointerdown", onPress, { capture: true, signal });
}

/** Whether the press leaves the focus where it is, so that no more events come of it. */
function keepsFocus(press: Event): boolean {
  const focused = focusedElement();
  return press.defaultPrevented || (!!focused && press.composedPath()[0] === focused);
}

/** The element that our pointer is on, or on its way to. */
export function pointerTarget(): Element | undefined {
  return targetId === undefined ? undefined : findElement(targetId);
}

export function stopReportingPointer(): void {
  listeners.stop();
  targetId = undefined;
}
