// Without the debugger nothing can answer a dialog, and it would stop the page. So while
// synthetic input runs, the page's dialog functions are ones that answer as the step says.

import type { Frame } from "../page/frame.ts";
import { within } from "../time.ts";
import type { Batch } from "./batch.ts";

interface Opened {
  type: string;
  message: string;
}

export async function withDialogStandIns<T>(
  batch: Batch,
  frame: Frame,
  gesture: () => Promise<T>,
): Promise<T> {
  const { dialog, promptText } = batch.step;
  const accept = dialog === "accept" || (dialog === undefined && promptText !== undefined);
  const { tab } = batch;
  const swap = async (answer: Answer | null): Promise<unknown> => {
    const target = { tabId: frame.tabId, frameIds: [frame.frameId] };
    const swapped = chrome.scripting.executeScript({
      target,
      world: "MAIN",
      injectImmediately: true,
      func: swapDialogs,
      args: [answer],
    });
    return (
      await within(
        batch.timeoutMs,
        swapped.catch(() => []),
        () => [],
      )
    )[0]?.result;
  };
  await swap({ accept, promptText: promptText ?? null });
  try {
    return await gesture();
  } finally {
    const opened = frame.isOpen ? await swap(null) : [];
    // The page's world can return anything.
    for (const { type, message } of Array.isArray(opened)
      ? (opened as Opened[]).slice(0, 10)
      : []) {
      const answer = accept ? "accepted" : "dismissed";
      tab.effects.add({
        kind: "dialogs",
        url: frame.origin,
        type: String(type).slice(0, 10),
        message: String(message),
        answer,
      });
    }
  }
}

interface Answer {
  accept: boolean;
  promptText: string | null;
}

/** Runs in the page's own world, so it may use nothing from outside its body. */
function swapDialogs(answer: Answer | null): Opened[] | undefined {
  const slot = Symbol.for("browserbridge.dialogs");
  const page = window as Window & { [slot]?: () => Opened[] };
  const earlier = page[slot]?.();
  if (!answer) return earlier;
  const { alert, confirm, prompt } = window;
  const opened: Opened[] = [];
  const note = (type: string, message: unknown) =>
    opened.push({ type, message: String(message ?? "") });
  window.alert = (message) => void note("alert", message);
  window.confirm = (message) => note("confirm", message) > 0 && answer.accept;
  window.prompt = (message, preset) =>
    note("prompt", message) && answer.accept ? (answer.promptText ?? preset ?? "") : null;
  page[slot] = () => {
    Object.assign(window, { alert, confirm, prompt });
    delete page[slot];
    return opened;
  };
  return undefined;
}
