// A page may try a refused write again after its guard has ended: once the person has used the tab,
// or under an agent's next step. So the same request keeps failing, unless someone asks for it anew.

import type { RawWrite } from "../../../protocol/writes.ts";
import { listen } from "../../lib/listen.ts";
import { sleep } from "../../lib/time.ts";
import { describeWrite } from "../../permissions/writes/describe.ts";
import { addressOf, type BlockedRequest, type HeldWrite } from "../../platform/write-hold.ts";
import type { Tab } from "../../tab/tab.ts";
import { GUARDED_MS, type StepCause } from "./guard.ts";
import { INPUT_LAG_MS, SET_OFF_WITHIN_MS } from "./users-writes.ts";

const MAX_PER_TAB = 50;

interface Refused {
  cause: StepCause;
  url: string;
  content: Promise<string>;
  /** Whoever repeats its step after this time may send it once. */
  since: number;
  /** The page has sent it again by itself, so the time of a request no longer says whose it is. */
  isRetried: boolean;
  onRetry(): void;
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

  add(tab: Tab, cause: StepCause, write: RawWrite, onRetry: () => void): void {
    const record = this.tabs.get(tab.id) ?? this.watch(tab);
    const [url, content, since] = [write.url, contentOf(write), Date.now()];
    record.writes.push({ cause, url, content, since, isRetried: false, onRetry });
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

  /** For a request that the browser has failed by itself, and whose content is unknown. */
  noteBlocked({ tabId, url }: BlockedRequest): void {
    const record = this.tabs.get(tabId);
    for (const refused of record?.writes ?? []) refused.isRetried ||= refused.url === url;
    if (record) this.prolong(record);
  }

  async isRetry(write: HeldWrite): Promise<boolean> {
    const heldAt = Date.now();
    const record = this.tabs.get(write.tabId);
    const alike = record?.writes.filter(({ url }) => addressOf(url) === addressOf(write.url));
    if (!record || !alike?.length) return false;
    const content = await contentOf(write);
    const contents = await Promise.all(alike.map((refused) => refused.content));
    const same = alike.filter((_, index) => contents[index] === content);
    const isWanted = () => same.some((refused) => takeWish(record, refused, heldAt));
    if (same.length === 0 || isWanted()) return false;
    await sleep(INPUT_LAG_MS);
    if (isWanted()) return false;
    for (const refused of same) refused.isRetried = true;
    same.at(-1)?.onRetry();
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

/** Whether the person or an agent has asked for it anew. One repeat of its step sends one copy. */
function takeWish({ tab, steps }: TabRefusals, refused: Refused, heldAt: number): boolean {
  const { lastOf } = tab.userInput;
  const wordingOf = (cause: StepCause) => JSON.stringify(cause.describe());
  const later = steps.filter(({ cause }) => cause !== refused.cause);
  const isRepeat = ({ cause, at }: TabRefusals["steps"][number]) =>
    at > refused.since && wordingOf(cause) === wordingOf(refused.cause);
  if (lastOf.repeat > refused.since || later.some(isRepeat)) {
    refused.since = Date.now();
    return true;
  }
  const isPressed = lastOf.press > Math.max(refused.since, heldAt - SET_OFF_WITHIN_MS);
  const isStepping = later.some(({ cause, at }) => cause.isRunning && at > refused.since);
  return !refused.isRetried && (isPressed || isStepping);
}

/** Unlike its bytes, this stays the same when a form is encoded anew. */
export async function contentOf(write: RawWrite): Promise<string> {
  const { method, path, fields } = await describeWrite(write, { entered: [], secrets: [] });
  return JSON.stringify([method, path, fields]);
}
