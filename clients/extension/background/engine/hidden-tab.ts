// A tab that is hidden, and has no debugger to say otherwise, paints no frames. Most virtual lists
// draw in one. This keeps such a page going while a step scrolls through it. See
// test_ag_grid_with_undrawn_rows_and_columns.

import { FRAME_EVENTS } from "../../protocol/panes.ts";
import { may } from "../permissions/access.ts";
import { platform } from "../platform/index.ts";
import { type Frame, ignorePageError } from "../tab/frame.ts";
import type { Batch } from "./batch/batch.ts";

const WAKE_EVERY_MS = 250;

const wokenAt = new WeakMap<Frame, number>();

export async function keepDrawing({ agent }: Batch, frame: Frame): Promise<void> {
  if (Date.now() - (wokenAt.get(frame) ?? 0) < WAKE_EVERY_MS) return;
  wokenAt.set(frame, Date.now());
  await platform.keepPainting?.(frame.tabId).catch(ignorePageError);
  // Nothing is changed in a document that the agent may only read.
  if (await may(agent, "act", frame.origin))
    await frame.injectShim(frameShim, FRAME_EVENTS).catch(ignorePageError);
}

/** Runs in the page's own world, so it may use nothing from outside its body. */
function frameShim(events: typeof FRAME_EVENTS): void {
  const { requestAnimationFrame, cancelAnimationFrame } = window;
  const waiting = new Map<number, FrameRequestCallback>();
  const listening = new AbortController();
  const { signal } = listening;
  const shimmedRequest = new Proxy(requestAnimationFrame, {
    apply(request, _, [callback]) {
      const id: number = request.call(window, (time) => {
        waiting.delete(id);
        callback(time);
      });
      if (!signal.aborted) waiting.set(id, callback);
      return id;
    },
  });
  const shimmedCancel = new Proxy(cancelAnimationFrame, {
    apply(cancel, _, [id]) {
      waiting.delete(id);
      cancel.call(window, id);
    },
  });
  const draw = () => {
    for (const [id, callback] of [...waiting]) {
      if (!waiting.delete(id)) continue;
      cancelAnimationFrame.call(window, id);
      queueMicrotask(() => callback(performance.now()));
    }
  };
  const remove = () => {
    listening.abort();
    if (window.requestAnimationFrame === shimmedRequest)
      window.requestAnimationFrame = requestAnimationFrame;
    if (window.cancelAnimationFrame === shimmedCancel)
      window.cancelAnimationFrame = cancelAnimationFrame;
  };
  window.requestAnimationFrame = shimmedRequest;
  window.cancelAnimationFrame = shimmedCancel;
  addEventListener(events.draw, draw, { signal });
  addEventListener(events.remove, remove, { signal });
}
