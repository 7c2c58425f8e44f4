import type { Failure } from "../protocol/commands.ts";

const FIRST_DELAY_MS = 250;
// After many failures Chromium itself holds a new WebSocket back for up to 5 s. With this cap on
// top, the link is still back within 10 s of the relay.
const LONGEST_DELAY_MS = 3000;
// Asking again soon would not change a refusal, and the relay counts failed authentications.
const REFUSED_DELAY_MS = 60_000;

/** The jitter keeps a fleet of browsers from returning in the same instant. */
export function retryDelayMs({ cause }: Failure, earlierFailures: number): number {
  const ceiling =
    cause === "token_refused" || cause === "refused"
      ? REFUSED_DELAY_MS
      : Math.min(FIRST_DELAY_MS * 2 ** earlierFailures, LONGEST_DELAY_MS);
  return (ceiling * (1 + Math.random())) / 2;
}
