// A page may take a value back long after it kept it at first, as a stock check caps a quantity.
// This remembers the values that an agent has set. Its next result names one that was lost, and its
// next step that may send the form is refused once.

import type { Field } from "../../content/fields/index.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { maskText } from "../../protocol/find-secrets.ts";
import type { Agent, Step } from "../../protocol/generated.ts";
import { isEmptyMask } from "../../protocol/same-value.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { may } from "../permissions/access.ts";
import { clip } from "../privacy/clip.ts";
import { type Frame, ignorePageError } from "../tab/frame.ts";
import { maskedInside } from "../tab/masked-values.ts";
import { nodeById } from "../tab/snapshot.ts";
import type { Tab } from "../tab/tab.ts";
import { describeBriefly } from "../view/describe.ts";
import { hasState, type TreeNode } from "../view/nodes.ts";
import type { Effects } from "../view/trim-effects.ts";
import type { Batch, Expectation } from "./batch/batch.ts";
import { parseKey } from "./input/keys.ts";
import { type Target, targetKey } from "./targets/targets.ts";

interface KeptValue {
  key: string;
  agentId: string;
  id: number;
  /** Without its parent and children, so that no old tree stays in memory. */
  node: TreeNode;
  check: Expectation["check"];
  /** The time of the person's last input by then. What they change afterwards is their business. */
  personAt: number;
  /** How the tree showed it when it was last checked, which spares a request while that holds. */
  shownAs: string | undefined;
  /** A click or a key has come since, to which the page may answer by emptying its form. */
  mayBeSent: boolean;
  isReported: boolean;
}

interface Watched {
  frame: Frame;
  kept: KeptValue;
}

const MAX_KEPT = 200;
// Only the page can change a value during these steps, apart from the one that they set.
const LEAVES_VALUES =
  /^(fill|check|select|type|undo|read|wait|expect|hover|scroll|highlight|viewport)$/;

const keptValues = ownedByConnection(new BoundedMap<string, KeptValue>(MAX_KEPT));
/** The document that guards a form during the batch's present step. */
const guardedFrames = new WeakMap<Batch, Frame>();

export function keepValue(batch: Batch, { target, check }: Expectation, field: Field): void {
  // A code editor or a terminal takes keys through a hidden field, and empties it when it likes.
  if (field.kind === "text" && target.node.unseen) return;
  const key = targetKey(target);
  keptValues.set(key, {
    key,
    agentId: batch.agent.id,
    id: target.id,
    node: { ...target.node, parent: undefined, children: undefined },
    check,
    personAt: batch.tab.userInput.lastAt,
    shownAs: String(field.checked ?? (field.secret ? !!field.value : field.value)),
    mayBeSent: false,
    isReported: false,
  });
}

export function forgetValue(target: Target): void {
  keptValues.delete(targetKey(target));
}

function watchedIn(tab: Tab, agent: Agent): Watched[] {
  const own = [...keptValues.values()].filter(
    ({ agentId, personAt }) => agentId === agent.id && personAt >= tab.userInput.lastAt,
  );
  return tab
    .openFrames()
    .flatMap((frame) =>
      own.filter(({ node }) => node.document.key === frame.key).map((kept) => ({ frame, kept })),
    );
}

/** A sentence about the field, if it has lost its value. */
async function lossOf({ frame, kept }: Watched, agent: Agent): Promise<string | undefined> {
  const field = await frame.call("inspectIfPresent", kept.id).catch(ignorePageError);
  if (!field || !keptValues.has(kept.key) || kept.check(field) !== "lost") return undefined;
  const shown = nodeById(frame, field.id);
  // A form that was sent may be emptied, drawn anew or put away a moment later.
  const isStillInUse =
    !!shown && field.id === kept.id && field.kind !== "toggle" && !isEmptyMask(field.value);
  if ((kept.mayBeSent && !isStillInUse) || !(await may(agent, "read", frame.origin)))
    return undefined;
  const node = shown ?? { ...kept.node, id: field.id };
  return `${describeBriefly(node)} is now ${describeState({ frame, node }, field)}.`;
}

