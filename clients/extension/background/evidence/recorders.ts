// The recorder and the logs of each tab. They end when the tab closes, on Stop, or once idle.

import type { Agent } from "../../protocol/generated.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import type { Tab } from "../tab/tab.ts";
import { findTab, tabById } from "../tab/tabs.ts";
import type { LogsByAgent } from "./log.ts";
import { deleteLogs, loadLogs } from "./session-store.ts";
import { TabRecorder } from "./tab-recorder.ts";

const IDLE_MS = 30 * 60_000;
const MAX_TABS = 20;
const SWEEP_ALARM = "evidence";

class Recorders {
  /** Counts the calls of `clear`, so that work which began before a Stop can tell. */
  generation = 0;
  readonly byTab = new Map<number, TabRecorder>();
  /** Also the logs of an earlier worker. Their recorder starts with an agent's next call. */
  readonly logs = new Map<number, LogsByAgent>();
  private readonly restored = this.restore().catch(console.error);

  constructor() {
    chrome.alarms.onAlarm.addListener(({ name }) => {
      if (name === SWEEP_ALARM) void this.restored.then(() => this.sweep());
    });
  }

  /** Gives nothing during a handoff, or if there has been a Stop since `generation`. */
  async open(tab: Tab, agent: Agent, generation = this.generation) {
    await this.restored;
    if (generation !== this.generation || tab.isHandedOver) return undefined;
    this.sweep();
    if (!this.byTab.size) void chrome.alarms.create(SWEEP_ALARM, { periodInMinutes: 1 });
    const logs = this.logs.get(tab.id) ?? this.keepLogs(tab, new Map());
    const recorder = this.byTab.get(tab.id) ?? new TabRecorder(tab, logs);
    this.byTab.set(tab.id, recorder);
    // With no log in use, the next sweep would end the recorder.
    recorder.logOf(agent);
    return recorder;
  }

  async clear(): Promise<void> {
    this.generation++;
    await this.restored;
    await this.delete([...this.logs.keys()]);
  }

  private async restore(): Promise<void> {
    const closed = [];
    for (const [tabId, logs] of await loadLogs()) {
      if (await findTab(tabId)) this.keepLogs(tabById(tabId), logs);
      else closed.push(tabId);
    }
    if (closed.length) await this.delete(closed);
    this.sweep();
  }

  private keepLogs(tab: Tab, logs: LogsByAgent): LogsByAgent {
    tab.closed.addEventListener("abort", () => this.delete([tab.id]));
    this.logs.set(tab.id, logs);
    return logs;
  }

  private sweep(): void {
    const usedAt = (logs: LogsByAgent) =>
      Math.max(0, ...[...logs.values()].map((log) => log.usedAt));
    const isOld = (time: number) => Date.now() - time > IDLE_MS;
    const newestFirst = [...this.logs].sort(([, one], [, other]) => usedAt(other) - usedAt(one));
    const old = newestFirst.filter(([, logs], at) => at >= MAX_TABS || isOld(usedAt(logs)));
    for (const [tabId, logs] of this.logs) {
      for (const [agentId, log] of logs)
        if (isOld(log.usedAt) && logs.delete(agentId)) this.byTab.get(tabId)?.scheduleSave();
    }
    if (old.length) void this.delete(old.map(([tabId]) => tabId));
  }

  private async delete(tabIds: number[]): Promise<void> {
    for (const tabId of tabIds) {
      this.byTab.get(tabId)?.end();
      this.byTab.delete(tabId);
      this.logs.delete(tabId);
    }
    if (!this.logs.size) void chrome.alarms.clear(SWEEP_ALARM);
    await deleteLogs(tabIds);
  }
}

export const recorders = ownedByConnection(new Recorders());
