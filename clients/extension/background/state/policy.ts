// The enterprise policy, from managed storage.

import { type Policy, parsePolicy } from "../../protocol/policy.ts";

let cached: Promise<Policy> | undefined;

chrome.storage.onChanged.addListener((_changes, area) => {
  if (area === "managed") cached = undefined;
});

export function readPolicy(): Promise<Policy> {
  cached ??= readManaged().then(parsePolicy);
  return cached;
}

async function readManaged(): Promise<Record<string, unknown>> {
  try {
    // Safari has no managed storage.
    return (await chrome.storage.managed?.get()) ?? {};
  } catch (error) {
    // That is how Firefox says that there is no policy.
    if (/manifest not found/i.test(String(error))) return {};
    throw error;
  }
}
