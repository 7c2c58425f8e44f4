// A page may try a refused write again after its guard has ended: once the person has used the tab,
// or under an agent's next step. So the same request keeps failing, unless someone asks for it anew.

import type { RawWrite } from "../../../protocol/writes.ts";
import { listen } from "../../lib/listen.ts";
import { sleep } from "../../lib/time.ts";
import { flatten } from "../../permissions/writes/parameter.ts";
import { parseWrite } from "../../permissions/writes/parse.ts";
import { withoutVariableParts } from "../../permissions/writes/variable-parts.ts";
import { addressOf, type BlockedRequest, type HeldWrite } from "../../platform/write-hold.ts";
import type { Tab } from "../../tab/tab.ts";
import { GUARDED_MS, type StepCause } from "./guard.ts";
import { isSameStep } from "./passes.ts";
import { INPUT_LAG_MS, SET_OFF_WITHIN_MS } from "./users-writes.ts";

const MAX_PER_TAB = 50;

interface Refused {
  cause: StepCause;
  url: string;
  /** Undefined if the browser failed it unseen. Any request to its address is then the same. */
  content?: Promise<string>;
  at: number;
  /** Whoever repeats its step after this time may send it once. */
  since: number;
  /** The page has sent it again by itself, so the time of a request no longer says whose it is. */
  isRetried: boolean;
  onRetry(retry: HeldWrite): void;
}

interface TabRefusals {
  tab: Tab;
  writes: Refused[];
  /** Of any agent, since the first refusal. */
  steps: { cause: StepCause; at: number }[];
  timer?: ReturnType<typeof setTimeout>;
  forgotten: AbortController;
}

export class RefusedWrites {
  private readonly tabs = new Map<number, TabRefusals>();

  constructor(private readonly onChange: () => void) {}

  get tabIds(): number[] {
    return [...this.tabs.keys()];
  }

  add(
    tab: Tab,
    cause: StepCause,
    write: RawWrite | BlockedRequest,
    onRetry: Refused["onRetry"],
  ): void {
    const record = this.tabs.get(tab.id) ?? this.watch(tab);
    const content = "headers" in write ? stableContentOf(write) : undefined;
    const [url, since] = [write.url, Date.now()];
    record.writes.push({ cause, url, content, at: since, since, isRetried: false, onRetry });
    record.writes.splice(0, record.writes.length - MAX_PER_TAB);
    this.prolong(record);
  }

  /** Call as a step or a script begins to act in the tab. */
  noteStep(tabId: number, cause: StepCause): void {
    const steps = this.tabs.get(tabId)?.steps;
    if (!steps || steps.at(-1)?.cause === cause) return;
    steps.push({ cause, at: Date.now() });
    steps.splice(0, steps.length - MAX_PER_TAB);
  }

  /** For a request that the browser has failed unseen. Gives whether it is a retry. */
  noteBlocked({ tabId, url }: BlockedRequest): boolean {
    const record = this.tabs.get(tabId);
    const same = record?.writes.filter((refused) => refused.url === url) ?? [];
    for (const refused of same) refused.isRetried = true;
    if (record) this.prolong(record);
    return same.length > 0;
  }

  async isRetry(write: HeldWrite): Promise<boolean> {
    const heldAt = Date.now();
    const record = this.tabs.get(write.tabId);
    const alike = record?.writes.filter(({ url }) => addressOf(url) === addressOf(write.url));
    if (!record || !alike?.length) return false;
    const content = await stableContentOf(write);
    const contents = await Promise.all(alike.map((refused) => refused.content));
    const findSame = () =>
      alike.filter((refused, index) => {
        const earlier = contents[index] ?? content;
        if (mayHaveChanged(record, refused)) return earlier === content;
        return withoutNumbers(earlier) === withoutNumbers(content);
      });
    const isNew = (same: Refused[]) =>
      same.length === 0 || same.some((refused) => takeWish(record, refused, heldAt));
    if (isNew(findSame())) return false;
    await sleep(INPUT_LAG_MS);
    const same = findSame();
    if (isNew(same)) return false;
    for (const refused of same) refused.isRetried = true;
    same.at(-1)?.onRetry(write);
    this.prolong(record);
    return true;
  }

  /** The next page has none of this one's timers. */
  private watch(tab: Tab): TabRefusals {
    const record = { tab, writes: [], steps: [], forgotten: new AbortController() };
    this.tabs.set(tab.id, record);
    listen(record.forgotten.signal, chrome.webNavigation.onCommitted, ({ tabId, frameId }) => {
      if (tabId === tab.id && frameId === 0) this.forget(record);
    });
    return record;
  }

  private prolong(record: TabRefusals): void {
    clearTimeout(record.timer);
    if (!record.forgotten.signal.aborted)
      record.timer = setTimeout(() => this.forget(record), GUARDED_MS);
  }

  private forget({ tab, timer, forgotten }: TabRefusals): void {
    clearTimeout(timer);
    forgotten.abort();
    this.tabs.delete(tab.id);
    this.onChange();
  }
}

/** Whether anyone has done more than look at the page since. */
function mayHaveChanged({ tab, steps }: TabRefusals, { cause, at }: Refused): boolean {
  const { edit, press, repeat } = tab.userInput.lastOf;
  return (
    Math.max(edit, press, repeat) > at || steps.some((step) => step.cause !== cause && step.at > at)
  );
}

/** Whether the person or an agent has asked for it anew. One repeat of its step sends one copy. */
function takeWish({ tab, steps }: TabRefusals, refused: Refused, heldAt: number): boolean {
  const { lastOf } = tab.userInput;
  const later = steps.filter(({ cause }) => cause !== refused.cause);
  const isRepeat = ({ cause, at }: TabRefusals["steps"][number]) =>
    at > refused.since && isSameStep(cause, refused.cause);
  if (lastOf.repeat > refused.since || later.some(isRepeat)) {
    // If they have corrected a field, it is the new request that they want.
    const isCorrected = refused.isRetried && lastOf.edit > refused.since;
    refused.since = Date.now();
    return !isCorrected;
  }
  const isPressed = lastOf.press > Math.max(refused.since, heldAt - SET_OFF_WITHIN_MS);
  const isStepping = later.some(({ cause, at }) => cause.isRunning && at > refused.since);
  return !refused.isRetried && (isPressed || isStepping);
}

/** Without what a page renews for each try: headers, times and tokens. */
async function stableContentOf(write: RawWrite): Promise<string> {
  const { query, body } = await parseWrite(write);
  const fields = flatten([...query, ...body]);
  const pairs = fields.map(({ path, value }) => [path, withoutVariableParts(value)]);
  return JSON.stringify([write.method, pairs]);
}

/** A page may also count its tries. */
function withoutNumbers(content: string): string {
  return content.replace(/\d+/g, "0");
}
