// Session storage is memory that outlives the worker. It gets the evidence redacted.

import type { Log, Logs } from "./log.ts";
import type { Secrets } from "./secrets.ts";

const PREFIX = "evidence:";

interface Shelved {
  logs: [agentId: string, log: Log][];
  savedAt: number;
}

export async function shelve(tabId: number, logs: Logs, secrets: Secrets): Promise<void> {
  const shelved: Shelved = {
    logs: [...logs].map(([agentId, log]) => [agentId, redacted(log, secrets)]),
    savedAt: Date.now(),
  };
  await chrome.storage.session.set({ [PREFIX + tabId]: shelved }).catch(console.error);
}

/** The logs that an earlier worker left, by tab. */
export async function unshelve(): Promise<Map<number, Logs>> {
  const stored = await chrome.storage.session.get<Record<string, Shelved>>(null);
  const tabs = new Map<number, Logs>();
  for (const [key, value] of Object.entries(stored)) {
    if (!key.startsWith(PREFIX)) continue;
    for (const [, log] of value.logs) {
      for (const request of log.requests)
        if (request.durationMs === undefined)
          Object.assign(request, { durationMs: 0, error: "UNWATCHED" });
      if (!log.gap || log.gap.to) log.gap = { from: value.savedAt, cause: "restart" };
    }
    tabs.set(Number(key.slice(PREFIX.length)), new Map(value.logs));
  }
  return tabs;
}

export function discard(tabIds: number[]): Promise<void> {
  return chrome.storage.session.remove(tabIds.map((tabId) => PREFIX + tabId));
}

export function redacted(log: Log, secrets: Secrets): Log {
  const text = <Text extends string | undefined>(value: Text) =>
    (value && secrets.redactText(value)) as Text;
  const url = <Url extends string | undefined>(value: Url) =>
    (value && secrets.redactUrl(value)) as Url;
  const struck = (value?: string) => value && secrets.strike(value);
  return {
    ...log,
    requests: log.requests.map((request) => ({
      ...request,
      url: url(request.url),
      redirectedTo: url(request.redirectedTo),
      sent: struck(request.sent),
      operation: text(request.operation),
      received: struck(request.received),
      snippet: text(request.snippet),
      requestId: struck(request.requestId),
    })),
    actions: log.actions.map((action) => ({
      ...action,
      target: /^https?:/.test(action.target ?? "") ? url(action.target) : action.target,
    })),
    console: log.console.map((each) => ({ ...each, text: text(each.text), file: url(each.file) })),
    toasts: log.toasts.map((toast) => ({ ...toast, text: text(toast.text) })),
    dialogs: log.dialogs.map((dialog) => ({ ...dialog, message: text(dialog.message) })),
    navigations: log.navigations.map((each) => ({ ...each, url: url(each.url) })),
  };
}
