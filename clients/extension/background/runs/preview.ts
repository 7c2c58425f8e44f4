// What the rest of a batch would do on the page as it is now. It is for the person's eyes alone.

import type { Field } from "../../content/fields/index.ts";
import type { Step } from "../../protocol/generated.ts";
import type { Sentence } from "../../protocol/prompts.ts";
import { levelOf, nextOf } from "../../protocol/step-rules.ts";
import type { Approval, Batch } from "../engine/batch/batch.ts";
import { FOCUSED } from "../engine/consent/approval.ts";
import { exactFingerprintOf, type Fingerprint } from "../engine/targets/fingerprint.ts";
import {
  destinationOf,
  fieldsOf,
  hasTarget,
  type Locator,
  locatorKey,
  preferenceOf,
  targetFor,
  targetOf,
} from "../engine/targets/targets.ts";
import { openFile } from "../files/store.ts";
import { ignoring } from "../lib/errors.ts";
import { originOf } from "../permissions/access.ts";
import { allowOnce } from "../permissions/one-time-grants.ts";
import { narrowDestination } from "../steps/dragging/route.ts";
import { optionFor } from "../steps/fields/select.ts";
import { STEP_ACTIONS } from "../steps/index.ts";
import { type StepFacts, sentencesFor } from "../steps/sentences.ts";
import { ignorePageError } from "../tab/frame.ts";
import { type Snapshot, takeSnapshot } from "../tab/snapshot.ts";
import type { Preference } from "../view/candidates.ts";
import { findAll, keyOf } from "../view/nodes.ts";

export interface Preview extends Omit<Approval, "firstStep"> {
  /** The document and its address; empty for a step that only opens another page. */
  page: string;
  sentences: Sentence[];
}

const OPENS_A_PAGE = /^(navigate|open_tab)$/;
const LEAVES_THE_PAGE = /^(navigate|open_tab|back|forward|reload|close_tab|handoff)$/;

export async function previewOf(batch: Batch, steps: Step[]): Promise<Preview> {
  const snapshot = OPENS_A_PAGE.test(steps[0]?.action ?? "")
    ? undefined
    : await previewSnapshot(batch);
  const preview: Preview = {
    page: snapshot ? `${snapshot.root.document.key} ${snapshot.url}` : "",
    documentKey: snapshot?.root.document.key,
    sentences: [],
    fingerprints: new Map(),
  };
  // Where a key or a text without a target would go: at first the focus, then the last target.
  const focused = snapshot && findAll(snapshot.root, (at) => at.focused).at(-1);
  let receiver = focused && targetOf(snapshot, focused);
  const filled = new Set<string>();
  for (const [offset, step] of steps.entries()) {
    // What follows on another page is asked there, where its elements have their real names.
    if (offset > 0 && OPENS_A_PAGE.test(step.action)) break;
    const fingerprints = new Map<string, Fingerprint | undefined>();
    const options = new Map<string, Field["options"]>();
    for (const [locator, prefers] of locatorsOf(step)) {
      const isDestination = step.action === "drag" && locator !== step && locator.text;
      const narrowing = snapshot && isDestination && narrowDestination(snapshot, locator);
      const used = (narrowing && (await narrowing.catch(ignorePageError))) || locator;
      const target = snapshot && (await targetFor(snapshot, used, prefers).catch(ignorePageError));
      const fingerprint = target && (await exactFingerprintOf(target));
      for (const each of [locator, used]) fingerprints.set(locatorKey(each), fingerprint);
      if (levelOf(step) !== "read") receiver = target;
      if (target && prefers === "field") filled.add(keyOf(target.node));
      if (target?.node.type === "select") {
        options.set(locatorKey(locator), (await target.frame.call("inspect", target.id)).options);
      }
    }
    if (/^(press|type)$/.test(step.action) && !hasTarget(step))
      fingerprints.set(FOCUSED, receiver && (await exactFingerprintOf(receiver)));
    const files = await Promise.all((step.files ?? []).map(({ id }) => openFile(batch.agent, id)));
    preview.fingerprints.set(batch.index + offset, fingerprints);
    const facts: StepFacts = {
      fingerprintFor: (locator) => fingerprints.get(locatorKey(locator)),
      choiceFor: (locator, value) => labelFor(options.get(locatorKey(locator)), value),
      fileNames: files.map((file) => file.name),
      focused: fingerprints.get(FOCUSED),
      receiver: fingerprints.size ? receiver?.node : undefined,
      filled,
    };
    preview.sentences.push(...sentencesFor(step, facts, STEP_ACTIONS[step.action].describe));
    if (LEAVES_THE_PAGE.test(step.action)) break;
  }
  return preview;
}

/** For a question about what the step sets off. By then it has found its elements. */
export function describeLater(batch: Batch, step: Step): void {
  const targets = new Map<string, Fingerprint>();
  const facts: StepFacts = {
    fingerprintFor: (locator) => targets.get(locatorKey(locator)),
    choiceFor: (_, value) => value,
    fileNames: [],
    receiver: undefined,
    filled: new Set(),
  };
  batch.targets = targets;
  batch.describeStep = () =>
    sentencesFor(
      step,
      { ...facts, focused: targets.get(FOCUSED) },
      STEP_ACTIONS[step.action].describe,
    );
}

/** An option's value, or a part of its label, would not tell the person what is chosen. */
function labelFor(options: Field["options"], value: string): string {
  try {
    return options ? optionFor(options, value).label : value;
  } catch (error) {
    ignoring("option_not_found", "ambiguous_target")(error);
    return value;
  }
}

export function locatorsOf(step: Step): [Locator, Preference][] {
  if (step.fields) return fieldsOf(step).map(([locator]) => [locator, "field"]);
  if (step.next) return [...locatorsOf({ ...step, next: undefined }), [nextOf(step), "control"]];
  if (!hasTarget(step)) return [];
  if (step.action === "drag")
    return [
      [step, "control"],
      [destinationOf(step), "content"],
    ];
  return [[step, preferenceOf(step)]];
}

/** Reads the page under a one-time grant of its own, so that the agent gains nothing by asking. */
async function previewSnapshot({ agent, timeoutMs, tab }: Batch): Promise<Snapshot | undefined> {
  const previewer = { ...agent };
  const origin = originOf((await tab.info()).url);
  if (origin) await allowOnce(previewer, "read", origin);
  // An error page has no elements, and can still be reloaded or closed.
  return takeSnapshot(tab, { agent: previewer, timeoutMs }).catch(ignorePageError);
}
