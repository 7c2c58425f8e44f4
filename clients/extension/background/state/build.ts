// Which build this worker runs, and which one its folder holds. They differ after an upgrade.

import { readOwnFile } from "../platform/own-files.ts";

/** scripts/build-id.js fills this in. */
export const RUNNING_BUILD: string = "BUILD_ID_PLACEHOLDER";

/** Undefined while the folder is being written: the writer removes this file first, and adds it last. */
export async function buildInFolder(): Promise<string | undefined> {
  return (await readOwnFile("build-id.txt"))?.match(/^[0-9a-f]{12}$/)?.[0];
}