export function describeState(
  { frame, node }: Pick<Target, "frame" | "node">,
  field: Field,
): string {
  if (field.kind === "toggle") return field.checked ? "checked" : "not checked";
  if (!field.value) return "empty";
  if (field.secret || maskedInside(frame, node).length) return "showing another value";
  return `showing "${clip(maskText(field.value), 100)}"`;
}

/** The effect for a result. Call it after the result's snapshot. */
export async function lostValues(agent: Agent, tab: Tab): Promise<Effects> {
  const report = async ({ frame, kept }: Watched) => {
    const node = nodeById(frame, kept.id);
    const shownAs = node && shownIn(node);
    if (kept.isReported || shownAs === kept.shownAs) return [];
    kept.shownAs = shownAs;
    const loss = await lossOf({ frame, kept }, agent);
    kept.isReported = !!loss;
    return loss ?? [];
  };
  const valuesNotKept = (await Promise.all(watchedIn(tab, agent).map(report))).flat();
  return valuesNotKept.length ? { valuesNotKept } : {};
}

function shownIn(node: TreeNode): string {
  if (/checkbox|radio|switch/.test(node.role)) return String(hasState(node, "checked"));
  return hasState(node, "secret") ? String(hasState(node, "filled")) : (node.value ?? "");
}

function maySend({ action, key = "" }: Step): boolean {
  if (action !== "press") return /^(click|double_click|submit|call_tool)$/.test(action);
  const stroke = parseKey(key);
  const isShortcut = stroke.modifiers.some((modifier) => modifier !== "Shift") && !stroke.command;
  return stroke.key === "Enter" || stroke.key === " " || isShortcut;
}

/** Call along with the last request before a gesture, so that it costs no message of its own. */
export async function assertValuesKept(batch: Batch): Promise<void> {
  const { tab, agent, step } = batch;
  const watched = maySend(step) ? watchedIn(tab, agent) : [];
  const guarding = [...new Set(watched.map(({ frame }) => frame))].map(async (frame) => {
    const ids = watched.filter((each) => each.frame === frame).map(({ kept }) => kept.id);
    if (await frame.call("guardSubmit", ids).catch(ignorePageError))
      guardedFrames.set(batch, frame);
  });
  await Promise.all([assertNoLoss(watched, agent, "this step did not run"), ...guarding]);
}

async function assertNoLoss(watched: Watched[], agent: Agent, outcome: string): Promise<void> {
  const losses = await Promise.all(watched.map((each) => lossOf(each, agent)));
  if (!losses.some(Boolean)) return;
  for (const [index, { kept }] of watched.entries()) if (losses[index]) keptValues.delete(kept.key);
  throw new BridgeError(
    "value_not_kept",
    `The page changed a value that you set, so ${outcome}. ${losses.filter(Boolean).join(" ")} Set it again, or repeat the step to go on with it.`,
  );
}

/** Runs a step. What a click or a key changes is the agent's own doing, and no loss. */
export async function withKeptValues(batch: Batch, run: () => Promise<void>): Promise<void> {
  const { tab, agent, step } = batch;
  if (LEAVES_VALUES.test(step.action) || step.key === "Tab") return run();
  const sendings = () => tab.traffic.requests - tab.traffic.polls.count + tab.traffic.navigations;
  const before = sendings();
  try {
    await run();
  } finally {
    const frame = guardedFrames.get(batch);
    guardedFrames.delete(batch);
    if (await frame?.call("endSubmitGuard").catch(ignorePageError))
      await assertNoLoss(watchedIn(tab, agent), agent, "the form was held back");
    else if (batch.stepSent)
      for (const each of watchedIn(tab, agent)) afterGesture(each, sendings() > before);
  }
}

function afterGesture({ frame, kept }: Watched, wasSent: boolean): void {
  kept.mayBeSent = true;
  if (wasSent) return void keptValues.delete(kept.key);
  void frame.defer("inspectIfPresent", kept.id).then((field) => {
    const isCurrent = keptValues.get(kept.key) === kept;
    if (isCurrent && (!field || kept.check(field) === "lost")) keptValues.delete(kept.key);
  }, ignorePageError);
}
