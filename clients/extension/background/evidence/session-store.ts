// Session storage is memory that outlives the worker. It gets the evidence redacted.

import type { KnownSecrets } from "./known-secrets.ts";
import type { Log, LogsByAgent } from "./log.ts";

const PREFIX = "evidence:";

interface StoredLogs {
  logs: [agentId: string, log: Log][];
  savedAt: number;
}

export async function saveLogs(
  tabId: number,
  logs: LogsByAgent,
  secrets: KnownSecrets,
): Promise<void> {
  const stored: StoredLogs = {
    logs: [...logs].map(([agentId, log]) => [agentId, redactLog(log, secrets)]),
    savedAt: Date.now(),
  };
  await chrome.storage.session.set({ [PREFIX + tabId]: stored }).catch(console.error);
}

/** The logs that an earlier worker left, by tab. */
export async function loadLogs(): Promise<Map<number, LogsByAgent>> {
  const stored = await chrome.storage.session.get<Record<string, StoredLogs>>(null);
  const tabs = new Map<number, LogsByAgent>();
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

export function deleteLogs(tabIds: number[]): Promise<void> {
  return chrome.storage.session.remove(tabIds.map((tabId) => PREFIX + tabId));
}

export function redactLog(log: Log, secrets: KnownSecrets): Log {
  const text = <Text extends string | undefined>(value: Text) =>
    (value && secrets.redactText(value)) as Text;
  const url = <Url extends string | undefined>(value: Url) =>
    (value && secrets.redactUrl(value)) as Url;
  const masked = (value?: string) => value && secrets.mask(value);
  return {
    ...log,
    requests: log.requests.map((request) => ({
      ...request,
      url: url(request.url),
      redirectedTo: url(request.redirectedTo),
      sent: masked(request.sent),
      operation: text(request.operation),
      received: masked(request.received),
      snippet: text(request.snippet),
      requestId: masked(request.requestId),
      // Few agents ask for them, so they are redacted only then, and are never stored.
      details: undefined,
    })),
    actions: log.actions.map((action) => ({
      ...action,
      target: /^https?:/.test(action.target ?? "") ? url(action.target) : action.target,
    })),
    console: log.console.map((each) => ({ ...each, text: text(each.text), file: url(each.file) })),
    toasts: log.toasts.map((toast) => ({ ...toast, text: text(toast.text) })),
    messages: log.messages.map((each) => ({ ...each, text: text(each.text) })),
    dialogs: log.dialogs.map((dialog) => ({ ...dialog, message: text(dialog.message) })),
    navigations: log.navigations.map((each) => ({ ...each, url: url(each.url) })),
  };
}
