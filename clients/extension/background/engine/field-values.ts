// Whether a field holds the value that it was given, now and once the page has settled.

import type { Field } from "../../content/fields/index.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { poll } from "../lib/time.ts";
import { ignoreFrameGone } from "../tab/frame.ts";
import { describeBriefly } from "../view/describe.ts";
import { hasState, type TreeNode } from "../view/nodes.ts";
import type { Batch, Expectation } from "./batch/batch.ts";
import { describeState, forgetValue, keepValue } from "./kept-values.ts";
import { recordNewValue } from "./receipt/values.ts";
import { type Baseline, settle } from "./settle.ts";
import { type Control, elementError, type Target, targetKey } from "./targets/targets.ts";

const SETS_A_VALUE = ["fill", "check", "select", "type"];
export const DATE = /^(\d{4}([./-])\d\d?\2\d\d?|\d\d?([./-])\d\d?\3\d{4})$/;
// Editors and frameworks may draw the value a frame or two later.
export const RENDER_TIMEOUT_MS = 250;

/** What each field held when a step last left it. */
export const lastValues = ownedByConnection(new BoundedMap<string, string>(200));
/** The fields whose mark of an invalid value was seen to come with a date, and not with a submit. */
const checkedOnEntry = ownedByConnection(new BoundedMap<string, true>(200));

/** The field or its redrawn self. Nothing if it left the page, as a search box may. */
export function fieldNow({ frame, id }: Target): Promise<Field | undefined> {
  return frame.call("inspectIfPresent", id).catch(ignoreFrameGone);
}

export function awaitField(
  target: Target,
  isReady: (field: Field) => boolean,
  timeoutMs = RENDER_TIMEOUT_MS,
): Promise<boolean> {
  return poll(timeoutMs, async () => {
    const field = await fieldNow(target);
    return !field || isReady(field);
  });
}

/**
 * Checks now, and notes the field to be checked again once the page has settled. `seen` is the field
 * as it was just read, which spares a request.
 */
export async function expectValue(
  batch: Batch,
  target: Target,
  check: Expectation["check"],
  seen?: Field,
): Promise<void> {
  const expectation = { step: batch.index, target, check };
  dropExpectation(batch, target);
  let field = seen;
  if (!field || check(field) === "lost") {
    await poll(RENDER_TIMEOUT_MS, async () => {
      field = await fieldNow(target);
      return !field || check(field) !== "lost";
    });
  }
  assertValue(batch, expectation, field);
  batch.expectations.push(expectation);
}

export function dropExpectation(batch: Batch, target: Target): void {
  const key = targetKey(target);
  forgetValue(target);
  batch.expectations = batch.expectations.filter((other) => targetKey(other.target) !== key);
}

/**
 * A page may take a value back a moment later, or when another field changes. It gets its time for
 * that after the last value in a row, before anything is sent off.
 */
export async function verifyValues(batch: Batch, baseline: Baseline): Promise<void> {
  const goesOn = SETS_A_VALUE.includes(batch.steps[batch.index + 1]?.action ?? "");
  if (!goesOn) batch.tab.topFrame?.notify("reportRest");
  await settle(batch, baseline, goesOn ? "nothing" : "value");
  if (goesOn) return;
  const expectations = batch.expectations.splice(0);
  const fields = await Promise.all(expectations.map(({ target }) => fieldNow(target)));
  for (const [index, expectation] of expectations.entries()) {
    assertValue(batch, expectation, fields[index]);
    assertDateAccepted(batch, expectation, fields[index]);
  }
}

/** A date picker goes on showing a date that it does not allow, and hands it to no one. */
function assertDateAccepted(batch: Batch, { step, target }: Expectation, field?: Field): void {
  if (!field?.invalid || !DATE.test(field.value)) return;
  const key = targetKey(target);
  const before = (target as Partial<Control>).field;
  // A form that checks its fields only when it is sent leaves its old mark on a good date.
  const wasInvalid = before?.invalid ?? hasState(target.node, "invalid");
  const isNewComplaint = !!before && !!field.complaint && field.complaint !== before.complaint;
  if (wasInvalid && !isNewComplaint && !checkedOnEntry.has(key)) return;
  checkedOnEntry.set(key, true);
  batch.asGiven.delete(key);
  throw new BridgeError(
    "value_not_kept",
    `${describeBriefly(target.node)} marks this date as invalid. Give another, or pick it in the calendar.`,
    { step },
  );
}

function assertValue(batch: Batch, expectation: Expectation, field?: Field): void {
  if (!field) return;
  const { step, target, check } = expectation;
  recordNewValue(batch, step, target, field);
  assertNewlineKept(target as Control, field);
  const verdict = check(field);
  const key = targetKey({ ...target, id: field.id });
  lastValues.set(targetKey(target), field.value);
  // The agent did not give what an undo brings back, so the result shows it.
  if (verdict === "as given" && batch.steps[step]?.action !== "undo") batch.asGiven.add(key);
  else batch.asGiven.delete(key);
  if (verdict !== "lost") {
    keepValue(batch, expectation, field);
    return;
  }
  forgetValue(target);
  const later = step < batch.index ? ` The steps up to ${batch.index} have run.` : "";
  throw new BridgeError(
    "value_not_kept",
    `The page did not keep the value of ${describeBriefly(target.node)}. It is ${describeState(target, field)}.${later}`,
    { step },
  );
}

/** Some terminals show what they are only by the way that they draw the text. */
export function assertNewlineKept(target: Control, now: Field | undefined): void {
  if (!now?.isTerminal || !now.multiline || target.field?.isTerminal) return;
  forgetValue(target);
  throw newlineRefusal(target.node, " The text stands on its command line, and has not run.");
}

export function newlineRefusal(node: TreeNode, outcome = ""): BridgeError {
  const cause = `is a terminal, which loses a newline.${outcome} Give one line at a time, and run each with a press step for Enter.`;
  return elementError("unsupported_action", node, cause);
}
