// `fill` on a text field with suggestions. They are an offer, since an address line, say, also
// takes free text. But where the field keeps an ID in a hidden input, text alone is no value.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { expectValue, fieldNow } from "../../engine/field-values.ts";
import { beginObserving, hasPendingWork, settle } from "../../engine/settle.ts";
import { type Control, elementError } from "../../engine/targets/targets.ts";
import { poll } from "../../lib/time.ts";
import { ignoreFrameGone } from "../../tab/frame.ts";
import type { TreeNode } from "../../view/nodes.ts";
import { ListField } from "./list.ts";
import { isNoSingleMatch, labelOf, matchingOptions, noSuchOption } from "./options.ts";
import { ANSWER_TIMEOUT_MS } from "./popup.ts";
import { leave, recordTextChange, setText, textCheckFor, textFor } from "./text.ts";

const SUGGESTION_TIMEOUT_MS = 1000;
const HIDDEN_VALUE_TIMEOUT_MS = 250;

export async function fillCombobox(batch: Batch, target: Control, value: string): Promise<void> {
  const { field } = target;
  const list = await ListField.of(batch, target);
  const found = await list.find(value, SUGGESTION_TIMEOUT_MS).catch(noSingleMatch);
  if (typeof found === "string") return commit(list, target, found, value);
  recordTextChange(batch, target);
  if (found.code === "ambiguous_target") throw withRemedy(found);
  // The search may have ended with a part of the text.
  if ((await fieldNow(target))?.value !== value) await list.popup.search(target, value);
  const check = textCheckFor(field, textFor(field, value), value);
  if (!endsTheCall(batch)) {
    await leaveAndSettle(batch, target);
    const now = await fieldNow(target);
    if (now && check(now) === "lost") throw found;
  }
  if (await lacksHiddenValue(target)) throw withRemedy(found);
  await expectValue(batch, target, check);
}

/** For a field that does not say whether it has suggestions. Without any, it is plain text. */
export async function fillAndChoose(batch: Batch, target: Control, value: string): Promise<void> {
  const { frame, id, field } = target;
  const hadHiddenValue = await frame.call("hasHiddenValue", id);
  const keepsId = hadHiddenValue !== undefined;
  const isLeftOpen = field.suggests && endsTheCall(batch);
  if (!keepsId && (isLeftOpen || !/\p{L}/u.test(value))) return setText(batch, target, value);
  const [list, baseline] = await Promise.all([
    ListField.of(batch, target),
    beginObserving(batch.tab),
  ]);
  const { popup } = list;
  const fits = (options: TreeNode[]) => matchingOptions(options, value).length > 0;
  let offered: TreeNode[] = [];
  let isChosen = false;

  await setText(batch, target, value, async () => {
    await settle(batch, baseline, "value");
    const mayAnswer = keepsId || hasPendingWork(batch, baseline.at);
    if (!mayAnswer && (await isUnchanged(target))) return false;
    const timeoutMs = (await lacksHiddenValue(target, 0))
      ? ANSWER_TIMEOUT_MS
      : SUGGESTION_TIMEOUT_MS;
    offered = await popup.awaitAnswer(baseline, timeoutMs, fits);
    // Older widgets search only when a key with a character comes up.
    const isSilent = !offered.length && batch.tab.traffic.requests === baseline.requests;
    if (isSilent && timeoutMs === ANSWER_TIMEOUT_MS)
      offered = await popup.awaitAnswer(await popup.search(target, value), timeoutMs, fits);
    if (!fits(offered) || !(keepsId || (await areSuggestions(batch, list, target, value))))
      return false;
    const found = await list
      .pickSuggestion(target, await popup.options(), value)
      .catch(noSingleMatch);
    if (found instanceof BridgeError && found.code === "ambiguous_target") {
      recordTextChange(batch, target);
      throw withRemedy(found);
    }
    isChosen = typeof found === "string";
    if (typeof found === "string") await commit(list, target, found, value);
    return isChosen;
  });

  const wasLookedUp = offered.length > 0 || batch.tab.traffic.requests > baseline.requests;
  if (!isChosen && (hadHiddenValue || (keepsId && wasLookedUp)) && (await lacksHiddenValue(target)))
    throw withRemedy(noSuchOption(value, offered.map(labelOf)));
}

/** A filter's results also appear under its field, but neither float nor go with the focus. */
async function areSuggestions(batch: Batch, { popup }: ListField, target: Control, value: string) {
  const [first] = await popup.options();
  if (first?.id === undefined) return false;
  if (first.role === "option" || (await target.frame.call("floatsBeside", target.id, first.id)))
    return true;
  await leaveAndSettle(batch, target);
  if ((await popup.options()).length) return false;
  await popup.search(target, value);
  return (await popup.awaitOptions(SUGGESTION_TIMEOUT_MS, ({ length }) => length > 0)).length > 0;
}

async function isUnchanged({ frame }: Control): Promise<boolean> {
  const version = await frame.call("version").catch(ignoreFrameGone);
  return version === undefined || version === frame.tree?.version;
}

async function commit(list: ListField, target: Control, label: string, value: string) {
  await list.choose(label);
  await list.verify([label], [value]);
  if (await lacksHiddenValue(target))
    throw elementError(
      "value_not_kept",
      target.node,
      "shows the text, but the page did not take the suggestion.",
    );
}

async function lacksHiddenValue({ frame, id }: Control, timeoutMs = HIDDEN_VALUE_TIMEOUT_MS) {
  const isFine = async () =>
    (await frame.call("hasHiddenValue", id).catch(ignoreFrameGone)) ?? true;
  return !(await poll(timeoutMs, isFine));
}

/** The suggestions then stay open, for the agent to pick from. */
function endsTheCall({ step, steps, index }: Batch): boolean {
  return !step.fields && index === steps.length - 1;
}

async function leaveAndSettle(batch: Batch, target: Control): Promise<void> {
  const baseline = await beginObserving(batch.tab);
  await leave(target);
  await settle(batch, baseline, "value");
}

function noSingleMatch(error: unknown): BridgeError {
  if (!isNoSingleMatch(error)) throw error;
  return error;
}

function withRemedy({ code, message }: BridgeError): BridgeError {
  const remedy =
    "Nothing is chosen. Click an option or fill its whole name. For free text, use type.";
  return new BridgeError(code, `${message} ${remedy}`);
}
