// drag: picks an item up, carries it to its destination, and says where it landed.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { sendGesture } from "../engine/input/input.ts";
import { locate, withRetry } from "../engine/locate.ts";
import { pointAt } from "../engine/pointer.ts";
import { awaitLateEffect, beginObserving, settle } from "../engine/settle.ts";
import { shifted } from "../engine/targets/actionability.ts";
import { destinationOf, elementError, type Target } from "../engine/targets/targets.ts";
import { recordChange } from "../engine/undo.ts";
import { ignoring } from "../lib/errors.ts";
import { poll } from "../lib/time.ts";
import { ignoreFrameGone } from "../tab/frame.ts";
import { hasState } from "../view/nodes.ts";
import { DragGesture, SourceSlipped } from "./dragging/gesture.ts";
import { checkLanding } from "./dragging/landing.ts";
import { findDestination, Route } from "./dragging/route.ts";

// A page that is still drawing itself gets this long, before the zone is sought during the drag.
const DESTINATION_TIMEOUT_MS = 300;

export async function drag(batch: Batch, step: Step): Promise<void> {
  const to = destinationOf(step);
  const findNow = () => findDestination(batch, to);
  const { source, route, baseline, before, isRefused, wasDropped } = await withRetry(
    batch,
    step,
    async (isFirst) => {
      const found = await locate(batch, step, "control", "act", isFirst);
      // Its selected text could be dropped into a field that may be read.
      if (hasState(found.node, "secret"))
        throw new BridgeError("permission_denied", "Nothing is dragged out of a secret field.");
      const destination = await (to.text
        ? poll(DESTINATION_TIMEOUT_MS, () => findNow().catch(ignoring("target_not_found")))
        : findNow());
      return moveAndDrop(batch, step, found, destination);
    },
  );
  const changed = await settle(batch, baseline, "change");
  // A page may move the item only once its server agrees, or put it back if it does not.
  await awaitLateEffect(batch, baseline, "the drop");
  const moved = !source.frame.isOpen || (await arrangement(batch, source)) !== before;
  const isSameOrigin = route.destination.frame.origin === source.frame.origin;
  if (!moved && (isRefused || (!isSameOrigin && !wasDropped))) {
    const cause = isSameOrigin
      ? "did not accept the drop. Drag to another place."
      : "got no drop. It is in a frame of another origin, which the browser may keep it from.";
    throw elementError("unsupported_action", route.destination.node, cause);
  }
  if (moved || (changed && (wasDropped || source.at))) recordChange(batch);
  else batch.noEffect.add(batch.index);
  await checkLanding(batch, source, route, moved);
}

async function moveAndDrop(batch: Batch, step: Step, source: Target, destination?: Target) {
  const { frame, id } = source;
  const pointed = await pointAt(batch, source);
  const start = source.at
    ? pointed
    : shifted(pointed, await frame.call("gripOf", id, pointed.local));
  const before = await arrangement(batch, source);
  await frame.call("watchDrag", id);
  const known = destination && (await Route.of(source, destination, step));
  const seek = async () => {
    const to = destinationOf(step);
    const found = await withRetry(batch, to, () => findDestination(batch, to));
    return Route.of(source, found, step);
  };
  const [baseline] = await Promise.all([beginObserving(batch.tab), frame.call("beginDrag", id)]);
  const gesture: { route?: Route; failure?: BridgeError } = {};
  try {
    // If the press missed the source, that is the cause to give, and to try again for.
    const { dragStarted } = await sendGesture(batch, source, "pointerdown", async (input) => {
      try {
        gesture.route = await new DragGesture(batch, input, start).run(known, seek);
      } catch (error) {
        if (!(error instanceof BridgeError)) throw error;
        gesture.failure = error;
      }
    });
    const { route, failure } = gesture;
    if (!route) {
      await settle(batch, baseline, "value");
      // The page got neither a click nor a drop, so trying again is no second action.
      if (failure instanceof SourceSlipped) batch.stepSent = false;
      throw failure;
    }
    const wasDropped = await route.destination.frame.call("endDrag").catch(ignoreFrameGone);
    return { source, route, baseline, before, wasDropped, isRefused: dragStarted && !wasDropped };
  } finally {
    frame.notify("endDrag");
  }
}

async function arrangement(batch: Batch, { frame, id }: Target): Promise<string> {
  const lines = [...(await batch.seenLines()).values()];
  return JSON.stringify([lines, await frame.call("layoutBoxOf", id)]);
}
