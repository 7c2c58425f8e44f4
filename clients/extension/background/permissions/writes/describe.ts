// Puts a write into the form that the person sees.

import type { RawWrite, ShownWrite } from "../../../protocol/writes.ts";

/** What the page tells about the values in its requests. */
export interface WriteContext {
  /** Texts that were entered in the page. They are data, and name no operation. */
  entered: string[];
  /** Values of the page's secret fields. */
  secrets: string[];
}

/** Whether its protocol says that it only reads, as a GraphQL query does. */
export function isRead(_write: RawWrite): boolean {
  return false;
}

export async function describeWrite(write: RawWrite, _context: WriteContext): Promise<ShownWrite> {
  const { origin, pathname } = new URL(write.url);
  return { method: write.method, origin, path: pathname, fields: [], isCut: true };
}
