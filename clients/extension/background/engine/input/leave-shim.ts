// The browser's "Leave site?" dialog would bring its tab to the front, so the content script
// answers in its place. This is the worker's side of that, and the part that runs in the page's own
// world. See test_a_page_that_asks_to_stay_is_not_brought_forward.

import type { Destination } from "../../../content/navigation/beforeunload.ts";
import { LEAVE_EVENTS } from "../../../protocol/page-events.ts";
import { withTimeout } from "../../lib/time.ts";
import { may, originOf } from "../../permissions/access.ts";
import { accepts } from "../../tab/dialogs.ts";
import { type Frame, ignorePageError } from "../../tab/frame.ts";
import type { Batch } from "../batch/batch.ts";

// A page that hangs has to be left all the same.
const ANSWER_TIMEOUT_MS = 1000;
const DEPARTURES: Record<string, Destination> = {
  navigate: {},
  reload: {},
  close_tab: {},
  back: { direction: -1 },
  forward: { direction: 1 },
};

/** Call before a gesture, which may lead away from the page. */
export async function interceptLeaveDialog(batch: Batch, frame: Frame): Promise<void> {
  const { tab, step, focusGuard } = batch;
  if (!focusGuard?.wouldDialogIntrude || tab.dialogs.leaveAnswered.has(frame)) return;
  // Where the person has worked, their answer may replace the step's while it runs.
  if (tab.dialogs.mayLeave !== undefined || tab.onDepartureHeld) return;
  tab.dialogs.leaveAnswered.add(frame);
  const answering = frame.call("answerLeaveDialog", accepts(step));
  await Promise.all([answering, frame.injectShim(shim, LEAVE_EVENTS)]);
}

/** Call before the worker leaves or closes the page. Gives whether the page is to stay. */
export async function staysWhenAsked({ tab, step, agent, focusGuard }: Batch): Promise<boolean> {
  const departure = DEPARTURES[step.action];
  const top = tab.topFrame;
  if (!departure || !top || !focusGuard?.wouldDialogIntrude || tab.dialogs.isOpen) return false;
  if (!(await may(agent, "act", originOf(top.origin)))) return false;
  const ask = async () => {
    const { acceptsLeaving } = tab.dialogs;
    if (acceptsLeaving) await top.injectShim(shim, LEAVE_EVENTS);
    return top.call("askToLeave", acceptsLeaving, { ...departure, url: step.url });
  };
  // The browser still asks for a page that gives no answer.
  return (await withTimeout(ANSWER_TIMEOUT_MS, ask().catch(ignorePageError), () => false)) ?? false;
}

/** Runs in the page's own world, so it may use nothing from outside its body. */
function shim(events: typeof LEAVE_EVENTS): void {
  dispatchEvent(new Event(events.remove));
  const OVERRULED_FOR_MS = 5000;
  const { intercept } = NavigateEvent.prototype;
  NavigateEvent.prototype.intercept = function (...args) {
    dispatchEvent(new Event(events.intercepted));
    return intercept.apply(this, args);
  };

  // The page's listeners still run as it is left, and their objection is not passed on.
  const overrule = () => {
    const { prototype } = BeforeUnloadEvent;
    if (Object.hasOwn(prototype, "preventDefault")) return;
    const returnValue = Object.getOwnPropertyDescriptor(prototype, "returnValue") ?? {};
    const handler = window.onbeforeunload;
    const muted = (event: BeforeUnloadEvent) => void handler?.call(window, event);
    prototype.preventDefault = () => {};
    Object.defineProperty(prototype, "returnValue", { ...returnValue, set() {} });
    window.onbeforeunload = muted;
    // The address may turn out to be a file, which leaves the page in place.
    setTimeout(() => {
      Reflect.deleteProperty(prototype, "preventDefault");
      Object.defineProperty(prototype, "returnValue", returnValue);
      if (window.onbeforeunload === muted) window.onbeforeunload = handler;
    }, OVERRULED_FOR_MS);
  };
  const remove = () => {
    removeEventListener(events.overrule, overrule);
    NavigateEvent.prototype.intercept = intercept;
  };
  addEventListener(events.overrule, overrule);
  addEventListener(events.remove, remove, { once: true });
}
