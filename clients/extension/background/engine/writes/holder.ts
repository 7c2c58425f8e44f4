// Puts in force what has to be held or blocked. It outlives a killed worker in one way: the next
// worker blocks the writes of each tab that was guarded, since it cannot know what was under way.

import { platform } from "../../platform/index.ts";
import { Stored } from "../../platform/stored.ts";
import type { WriteListener, WriteScope } from "../../platform/write-hold.ts";

type Blocked = WriteScope["blocked"];

const blockedIfKilled = new Stored<Blocked>("blockedWrites", [], chrome.storage.session);

export class ScopeKeeper {
  readonly holder;
  private saved: string | undefined;

  constructor(listener: WriteListener) {
    this.holder = platform.startWriteHolder?.(listener);
  }

  /** What the last worker left. */
  inherited(): Promise<Blocked> {
    return blockedIfKilled.read();
  }

  async enforce(scope: WriteScope): Promise<void> {
    const strict = scope.strictTabIds.map((tabId) => ({ tabId }));
    const others = scope.blocked.filter(({ tabId }) => !scope.strictTabIds.includes(tabId));
    const blocked = [...strict, ...others];
    const json = JSON.stringify(blocked);
    const saving = json !== this.saved && blockedIfKilled.update(() => blocked);
    this.saved = json;
    await Promise.all([saving, this.holder?.hold(scope)]);
  }
}
