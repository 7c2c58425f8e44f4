// Without the debugger nothing can answer a dialog, and it would stop the page. So until a step
// with synthetic input ends, the page's dialog functions are ones that answer as the step says.
// They also stand in where a real dialog would take the keyboard from the person.

import { DIALOG_EVENTS } from "../../protocol/input.ts";
import { may, originOf } from "../page/access.ts";
import { accepts } from "../page/dialogs.ts";
import { type Frame, noAnswer } from "../page/frame.ts";
import type { Tab } from "../page/tab.ts";
import { within } from "../time.ts";
import { placeOpenShim } from "./open-shim.ts";

export async function placeDialogStandIns(tab: Tab, frame: Frame): Promise<void> {
  const { answer: step, standIns } = tab.dialogs;
  if (!step || standIns.has(frame)) return;
  standIns.add(frame);
  // That one lasts longer, so it has to be the inner of the two around `window.open`.
  await placeOpenShim(tab, frame);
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

/** A value that is set, or a file that is given, can open a dialog as a click can. */
export async function placeDialogStandInsEverywhere(tab: Tab): Promise<void> {
  const { actor } = tab.effects;
  const place = async (frame: Frame) =>
    actor && (await may(actor, "act", originOf(frame.origin))) && placeDialogStandIns(tab, frame);
  await Promise.all(tab.openFrames().map(place));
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
