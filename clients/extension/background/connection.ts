// Keeps one link to the relay for as long as the person wants it.

import type { Failure, Status } from "../protocol/commands.ts";
import { retryDelayMs } from "./backoff.ts";
import { instanceId } from "./identity.ts";
import { Link, type LinkOptions } from "./link.ts";
import { platform } from "./platform/index.ts";
import { withdrawQuestions } from "./prompts.ts";
import { answer, capabilities, prepare, releaseEverything } from "./requests.ts";
import { readSettings } from "./settings.ts";
import { readStatus, showStatus } from "./status.ts";

// Timers die with the worker; an alarm starts a new one. Chromium honours this period for an
// unpacked extension, and stretches it to 30 s for a packed one.
const WAKE_ALARM = "connection";
const WAKE_SECONDS = 5;
// A link that ends sooner does not reset the backoff.
const STEADY_MS = 10_000;
// A hung tab must not hold up the person's next command.
const RELEASE_MS = 3000;

type Destination = Pick<LinkOptions, "url" | "token" | "identity">;

let link: Link | undefined;
let retry: ReturnType<typeof setTimeout> | undefined;

export function onAlarm({ name }: chrome.alarms.Alarm): void {
  if (name === WAKE_ALARM) link?.failIfSlept();
}

/** For a new worker: carries on where the last one ended. */
export async function resumeConnection(): Promise<void> {
  const status = await readStatus();
  if (!(await readSettings()).started) await disconnect({ state: "disconnected" });
  else if (wasReplaced(status)) await showStatus(status);
  else await connect();
}

/** Connects with the stored settings, in place of any earlier link. */
export async function connect(): Promise<void> {
  const { url, token, label } = await readSettings();
  const identity = {
    browserInstanceId: await instanceId(),
    label: label || platform.name(),
    browserName: platform.name(),
    capabilities: capabilities(),
  };
  attempt({ url, token, identity }, 0);
  await Promise.all([
    showStatus({ state: "connecting" }),
    chrome.alarms.create(WAKE_ALARM, { periodInMinutes: WAKE_SECONDS / 60 }),
  ]);
}

export async function disconnect(status: Status): Promise<void> {
  dropLink();
  withdrawQuestions();
  const released = Promise.race([
    releaseEverything(),
    new Promise((resolve) => setTimeout(resolve, RELEASE_MS)),
  ]);
  await Promise.all([showStatus(status), chrome.alarms.clear(WAKE_ALARM), released]);
}

function attempt(destination: Destination, earlierFailures: number): void {
  dropLink();
  let connectedAt = Number.POSITIVE_INFINITY;
  link = new Link({
    ...destination,
    answer,
    onConnected() {
      connectedAt = Date.now();
      void showStatus({ state: "connected" });
      prepare();
    },
    onFailed(failure) {
      const wasSteady = Date.now() - connectedAt > STEADY_MS;
      recover(destination, failure, wasSteady ? 0 : earlierFailures);
    },
  });
}

function recover(destination: Destination, failure: Failure, earlierFailures: number): void {
  const status: Status = { state: "failed", failure };
  if (wasReplaced(status)) {
    // Coming back would evict the other browser, and the two would take turns for ever.
    void disconnect(status);
    return;
  }
  // These API calls also keep the worker, and so the timer, alive through a long outage.
  void showStatus(status);
  const delayMs = retryDelayMs(failure, earlierFailures);
  retry = setTimeout(() => attempt(destination, earlierFailures + 1), delayMs);
}

function dropLink(): void {
  clearTimeout(retry);
  link?.close();
  link = undefined;
}

function wasReplaced(status: Status): boolean {
  return status.state === "failed" && status.failure.cause === "replaced";
}
