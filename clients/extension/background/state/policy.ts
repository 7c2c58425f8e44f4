// The enterprise policy, from managed storage.

import { type Policy, parsePolicy } from "../../protocol/policy.ts";
import { Cached } from "../lib/cached.ts";

const policy = new Cached(() => readManaged().then(parsePolicy));

chrome.storage.onChanged.addListener((_changes, area) => {
  if (area === "managed") policy.clear();
});

export function readPolicy(): Promise<Policy> {
  return policy.get();
}

async function readManaged(): Promise<Record<string, unknown>> {
  try {
    // Safari has no managed storage.
    return (await chrome.storage.managed?.get()) ?? {};
  } catch (error) {
    // Firefox throws when there is no policy: https://bugzil.la/1868153
    if (/manifest not found/i.test(String(error))) return {};
    throw error;
  }
}
