// The person's first key or click in a tab ends its guard, and the page may then try a refused
// write again. So for a minute the same request still fails, unless they have just set it off.

import type { RawWrite } from "../../../protocol/writes.ts";
import { sleep } from "../../lib/time.ts";
import { describeWrite } from "../../permissions/writes/describe.ts";
import { addressOf, type HeldWrite } from "../../platform/write-hold.ts";
import type { Tab } from "../../tab/tab.ts";
import { GUARDED_MS } from "./guard.ts";
import { INPUT_LAG_MS } from "./users-writes.ts";

const MAX_PER_TAB = 50;
const SET_OFF_WITHIN_MS = 1000;

interface Refused {
  tab: Tab;
  writes: { address: string; content: Promise<string> }[];
  timer: ReturnType<typeof setTimeout>;
}

export class RefusedWrites {
  private readonly tabs = new Map<number, Refused>();

  constructor(private readonly onChange: () => void) {}

  get tabIds(): number[] {
    return [...this.tabs.keys()];
  }

  add(tab: Tab, write: RawWrite): void {
    const { writes = [], timer: earlier } = this.tabs.get(tab.id) ?? {};
    clearTimeout(earlier);
    const timer = setTimeout(() => {
      this.forget(tab.id);
      this.onChange();
    }, GUARDED_MS);
    const added = { address: addressOf(write.url), content: contentOf(write) };
    this.tabs.set(tab.id, { tab, writes: [...writes, added].slice(-MAX_PER_TAB), timer });
  }

  forget(tabId: number): void {
    clearTimeout(this.tabs.get(tabId)?.timer);
    this.tabs.delete(tabId);
  }

  async isRetry(write: HeldWrite): Promise<boolean> {
    const heldAt = Date.now();
    const { tab, writes = [] } = this.tabs.get(write.tabId) ?? {};
    const alike = writes.filter(({ address }) => address === addressOf(write.url));
    const isSetOff = () => !tab || tab.userInput.lastAt > heldAt - SET_OFF_WITHIN_MS;
    if (alike.length === 0 || isSetOff()) return false;
    const contents = await Promise.all(alike.map(({ content }) => content));
    if (!contents.includes(await contentOf(write))) return false;
    await sleep(INPUT_LAG_MS);
    if (isSetOff()) return false;
    this.add(tab as Tab, write);
    return true;
  }
}

/** Unlike its bytes, this stays the same when a form is encoded anew. */
async function contentOf(write: RawWrite): Promise<string> {
  const { method, path, fields } = await describeWrite(write, { entered: [], secrets: [] });
  return JSON.stringify([method, path, fields]);
}
