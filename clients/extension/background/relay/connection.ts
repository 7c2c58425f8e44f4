// relay/ talks to the relay over one WebSocket. It authenticates, decrypts a paired browser's
// requests, passes them to handlers/, and sends the answers back. This file keeps that connection up
// for as long as the person wants it.

import type { Failure, Status } from "../../protocol/commands.ts";
import type { PairingEnd, PairingRename } from "../../protocol/generated.ts";
import { allowsRelay } from "../../protocol/policy.ts";
import { answer, capabilities, prepare } from "../handlers/requests.ts";
import { releaseInTime } from "../handlers/stop.ts";
import { withdrawQuestions } from "../permissions/prompts.ts";
import { platform } from "../platform/index.ts";
import { Stored } from "../platform/stored.ts";
import { updateBadge } from "../state/badge.ts";
import { RUNNING_BUILD } from "../state/build.ts";
import { enqueueCommand } from "../state/command-queue.ts";
import { instanceId } from "../state/identity.ts";
import { type Pairing, pairingInUse } from "../state/pairing/pairings.ts";
import { abandonAttempt, eraseTokenIfPaired, isSetUp } from "../state/pairing/setup.ts";
import { readPolicy } from "../state/policy.ts";
import { readSettings, type Settings } from "../state/settings.ts";
import { retryDelayMs } from "./backoff.ts";
import { Link } from "./link.ts";
import { Session } from "./session.ts";

// Timers die with the worker; an alarm starts a new one. Chromium honours this period for an
// unpacked extension, and stretches it to 30 s for a packed one. See
// test_it_returns_under_the_same_id.
const WAKE_ALARM = "connection";
const WAKE_SECONDS = 5;
// A link that ends sooner does not reset the backoff.
const STABLE_AFTER_MS = 10_000;
const STRING_REFUSED =
  "The relay refused the pairing string. It has expired, or was used or revoked.";

// Session storage outlives the worker, and ends with the browser.
const lastStatus = new Stored<Status>("status", { state: "disconnected" }, chrome.storage.session);
let current: Connection | undefined;
let onAttempt = () => {};

/** The listener hears of each try at connecting, also of each retry. */
export function onEachAttempt(listener: () => void): void {
  onAttempt = listener;
}

export function onAlarm({ name }: chrome.alarms.Alarm): void {
  if (name === WAKE_ALARM) current?.link?.failIfSlept();
}

/** For a new worker: carries on where the last one ended. */
export async function resumeConnection(): Promise<void> {
  await eraseTokenIfPaired();
  const status = await lastStatus.read();
  if (isFinal(status) && (await readSettings()).started) await showStatus(status);
  else await connectIfStarted();
}

export async function connectIfStarted(): Promise<void> {
  if ((await readSettings()).started && (await isSetUp())) await connect();
  else await disconnect({ state: "disconnected" });
}

/** Connects with what is stored, in place of any earlier link. Call it from the command queue. */
export async function connect(): Promise<void> {
  await Promise.all([
    showStatus({ state: "connecting" }),
    chrome.alarms.create(WAKE_ALARM, { periodInMinutes: WAKE_SECONDS / 60 }),
    openConnection(0),
  ]);
}

export async function disconnect(status: Status): Promise<void> {
  closeCurrent();
  withdrawQuestions();
  const released = releaseInTime();
  await Promise.all([showStatus(status), chrome.alarms.clear(WAKE_ALARM), released]);
}

/** For a changed policy. */
export async function applyRelayPolicy(): Promise<void> {
  const [status, policy] = await Promise.all([lastStatus.read(), readPolicy()]);
  const { url } = (await pairingInUse()) ?? (await readSettings());
  const wasForbidden = status.state === "failed" && status.failure.cause === "forbidden";
  if (wasForbidden === allowsRelay(policy, url)) await connectIfStarted();
}

/** Throws an error that the person can read. */
export function pairedSession(): Session {
  const session = current?.pairedSession;
  if (session) return session;
  throw new Error("This browser is not connected to its bridge. The toolbar button says why.");
}

