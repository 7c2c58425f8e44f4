// The person's approval of a batch. It holds for the steps and elements that they were shown, on
// that document. Whatever else the batch comes to is put to them anew.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Question } from "../../protocol/prompts.ts";
import { aimKey } from "../act/aims.ts";
import type { Batch } from "../act/batch.ts";
import { type Aim, locate, patiently, type Target } from "../act/targets.ts";
import { levelFor } from "../grants.ts";
import { listen } from "../listen.ts";
import { demand, type NotGranted } from "../page/access.ts";
import type { Frame } from "../page/frame.ts";
import { nodeById } from "../page/snapshot.ts";
import { allowOnce, endActing } from "./allowances.ts";
import { awaitPerson } from "./asking.ts";
import { isAsWorded, isStillMeant, isUnchanged, pinFor } from "./pins.ts";
import { aimsOf, FOCUSED, type Preview, previewOf } from "./preview.ts";

const approved = new WeakMap<Batch, Preview & { firstStep: number }>();

/** Asks for what was refused. `steps` are those left, from the current one on. */
export async function seekApproval(
  batch: Batch,
  { origin, need }: NotGranted,
  steps: Step[],
): Promise<void> {
  const { agent } = batch;
  if (need === "read") {
    await awaitPerson(batch, { kind: "access", agent, origin, need, steps: [] });
    return allowOnce(agent, need, origin);
  }
  const isConfirming = (await levelFor(agent, origin)) === "confirm";
  if (isConfirming) await awaitTarget(batch, steps[0] as Step);
  const shown = await previewOf(batch, steps);
  const asking = { agent, origin, steps: shown.sentences };
  const question: Question = isConfirming
    ? { ...asking, kind: "confirm" }
    : { ...asking, kind: "access", need };
  const watching = new AbortController();
  try {
    await awaitPerson(
      batch,
      question,
      shown.page ? voidOnNavigation(batch.tab.id, watching.signal) : undefined,
    );
  } finally {
    watching.abort();
  }
  if (!isSame(shown, await previewOf(batch, steps))) throw voided();

  endActing(agent);
  approved.set(batch, { ...shown, firstStep: batch.index });
  await allowOnce(agent, "act", origin);
  // The person saw which steps go into which frame.
  const pins = [...shown.pins.values()].flatMap((ofStep) => [...ofStep.values()]);
  for (const other of new Set(pins.flatMap((pin) => pin?.origins ?? []))) {
    if ((await levelFor(agent, other)) === "confirm") await allowOnce(agent, "act", other);
  }
}

/** The person is not asked about a step that would fail anyway, or before its element is there. */
async function awaitTarget(batch: Batch, step: Step): Promise<void> {
  const [first] = aimsOf(step);
  if (!first || !batch.hasTab) return;
  const [aim, prefers] = first;
  await patiently(batch, aim, () => locate(batch, aim, prefers, "read"));
}

function isSame(shown: Preview, now: Preview): boolean {
  return (
    shown.page === now.page &&
    JSON.stringify(shown.sentences) === JSON.stringify(now.sentences) &&
    [...shown.pins].every(([index, pins]) =>
      [...pins].every(([aim, pin]) => isUnchanged(pin, now.pins.get(index)?.get(aim))),
    )
  );
}

export function voided(): BridgeError {
  return new BridgeError(
    "approval_denied",
    "The page or a target changed before the steps could run, so the approval is void. Observe, then ask again.",
  );
}

export function voidOnNavigation(tabId: number, until: AbortSignal): AbortSignal {
  const voiding = new AbortController();
  listen(until, chrome.webNavigation.onCommitted, (navigation) => {
    if (navigation.tabId === tabId && navigation.frameId === 0) voiding.abort(voided());
  });
  listen(until, chrome.tabs.onRemoved, (closedId) => {
    if (closedId === tabId) voiding.abort(voided());
  });
  return voiding.signal;
}

/** Call before each step: an approval ends with the steps that were shown, and with its document. */
export async function lapseApproval(batch: Batch): Promise<void> {
  const approval = approved.get(batch);
  if (!approval || approval.firstStep === batch.index) return;
  const top = batch.hasTab
    ? await batch.tab.enter(batch, "read").catch(() => undefined)
    : undefined;
  if (!approval.pins.has(batch.index) || !top || top.key !== approval.documentKey) lapse(batch);
}

function lapse(batch: Batch): void {
  approved.delete(batch);
  endActing(batch.agent);
}

/** Whether the person approved the present step, and saw that its link leads to this address. */
export function wasShownAddress(batch: Batch, url: string): boolean {
  const pins = approved.get(batch)?.pins.get(batch.index)?.values() ?? [];
  return [...pins].some((pin) => pin?.href === url);
}

/** Call with each target that a step is about to act on. */
export async function demandApproved(batch: Batch, aim: Aim, target: Target): Promise<void> {
  const now = pinFor(target);
  const approval = approved.get(batch);
  if (approval) {
    const shown = approval.pins.get(batch.index)?.get(aimKey(aim));
    if (!(shown ? isStillMeant(shown, now) : isAsWorded(aim, now))) lapse(batch);
  }
  for (const origin of now.origins) await demand(batch.agent, "act", origin);
}

/** Call with the element that a key without a target is about to go to. */
export async function demandApprovedFocus(
  batch: Batch,
  frame: Frame,
  id: number | null,
): Promise<void> {
  const approval = approved.get(batch);
  // For the first step, the focus was checked when the person answered.
  if (approval && approval.firstStep !== batch.index) {
    const shown = approval.pins.get(batch.index)?.get(FOCUSED);
    const node = id === null ? undefined : nodeById(frame, id);
    if (!shown || !node || !isStillMeant(shown, pinFor({ frame, id: node.id as number, node })))
      lapse(batch);
  }
  await demand(batch.agent, "act", frame.origin);
}
