// This folder writes the person's receipt, from what the extension sees as a step runs. It asks
// nothing of the page, no step waits for it, and no request can read it. This file follows one step.

import type { NamedAgent } from "../../../protocol/commands.ts";
import type { Step } from "../../../protocol/generated.ts";
import {
  HIDDEN_VALUE,
  PERSONS_UNDO_ACTION,
  type ReceiptStep,
  RUNNING,
  SCRIPT_ACTION,
  type ShownControl,
} from "../../../protocol/receipt.ts";
import { randomHex } from "../../lib/random-id.ts";
import { originOf } from "../../permissions/access.ts";
import { cutAtWord, redactText } from "../../privacy/redact.ts";
import { shownArguments } from "../../privacy/tool-arguments.ts";
import { titleWithoutAddress } from "../../privacy/urls.ts";
import { clipAgent, logRequest } from "../../state/activity.ts";
import { receiptStore } from "../../state/receipt-store.ts";
import { requestStateOf } from "../../state/request-state.ts";
import { getTab } from "../../tab/browser-tabs.ts";
import { describeViewport } from "../../tab/viewport.ts";
import { placeOf } from "../../view/cells.ts";
import { contextsOf } from "../../view/hints.ts";
import { hasState } from "../../view/nodes.ts";
import type { Batch } from "../batch/batch.ts";
import { fingerprintOf } from "../targets/fingerprint.ts";
import { fieldsOf, type Locator, locatorKey, type Target } from "../targets/targets.ts";
import { recordEffect } from "./effects.ts";
import { isToldApartByRow } from "./rows.ts";
import { shownPageUrl, shownText } from "./shown-text.ts";
import { attributeTo } from "./writes.ts";

type Element = Pick<Target, "frame" | "node">;
type Page = { title?: string; url?: string };

/** What is known of a step while its batch runs. */
export interface Recording {
  entry: ReceiptStep;
  isListed: boolean;
  page?: Page;
  /** By locator, the latest last. `control` is set once input was sent. */
  found: Map<string, { element: Element; control?: ShownControl }>;
  /** The locators whose value is on the entry. */
  valued: Set<string>;
}

const LOADS_A_PAGE = /^(navigate|open_tab|back|forward|reload)$/;
export const SETS_A_VALUE = /^(fill|check|select|type)$/;
const MAX_NAME_LENGTH = 120;
const MAX_SCRIPT_LENGTH = 2000;

/** By the index of the step. */
const recordings = new WeakMap<Batch, Recording[]>();
const undoneFor = new WeakMap<Batch, NamedAgent>();

export function recordingOf(batch: Batch, index = batch.index): Recording | undefined {
  return recordings.get(batch)?.[index];
}

/** The batch is the person's own, and takes back a step of this agent. */
export function recordAsPersonsUndo(batch: Batch, agent: NamedAgent): void {
  undoneFor.set(batch, agent);
}

/** Call before each step, and before a script. */
export function beginReceipt(batch: Batch, script?: string): void {
  const owner = undoneFor.get(batch);
  const action = script === undefined ? batch.step.action : SCRIPT_ACTION;
  const entry: ReceiptStep = {
    id: randomHex(6),
    time: Date.now(),
    agent: clipAgent(owner ?? batch.agent),
    action: owner ? PERSONS_UNDO_ACTION : action,
    outcome: RUNNING,
    isDryRun: !!batch.dryRun || undefined,
    tabId: chrome.tabs.TAB_ID_NONE,
    controls: [],
    changes: [],
    events: [],
  };
  if (script !== undefined) {
    const start = redactText(cutAtWord(script, MAX_SCRIPT_LENGTH));
    entry.texts = [shownText(start, MAX_SCRIPT_LENGTH)];
  }
  const recording: Recording = { entry, isListed: false, found: new Map(), valued: new Set() };
  const all = recordings.get(batch) ?? [];
  all[batch.index] = recording;
  recordings.set(batch, all);
  batch.onSent = () => onSent(batch, recording);
}

/** Call with each element that the step is about to act on. */
export function recordElement(batch: Batch, page: Page, locator: Locator, element: Element): void {
  const recording = recordingOf(batch);
  if (!recording) return;
  recording.page ??= { title: page.title, url: page.url };
  const key = locatorKey(locator);
  const earlier = recording.found.get(key);
  recording.found.delete(key);
  recording.found.set(key, earlier?.control ? earlier : { element });
}

export function recordFiles(batch: Batch, files: File[]): void {
  const entry = recordingOf(batch)?.entry;
  if (entry) entry.texts = files.map(({ name }) => shownText(name));
}

export function controlOf(element: Element): ShownControl {
  const { role, name, context } = fingerprintOf(element);
  // A field that has a name of its own is still one of many in a table.
  const around = context || (placeOf(element.node) && contextsOf(element.node)[0]) || "";
  const isShown = around && around !== name && isToldApartByRow(element.node);
  const row = isShown ? shownText(around, MAX_NAME_LENGTH) : undefined;
  return { role, name: shownText(name, MAX_NAME_LENGTH), row };
}

