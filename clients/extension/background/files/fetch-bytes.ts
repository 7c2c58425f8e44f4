import { BridgeError } from "../../protocol/errors.ts";
import { type Agent, LIMITS } from "../../protocol/generated.ts";
import { demand, originOf } from "../page/access.ts";

const SLOWEST_FETCH_MS = 25_000;

/** Gets a file with the person's session. Undefined if the site does not give it. */
export async function fetchBytes(agent: Agent, url: string): Promise<Blob | undefined> {
  const origin = originOf(url);
  if (origin) await demand(agent, "read", origin);
  else if (!url.startsWith("data:")) return undefined;
  const parts: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  try {
    // A redirect could lead to an origin that nobody granted.
    const response = await fetch(url, {
      credentials: "include",
      redirect: "error",
      cache: "force-cache",
      signal: AbortSignal.timeout(SLOWEST_FETCH_MS),
    });
    if (!response.ok || !response.body) return undefined;
    for await (const part of response.body) {
      size += part.length;
      if (size > LIMITS.FILE_BYTES) break;
      parts.push(part);
    }
  } catch {
    return undefined;
  }
  if (size > LIMITS.FILE_BYTES)
    throw new BridgeError("too_large", "The file is over the limit of 50 MiB.");
  return new Blob(parts);
}
