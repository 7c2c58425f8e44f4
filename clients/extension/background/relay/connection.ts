// Keeps one link to the relay for as long as the person wants it.

import type { Status } from "../../protocol/commands.ts";
import type { PairingEnd, PairingRename } from "../../protocol/generated.ts";
import { allowsRelay } from "../../protocol/policy.ts";
import { answer, capabilities, prepare } from "../handlers/requests.ts";
import { releaseInTime } from "../handlers/stop.ts";
import { withdrawQuestions } from "../permissions/prompts.ts";
import { platform } from "../platform/index.ts";
import { enqueueCommand } from "../state/command-queue.ts";
import { instanceId } from "../state/identity.ts";
import { pairingInUse } from "../state/pairing/pairings.ts";
import { abandonAttempt, eraseTokenIfPaired, isSetUp } from "../state/pairing/setup.ts";
import { readPolicy } from "../state/policy.ts";
import { readSettings } from "../state/settings.ts";
import { readStatus, showStatus } from "../state/status.ts";
import { retryDelayMs } from "./backoff.ts";
import { Link } from "./link.ts";
import { Session } from "./session.ts";

// Timers die with the worker; an alarm starts a new one. Chromium honours this period for an
// unpacked extension, and stretches it to 30 s for a packed one.
const WAKE_ALARM = "connection";
const WAKE_SECONDS = 5;
// A link that ends sooner does not reset the backoff.
const STEADY_MS = 10_000;
const STRING_REFUSED =
  "The relay refused the pairing string. A string works once and for 10 minutes, unless it is revoked. Make a new one with “browserbridge pair”.";

let link: Link | undefined;
let session: Session | undefined;
let retry: ReturnType<typeof setTimeout> | undefined;

export function onAlarm({ name }: chrome.alarms.Alarm): void {
  if (name === WAKE_ALARM) link?.failIfSlept();
}

/** For a new worker: carries on where the last one ended. */
export async function resumeConnection(): Promise<void> {
  await eraseTokenIfPaired();
  const status = await readStatus();
  if (isFinal(status) && (await readSettings()).started) await showStatus(status);
  else await connectIfStarted();
}

export async function connectIfStarted(): Promise<void> {
  if ((await readSettings()).started && (await isSetUp())) await connect();
  else await disconnect({ state: "disconnected" });
}

/** Connects with what is stored, in place of any earlier link. Call it in turn. */
export async function connect(): Promise<void> {
  await Promise.all([
    showStatus({ state: "connecting" }),
    chrome.alarms.create(WAKE_ALARM, { periodInMinutes: WAKE_SECONDS / 60 }),
    attempt(0),
  ]);
}

export async function disconnect(status: Status): Promise<void> {
  dropLink();
  withdrawQuestions();
  const released = releaseInTime();
  await Promise.all([showStatus(status), chrome.alarms.clear(WAKE_ALARM), released]);
}

/** For a changed policy. */
export async function reviewRelay(): Promise<void> {
  const [status, policy] = await Promise.all([readStatus(), readPolicy()]);
  const { url } = (await pairingInUse()) ?? (await readSettings());
  const wasForbidden = status.state === "failed" && status.failure.cause === "forbidden";
  if (wasForbidden === allowsRelay(policy, url)) await connectIfStarted();
}

/** Throws an error that the person can read. */
export function pairedSession(): Session {
  if (session?.isConfirmed && link?.isConnected) return session;
  throw new Error("This browser is not connected to its bridge. The toolbar button says why.");
}

/** Lost if there is no link: the server's list of pairings then lags until `pair revoke`. */
export async function tellServer(notice: PairingEnd | PairingRename): Promise<void> {
  if (session?.isConfirmed && link?.isConnected) await session.tell(notice);
}

async function attempt(earlierFailures: number): Promise<void> {
  dropLink();
  const [settings, pairing] = await Promise.all([readSettings(), pairingInUse()]);
  const { url, token } = pairing ?? settings;
  if (!allowsRelay(await readPolicy(), url)) {
    return disconnect({ state: "failed", failure: { cause: "forbidden" } });
  }
  const label = settings.label || platform.name();
  const identity = {
    browserInstanceId: pairing?.id ?? (await instanceId()),
    label,
    browserName: platform.name(),
    capabilities: capabilities(),
  };
  const inTurnIfCurrent = (work: () => Promise<void>) =>
    enqueueCommand(async () => link === ownLink && work());
  const giveUpPairing = (problem: string) =>
    inTurnIfCurrent(async () => {
      dropLink();
      await abandonAttempt(problem);
      await connectIfStarted();
    });
  const ownSession: Session | undefined =
    pairing &&
    (await Session.of(pairing, {
      send: (notice) => ownLink.notify(notice),
      async onPaired() {
        await eraseTokenIfPaired();
        if (ownLink.isConnected) await showStatus({ state: "connected" });
      },
      onDeclined: giveUpPairing,
    }));
  let connectedAt = Number.POSITIVE_INFINITY;
  const ownLink: Link = new Link({
    url,
    token,
    ticket: pairing?.ticket,
    identity,
    sealed: ownSession,
    answer,
    onConnected() {
      connectedAt = Date.now();
      void showStatus({ state: pairing?.secret ? "pairing" : "connected" });
      ownSession?.begin(label);
      prepare();
    },
    onFailed(failure) {
      ownSession?.end();
      const isTurnedAway = failure.cause === "pairing_refused" || failure.cause === "revoked";
      if (isTurnedAway && !ownSession?.isConfirmed) return giveUpPairing(STRING_REFUSED);
      const status: Status = { state: "failed", failure };
      if (isFinal(status)) return void disconnect(status);
      // These API calls also keep the worker, and so the timer, alive through a long outage.
      void showStatus(status);
      const failures = Date.now() - connectedAt > STEADY_MS ? 0 : earlierFailures;
      const again = () => inTurnIfCurrent(() => attempt(failures + 1));
      retry = setTimeout(again, retryDelayMs(failure, failures));
    },
  });
  [link, session] = [ownLink, ownSession];
}

function dropLink(): void {
  clearTimeout(retry);
  link?.close();
  session?.end();
  link = session = undefined;
}

/** After `replaced`, coming back would evict the other browser, and they would take turns. */
function isFinal(status: Status): boolean {
  return status.state === "failed" && ["replaced", "revoked"].includes(status.failure.cause);
}
