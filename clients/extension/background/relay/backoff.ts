import type { Failure } from "../../protocol/commands.ts";

const FIRST_DELAY_MS = 250;
// After many failures Chromium itself holds a new WebSocket back for up to 5 s. With this cap on
// top, the link is still back within 10 s of the relay.
const MAX_DELAY_MS = 3000;
// A relay that restarts lets go of all its browsers in the same instant.
const RESTART_SPREAD_MS = 5000;
// A relay that answers, and cannot take us now, is not helped by being asked often.
const MAX_BUSY_DELAY_MS = 10_000;
// Asking again soon would not change a refusal, and the relay counts failed authentications.
const REFUSED_DELAY_MS = 60_000;

/** The jitter keeps a fleet of browsers from returning in the same instant. */
export function retryDelayMs({ cause }: Failure, earlierFailures: number): number {
  if (cause === "restarting") return FIRST_DELAY_MS + Math.random() * RESTART_SPREAD_MS;
  const maxDelay = cause === "busy" ? MAX_BUSY_DELAY_MS : MAX_DELAY_MS;
  const ceiling = ["token_refused", "pairing_refused", "refused"].includes(cause)
    ? REFUSED_DELAY_MS
    : Math.min(FIRST_DELAY_MS * 2 ** earlierFailures, maxDelay);
  return (ceiling * (1 + Math.random())) / 2;
}
