// The kinds of request that the person always allows.

import type { Agent } from "../../../protocol/generated.ts";
import type { ShownWrite } from "../../../protocol/writes.ts";

/** `site` is the origin of the page that sends it. */
export async function isAlwaysAllowed(
  _agent: Agent,
  _site: string,
  _write: ShownWrite,
): Promise<boolean> {
  return false;
}