/** Without a link, the notice is lost, and the server's list lags until `pair revoke`. */
export async function notifyServer(notice: PairingEnd | PairingRename): Promise<void> {
  await current?.pairedSession?.notify(notice);
}

async function openConnection(earlierFailures: number): Promise<void> {
  closeCurrent();
  const [settings, pairing] = await Promise.all([readSettings(), pairingInUse()]);
  if (!allowsRelay(await readPolicy(), (pairing ?? settings).url)) {
    return disconnect({ state: "failed", failure: { cause: "forbidden" } });
  }
  const connection = new Connection(earlierFailures);
  await connection.open(settings, pairing);
  current = connection;
  onAttempt();
}

async function showStatus(status: Status): Promise<void> {
  await Promise.all([lastStatus.update(() => status), updateBadge({ status })]);
}

function closeCurrent(): void {
  current?.close();
  current = undefined;
}

/** One try at connecting: its link, its session if paired, and the timer for the next try. */
class Connection {
  link?: Link;
  private session?: Session;
  private retryTimer?: ReturnType<typeof setTimeout>;
  private connectedAt = Number.POSITIVE_INFINITY;

  constructor(private readonly earlierFailures: number) {}

  get pairedSession(): Session | undefined {
    return this.session?.isConfirmed && this.link?.isConnected ? this.session : undefined;
  }

  async open(settings: Settings, pairing: Pairing | undefined): Promise<void> {
    const { url, token } = pairing ?? settings;
    const browserInstanceId = pairing?.id ?? (await instanceId());
    const browserName = platform.name();
    const label = settings.label || browserName;
    this.session =
      pairing &&
      (await Session.of(pairing, {
        send: (notice) => this.link?.notify(notice),
        onPaired: async () => {
          await eraseTokenIfPaired();
          if (this.link?.isConnected) await showStatus({ state: "connected" });
        },
        onDeclined: (problem) => this.abandonPairing(problem),
      }));
    this.link = new Link({
      url,
      token,
      identity: {
        browserInstanceId,
        label,
        browserName,
        capabilities: capabilities(),
        build: RUNNING_BUILD,
      },
      ticket: pairing?.ticket,
      sealed: this.session,
      answer,
      onConnected: () => {
        this.connectedAt = Date.now();
        void showStatus({ state: pairing?.secret ? "pairing" : "connected" });
        this.session?.start(label);
        prepare();
      },
      onFailed: (failure) => this.onFailed(failure),
    });
  }

  close(): void {
    clearTimeout(this.retryTimer);
    this.link?.close();
    this.session?.close();
  }

  private onFailed(failure: Failure): void {
    this.session?.close();
    const status: Status = { state: "failed", failure };
    const isRefused = failure.cause === "pairing_refused" || failure.cause === "revoked";
    if (isRefused && !this.session?.isConfirmed) this.abandonPairing(STRING_REFUSED);
    else if (isFinal(status)) void disconnect(status);
    else {
      // These API calls also keep the worker, and so the timer, alive through a long outage.
      void showStatus(status);
      const failures = Date.now() - this.connectedAt > STABLE_AFTER_MS ? 0 : this.earlierFailures;
      const retry = () => this.enqueueIfCurrent(() => openConnection(failures + 1));
      this.retryTimer = setTimeout(retry, retryDelayMs(failure, failures));
    }
  }

  private abandonPairing(problem: string): void {
    this.enqueueIfCurrent(async () => {
      closeCurrent();
      await abandonAttempt(problem);
      await connectIfStarted();
    });
  }

  private enqueueIfCurrent(task: () => Promise<void>): void {
    enqueueCommand(async () => current === this && task());
  }
}

/** After `replaced`, coming back would evict the other browser, and they would take turns. */
function isFinal(status: Status): boolean {
  return status.state === "failed" && ["replaced", "revoked"].includes(status.failure.cause);
}
