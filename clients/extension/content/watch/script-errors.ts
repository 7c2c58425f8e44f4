// The page's uncaught errors, for browsers that show them to content scripts.

import { notify } from "../lib/connection.ts";

const MAX_TEXT_LENGTH = 1000;

export function watchScriptErrors(signal: AbortSignal): void {
  const report = (event: Event, error: unknown) => {
    if (event.isTrusted) notify({ notice: "error", text: String(error).slice(0, MAX_TEXT_LENGTH) });
  };
  addEventListener("error", (event) => report(event, event.message), { signal });
  addEventListener("unhandledrejection", (event) => report(event, event.reason), { signal });
}
