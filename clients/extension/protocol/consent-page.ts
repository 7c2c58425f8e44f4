// The bridge's OAuth consent page shows a code that gives access, so no agent may see or drive it.

import { BridgeError } from "./errors.ts";
import { CONSENT_PATH } from "./generated.ts";

/** On any host, and under any spelling that a server or a proxy might take for the same path. */
export function isConsentPage(url: string | undefined): boolean {
  if (!url || !/^https?:/i.test(url) || !URL.canParse(url)) return false;
  const decoded = new URL(url).pathname
    .replace(/%([0-7][0-9a-f])/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    .toLowerCase();
  const segments = decoded.split(/[/\\]+/).filter((segment) => segment && segment !== ".");
  const resolved: string[] = [];
  for (const segment of segments) {
    if (segment === "..") resolved.pop();
    else resolved.push(segment);
  }
  return [segments, resolved].some(([first]) => `/${first}`.startsWith(CONSENT_PATH));
}

export function assertNotConsentPage(url: string | undefined): void {
  if (!isConsentPage(url)) return;
  throw new BridgeError(
    "permission_denied",
    "That is BrowserBridge's consent page, which is for the person alone. Work in another tab.",
  );
}
