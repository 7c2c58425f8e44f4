// One owner's share of Chromium's declarativeNetRequest session rules. They outlive the worker.

import { serialQueue } from "../lib/serial-queue.ts";

export type Rule = Omit<chrome.declarativeNetRequest.Rule, "id">;

const IDS_PER_OWNER = 100_000;
const OWNERS = ["navigations", "writes", "sandboxes"] as const;

export class SessionRules {
  /** When it removed the rules that a killed worker had left. */
  foundAt = 0;
  private readonly firstId: number;
  private readonly enqueue = serialQueue();
  private installed: { ids: number[]; json: string } | undefined;

  /** `wanted` is asked at each update's turn, so that the latest state wins. */
  constructor(
    owner: (typeof OWNERS)[number],
    private readonly wanted: () => Rule[],
  ) {
    this.firstId = OWNERS.indexOf(owner) * IDS_PER_OWNER + 1;
  }

  update(): Promise<void> {
    return this.enqueue(async () => {
      const rules = this.wanted();
      const json = JSON.stringify(rules);
      if (json === this.installed?.json) return;
      const removeRuleIds = this.installed?.ids ?? (await this.leftIds());
      const addRules = rules.map((rule, index) => ({ ...rule, id: this.firstId + index }));
      await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds, addRules });
      if (!this.installed && removeRuleIds.length > 0) this.foundAt = Date.now();
      this.installed = { ids: addRules.map(({ id }) => id), json };
    });
  }

  private async leftIds(): Promise<number[]> {
    const ids = (await chrome.declarativeNetRequest.getSessionRules()).map(({ id }) => id);
    return ids.filter((id) => id >= this.firstId && id < this.firstId + IDS_PER_OWNER);
  }
}
