// click, double_click, right_click, hover, submit and highlight.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Step } from "../../../protocol/generated.ts";
import { type Frame, unlessGone } from "../../page/frame.ts";
import { poll, sleep, together } from "../../time.ts";
import { mention } from "../../view/describe.ts";
import { findAll } from "../../view/nodes.ts";
import type { Batch } from "../batch.ts";
import { deliver, inputFor } from "../input.ts";
import { demandEnabled, reach, type Spot, shifted } from "../reach.ts";
import { demandAccepted, watchForm } from "../refusal.ts";
import { beginWatch, type Mark, settle } from "../settle.ts";
import { locate, patiently, type Target } from "../targets.ts";
import { noteChange } from "../undo.ts";
import { demandNoErrorPage, goBack } from "./navigate.ts";

type Kind = "click" | "double_click" | "right_click";

const PROOFS = { click: "click", double_click: "dblclick", right_click: "contextmenu" } as const;
const LONGEST_PAINT_HOLD_MS = 2000;
const MOST_CHASES = 6;

export async function click(batch: Batch, step: Step): Promise<void> {
  const kind = step.action as Kind;
  const { navigations } = batch.tab.traffic;
  const [target, since] = await patiently(batch, step, async (isFirst) => {
    const found = await locate(batch, step, "control", "act", isFirst);
    if (found.node.type === "select") {
      throw new BridgeError(
        "unsupported_action",
        `${mention(found.node)} opens the browser's own list. Use select.`,
      );
    }
    found.frame.tell("keepPickerShut", true);
    const [, mark] = await together(
      watchForm(found.frame, found.id, "click"),
      clickOn(batch, found, kind),
    ).finally(() => found.frame.tell("keepPickerShut", false));
    return [found, mark] as const;
  });
  await concludeGesture(batch, target.frame, since);
  const followedLink = target.node.role === "link" && batch.tab.traffic.navigations > navigations;
  if (followedLink) noteChange(batch, goBack);
}

/** Gives the mark to settle from. */
export async function clickOn(batch: Batch, target: Target, kind: Kind = "click"): Promise<Mark> {
  const spot = await pointAt(batch, target);
  const watching = beginWatch(batch.tab);
  const button = kind === "right_click" ? "right" : "left";
  const clicking = deliver(batch, target, PROOFS[kind], async (input) => {
    await watching;
    let at = spot;
    for (const clicks of kind === "double_click" ? [1, 2] : [1]) {
      await input.mouse(at, { type: "down", button, clicks });
      // The press takes the focus from a field, whose error message may push the target away.
      at = await whereNow(target, at);
      await input.mouse(at, { type: "up", button, clicks });
    }
  });
  const [since] = await together(watching, clicking);
  return since;
}

/** Moves the pointer onto an enabled target, and after it for as long as that makes it move. */
export async function pointAt(batch: Batch, target: Target): Promise<Spot> {
  target.frame.tell("takeMoves");
  let [, spot] = await together(demandEnabled(target), reach(target));
  for (let chase = 0; chase < MOST_CHASES; chase++) {
    const now = await movePointer(batch, spot, () => reach(target));
    if (Math.hypot(now.top.x - spot.top.x, now.top.y - spot.top.y) < 1) break;
    spot = now;
    await sleep(chase * 10);
  }
  return spot;
}

/**
 * The browser drops input until a page has painted, and routes it to a frame by where that was
 * last painted. A move is safe to repeat, so it finds out when the way is open. Take the earlier
 * moves first. `look` runs as soon as the move has arrived.
 */
async function movePointer<T>(batch: Batch, spot: Spot, look: () => Promise<T>): Promise<T> {
  let seen: T | undefined;
  await poll(batch.timeoutMs, async () => {
    batch.demandRunning();
    await inputFor(batch, spot.frame).mouse(spot, { type: "move" });
    const [moves, wasBlank, result] = await together(
      spot.frame.call("takeMoves"),
      outwaitBlankPage(batch, spot.frame),
      look(),
    );
    seen = wasBlank ? await look() : result;
    return moves;
  });
  return seen as T;
}

const outwaited = new WeakSet<Frame>();

/** Chromium holds a blank page's first paint back for a while, and meanwhile lets only moves in. */
async function outwaitBlankPage({ tab }: Batch, frame: Frame): Promise<boolean> {
  if (!tab.debugger.isAttached || frame.frameId !== 0 || outwaited.has(frame)) return false;
  outwaited.add(frame);
  if (!(await frame.call("isBlank"))) return false;
  await poll(LONGEST_PAINT_HOLD_MS, async () => !(await frame.call("isBlank")));
  return true;
}

async function whereNow({ frame, id, at }: Target, spot: Spot): Promise<Spot> {
  const point = !at && (await frame.call("pointOf", id).catch(unlessGone));
  return point ? shifted(spot, point) : spot;
}

/** Settles, and says what came of a gesture that may have sent a form. */
export async function concludeGesture(batch: Batch, frame: Frame, since: Mark): Promise<void> {
  const changed = await settle(batch, since, "change");
  demandNoErrorPage(batch, since);
  await demandAccepted(batch, frame, since);
  if (changed) noteChange(batch);
  else batch.noEffect.add(batch.index);
}

export async function submit(batch: Batch, step: Step): Promise<void> {
  const { dialogs, traffic } = batch.tab;
  const { declined } = dialogs;
  const [frame, since] = await patiently(batch, step, async (isFirst) => {
    const form = await locate(batch, step, "control", "act", isFirst);
    const button = await form.frame.call("submitterOf", form.id);
    await watchForm(form.frame, button ?? form.id, "submit");
    if (button !== undefined) {
      const root = (await batch.snapshot("shape")).root;
      const node =
        findAll(root, (at) => at.id === button && at.document.key === form.frame.key)[0] ??
        form.node;
      return [form.frame, await clickOn(batch, { frame: form.frame, id: button, node })] as const;
    }
    await reach(form, true);
    const mark = await beginWatch(batch.tab);
    batch.send();
    await form.frame.call("requestSubmit", form.id).catch(unlessGone);
    return [form.frame, mark] as const;
  });
  await concludeGesture(batch, frame, since);
  if (dialogs.declined > declined && traffic.requests === since.requests) {
    throw new BridgeError(
      "dialog_open",
      'The page asked to confirm, which was declined, so the form was not sent. To send it, use act with "dialog":"accept" on the submit step.',
    );
  }
}

export async function hover(batch: Batch, step: Step): Promise<void> {
  const before = await batch.look();
  const since = await patiently(batch, step, async () => {
    const target = await locate(batch, step, "control", "act", true);
    const spot = await reach(target);
    const mark = await beginWatch(batch.tab);
    spot.frame.tell("takeMoves");
    await deliver(batch, target, "pointermove", () => movePointer(batch, spot, async () => {}));
    return mark;
  });
  if (await settle(batch, since, "change")) return;
  // A menu that opens by a style sheet changes nothing in the DOM.
  const after = await batch.look();
  if ([...after.bodies].join() === [...before.bodies].join()) batch.noEffect.add(batch.index);
}

export async function highlight(batch: Batch, step: Step): Promise<void> {
  const { frame, id } = await patiently(batch, step, (isFirst) =>
    locate(batch, step, "control", "act", isFirst),
  );
  batch.send();
  await frame.call("scrollIntoView", id);
  await frame.call("highlight", id);
}
