// Without the debugger nothing can answer a dialog, and it would stop the page. So until a step
// with synthetic input ends, the page's dialog functions are ones that answer as the step says.

import { DIALOG_EVENTS } from "../../protocol/input.ts";
import { accepts } from "../page/dialogs.ts";
import { type Frame, noAnswer } from "../page/frame.ts";
import { within } from "../time.ts";
import type { Batch } from "./batch.ts";

export async function placeDialogStandIns({ step, tab }: Batch, frame: Frame): Promise<void> {
  if (tab.dialogs.standIns.has(frame)) return;
  tab.dialogs.standIns.add(frame);
  const placed = chrome.scripting.executeScript({
    target: { tabId: frame.tabId, frameIds: [frame.frameId] },
    world: "MAIN",
    injectImmediately: true,
    func: standIn,
    args: [DIALOG_EVENTS, accepts(step), step.promptText ?? null],
  });
  // It fails only for a document that is gone, which the input then finds out.
  await within<unknown>(tab.timeoutMs, Promise.allSettled([placed]), noAnswer);
}

/** Runs in the page's own world, so it may use nothing from outside its body. */
function standIn(events: typeof DIALOG_EVENTS, accept: boolean, promptText: string | null): void {
  dispatchEvent(new Event(events.remove));
  const { alert, confirm, prompt, open } = window;
  const answer = (type: string, message: unknown = "") => {
    dispatchEvent(new CustomEvent(events.opened, { detail: `${type}:${message}` }));
    return accept;
  };
  window.alert = (message) => void answer("alert", message);
  window.confirm = (message) => answer("confirm", message);
  window.prompt = (message, preset) =>
    answer("prompt", message) ? (promptText ?? preset ?? "") : null;
  window.open = (url = "", ...rest) => {
    dispatchEvent(new CustomEvent(events.opensWindow, { detail: String(url) }));
    return open.call(window, url, ...rest);
  };
  const restore = () => Object.assign(window, { alert, confirm, prompt, open });
  addEventListener(events.remove, restore, { once: true });
}
