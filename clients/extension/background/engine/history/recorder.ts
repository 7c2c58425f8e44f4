// Records each step that succeeds, so that `flow draft` can write a flow from the history. It asks
// nothing of the page, and no step waits for it. What the person does is never recorded.

import type { Step, Trail, TrailStep } from "../../../protocol/generated.ts";
import { ignoring } from "../../lib/errors.ts";
import { type Caller, may, originOf } from "../../permissions/access.ts";
import { clip } from "../../privacy/clip.ts";
import { maskFlowSecretsIn } from "../../privacy/flow-secret-mask.ts";
import { redactText } from "../../privacy/redact.ts";
import { maskUrl } from "../../privacy/urls.ts";
import { nodeById, type Snapshot } from "../../tab/snapshot.ts";
import type { Tab } from "../../tab/tab.ts";
import type { Preference } from "../../view/candidates.ts";
import { refs } from "../../view/refs.ts";
import type { Batch } from "../batch/batch.ts";
import {
  expectedKind,
  hasTarget,
  type Locator,
  locatorKey,
  type Target,
} from "../targets/targets.ts";
import { type Found, leftOut, replayableSteps } from "./replayable-steps.ts";
import { type HistoryEntry, stepHistory } from "./store.ts";

/** What is known of the step under way. */
interface StepRecord {
  tabId?: number;
  url?: string | Promise<string | undefined>;
  found: Map<string, Found>;
}

/** The effects of a result that hold the page's words. */
export interface Said {
  messages?: string[];
  toasts?: string[];
  dialogs?: { message?: string }[];
}

const OPENS_A_PAGE = /^(navigate|open_tab)$/;
const ONLY_LOOKS = /^(wait|expect|scroll)$/;
const MAX_ENTRY_LENGTH = 8000;
const MAX_MESSAGE_LENGTH = 150;

const records = new WeakMap<Batch, StepRecord>();
/** The origins in which a batch found its targets. Their documents may be gone by its end. */
const touched = new WeakMap<Batch, Set<string>>();

/** The others change nothing and check nothing. A `read` with `next` turns pages. */
function isReplayed({ action, next, checkpoint }: Step): boolean {
  // The browser does not know which specs it stood for.
  if (checkpoint) return false;
  return !!next || !/^(read|highlight|focus_tab)$/.test(action);
}

export async function beginStepRecord(batch: Batch): Promise<void> {
  const { step, currentTab: tab } = batch;
  const record: StepRecord = { found: new Map() };
  records.set(batch, record);
  if (OPENS_A_PAGE.test(step.action) || !isReplayed(step) || !tab) return;
  record.tabId = tab.id;
  if ((hasTarget(step) || step.fields) && !ONLY_LOOKS.test(step.action)) return;
  record.url = addressOf(tab);
  // Beforehand too, since the step may wait for the element to go.
  if (step.ref) await findRef(tab, step, record);
}

function addressOf(tab: Tab | undefined): StepRecord["url"] {
  return tab?.info().then(({ url }) => url && maskUrl(url), ignoring("tab_not_found"));
}

export function recordTarget(
  batch: Batch,
  { url }: Snapshot,
  locator: Locator,
  prefers: Preference,
  { node, frame }: Target,
): void {
  const record = records.get(batch);
  if (!record) return;
  record.url ??= url;
  touched.set(batch, (touched.get(batch) ?? new Set<string>()).add(frame.origin));
  record.found.set(locatorKey(locator), { node, prefers, origin: frame.origin });
}

/** Call when the step has succeeded. */
export async function commitStepRecord(batch: Batch): Promise<void> {
  const { step, agent, currentTab: tab } = batch;
  const record = records.get(batch);
  if (!record || !isReplayed(step)) return;
  if (step.ref && !record.found.size && tab) await findRef(tab, step, record);
  // A step that was skipped has found nothing, and so no address.
  if (step.optional) record.url ??= addressOf(tab);
  const tabId = record.tabId ?? tab?.id;
  stepHistory.append(agent.id, () => entriesOf(step, { ...record, tabId }));
}

/** Call with the effects of a batch that succeeded. A replay can then tell a new message. */
export function recordMessages(batch: Batch, effects: Said = {}): void {
  const { agent, visited } = batch;
  const { messages = [], toasts = [], dialogs = [] } = effects;
  const texts = [...messages, ...toasts, ...dialogs.flatMap(({ message }) => message ?? [])];
  if (!texts.length) return;
  const frames = [...visited].flatMap((tab) => tab.openFrames());
  const pages = frames.flatMap(({ origin, tree }) => (tree ? origin : []));
  const origins = [...new Set([...pages, ...(touched.get(batch) ?? [])])];

  stepHistory.append(agent.id, async () => [
    { messages: texts.map((text) => clip(redactText(text), MAX_MESSAGE_LENGTH)), origins },
  ]);
}

/** In the tree that was last read, for a step that only looks. */
async function findRef(tab: Tab, step: Step, { found }: StepRecord): Promise<void> {
  const place = await refs.resolve(step.ref ?? "").catch(ignoring("stale_ref", "target_not_found"));
  const frame = tab.openFrames().find(({ key }) => key === place?.key);
  const node = place && frame && nodeById(frame, place.id);
  if (node)
    found.set(locatorKey(step), { node, prefers: expectedKind(step), origin: frame.origin });
}

async function entriesOf(step: Step, record: StepRecord): Promise<HistoryEntry[]> {
  const { tabId, found } = record;
  const steps = replayableSteps(step, (locator) => found.get(locatorKey(locator)));
  const page = await record.url;
  const url = originOf(page) && page;
  const addresses = [url, OPENS_A_PAGE.test(step.action) ? step.url : undefined];
  const targetOrigins = [...found.values()].map(({ origin }) => origin);
  const used = new Set([...targetOrigins, ...addresses.map(originOf)]);
  const origins = [...used].flatMap((origin) => origin || []);
  return steps.map((one) => {
    const fits = JSON.stringify([one, url]).length <= MAX_ENTRY_LENGTH;
    const kept = fits ? { ...one, url } : leftOut(step, "it is too long");
    return { ...maskFlowSecretsIn(kept), tabId, origins };
  });
}

/** Grants may have changed since the steps ran. */
export async function stepHistoryOf({ agent }: Caller): Promise<Trail> {
  const steps = (await stepHistory.read(agent.id)).map(async ({ origins, ...entry }) => {
    const readable = await Promise.all(origins.map((origin) => may(agent, "read", origin)));
    const note = "A step is left out here: the agent may not read its site.";
    return readable.every(Boolean) ? entry : entry.messages ? [] : { note };
  });
  return { steps: withMessagesJoined((await Promise.all(steps)).flat()) };
}

/** Messages are stored apart, since they have origins of their own. They go with the step before. */
function withMessagesJoined(entries: TrailStep[]): TrailStep[] {
  const steps: TrailStep[] = [];
  for (const entry of entries) {
    const last = steps.at(-1);
    if (!entry.messages) steps.push(entry);
    else if (last) last.messages = [...(last.messages ?? []), ...entry.messages];
  }
  return steps;
}
