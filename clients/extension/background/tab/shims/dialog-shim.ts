// A shim replaces a function of the page, such as `window.open` or `alert`, for as long as an agent
// works there. It runs in the page's own world, and talks to the content script by DOM events.
//
// Without the debugger nothing can answer a dialog, and it would block the page. So until the step
// ends, the page's dialog functions are replaced by ones that answer as the step says. They are
// also used where a real dialog would take the keyboard from the person. See
// test_a_dialog_after_a_request.

import { DIALOG_EVENTS } from "../../../protocol/page-events.ts";
import { may, originOf } from "../../permissions/access.ts";
import { accepts } from "../dialogs.ts";
import { type Frame, ignoreFrameGone } from "../frame.ts";
import type { Tab } from "../tab.ts";
import { injectOpenShim } from "./open-shim.ts";

/** With `defers`, it takes effect with the next message to the document. */
export async function injectDialogShim(tab: Tab, frame: Frame, defers = false): Promise<void> {
  const { answer: step, shimmedFrames } = tab.dialogs;
  if (!step || shimmedFrames.has(frame)) return;
  shimmedFrames.add(frame);
  // That one lasts longer, so it has to be the inner of the two around `window.open`.
  await injectOpenShim(tab, frame);
  await frame.injectShim(shim, DIALOG_EVENTS);
  const answering = frame.defer("answerDialogs", accepts(step), step.promptText ?? null);
  if (defers) return;
  frame.flush();
  await answering.catch(ignoreFrameGone);
}

/** A value that is set, or a file that is given, can open a dialog as a click can. */
export async function injectDialogShims(tab: Tab, defers = false): Promise<void> {
  const { actor } = tab.effects;
  const inject = async (frame: Frame) =>
    actor &&
    (await may(actor, "act", originOf(frame.origin))) &&
    injectDialogShim(tab, frame, defers);
  await Promise.all(tab.openFrames().map(inject));
}

/** Runs in the page's own world, so it may use nothing from outside its body. */
function shim(events: typeof DIALOG_EVENTS): void {
  dispatchEvent(new Event(events.remove));
  let originals: Pick<Window, "alert" | "confirm" | "prompt" | "open"> | undefined;
  const restore = () => {
    Object.assign(window, originals);
    originals = undefined;
  };
  const replace = (event: Event) => {
    const [accept, promptText] = JSON.parse((event as CustomEvent).detail);
    restore();
    const { alert, confirm, prompt, open } = window;
    originals = { alert, confirm, prompt, open };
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
  };
  const removed = new AbortController();
  const remove = () => {
    removed.abort();
    rewrites.disconnect();
    restore();
  };
  const listen = () => {
    addEventListener(events.answer, replace, { signal: removed.signal });
    addEventListener(events.restore, restore, { signal: removed.signal });
    addEventListener(events.remove, remove, { signal: removed.signal });
  };
  // `document.open()` erases every listener.
  const rewrites = new MutationObserver(listen);
  rewrites.observe(document, { childList: true });
  listen();
}