function onSent(batch: Batch, recording: Recording): void {
  const { entry, found } = recording;
  for (const each of found.values()) {
    if (each.control) continue;
    each.control = controlOf(each.element);
    entry.controls.push(each.control);
  }
  if (!recording.isListed) list(batch, recording);
  receiptStore.touch(entry);
}

function list(batch: Batch, recording: Recording): void {
  const { tab, agent } = batch;
  const { entry, page } = recording;
  recording.isListed = true;
  Object.assign(entry, { time: Date.now(), tabId: tab.id, origin: originOfStep(batch, recording) });
  const state = requestStateOf(agent);
  state.isPrivate ||= tab.isPrivate;
  // As in the log, the rest of a batch counts as private too.
  if (state.isPrivate) entry.isPrivate = true;
  const step = batch.steps[batch.index];
  if (step?.key !== undefined) entry.texts = [shownKey(step.key, recording)];
  if (step?.action === "call_tool")
    entry.texts = [step.name ?? "", shownArguments(step)]
      .filter(Boolean)
      .map((text) => shownText(text));
  if (step?.action === "viewport") entry.texts = [describeViewport(step) || "as it was"];
  if (page) setPage(entry, page);
  else lookUpPage(entry);
  receiptStore.add(entry);
  attributeTo(entry, tab, agent);
  tab.effects.onEffect = (effect) => recordEffect(tab, agent, effect);
}

/** A password can be typed one key at a time. */
function shownKey(key: string, { found }: Recording): string {
  const isCharacter = /^(shift\+)?.$/isu.test(key);
  const [receiver] = found.values();
  return isCharacter && (!receiver || hasState(receiver.element.node, "secret"))
    ? HIDDEN_VALUE
    : shownText(key);
}

function setPage(entry: ReceiptStep, { title = "", url = "" }: Page): void {
  if (!originOf(url)) return;
  entry.page = { title: shownText(titleWithoutAddress(title, url), 150), url: shownPageUrl(url) };
  receiptStore.touch(entry);
}

function lookUpPage(entry: ReceiptStep): void {
  getTab(entry.tabId).then((info) => info && setPage(entry, info), console.error);
}

function originOfStep(batch: Batch, { found }: Recording): string | undefined {
  const [first] = found.values();
  const step = batch.steps[batch.index];
  const destination = step && LOADS_A_PAGE.test(step.action) ? originOf(step.url) : undefined;
  const { act, read } = requestStateOf(batch.agent).originsUsed;
  const frame = first?.element.frame ?? batch.currentTab?.topFrame;
  return destination ?? frame?.origin ?? [...read, ...act].at(-1);
}

/** `outcome` is `ok`, `no_effect`, `skipped` or the code of an error. */
export function endReceipt(batch: Batch, outcome: string): void {
  const recording = recordingOf(batch);
  if (!recording) return;
  const { entry } = recording;
  batch.onSent = undefined;
  const hasSucceeded = outcome === "ok" || outcome === "no_effect";
  const hasTraces = entry.events.length > 0 || entry.changes.length > 0;
  // Input that the page held back has not run.
  if (!hasSucceeded && !batch.stepSent && !hasTraces) {
    receiptStore.remove(entry);
    return;
  }
  if (!recording.isListed && entry.changes.length && batch.currentTab) list(batch, recording);
  entry.outcome = outcome === "skipped" ? "ok" : outcome;
  entry.origin ??= originOfStep(batch, recording);
  if (recording.isListed && LOADS_A_PAGE.test(entry.action)) lookUpPage(entry);
  if (SETS_A_VALUE.test(entry.action) && hasSucceeded) addUnreadValues(batch.step, recording);
  const state = requestStateOf(batch.agent);
  entry.crossings = state.refusedCrossings;
  receiptStore.touch(entry);
  const { id, time, origin, action, isDryRun, crossings } = entry;
  const agent = undoneFor.get(batch) ?? batch.agent;
  state.loggedOutcome = entry.outcome;
  const site = state.isPrivate ? undefined : origin;
  logRequest({
    id,
    time,
    agent,
    origin: site,
    action,
    outcome: entry.outcome,
    isDryRun,
    crossings,
  });
}

/** For a field that left the page with its new value, or that shows none, as a terminal's. */
function addUnreadValues(step: Step, { entry, found, valued }: Recording): void {
  const given: [Locator, string[]][] = step.fields
    ? fieldsOf(step)
    : [[step, step.values ?? [step.value ?? String(step.checked)]]];
  for (const [locator, values] of given) {
    const { element, control } = found.get(locatorKey(locator)) ?? {};
    if (!element || !control || valued.has(locatorKey(locator))) continue;
    const isSecret = step.secretOrigin !== undefined || hasState(element.node, "secret");
    const entered = isSecret ? HIDDEN_VALUE : shownText(values.join(", "));
    const begun = entry.changes.find((change) => change.control === control);
    if (begun) begun.entered = entered;
    else entry.changes.push({ control, entered });
  }
}
