// The state of the connection.

import type { Status } from "../../protocol/commands.ts";
import { Stored } from "../platform/stored.ts";
import { updateBadge } from "./badge.ts";

// Session storage outlives the worker, and ends with the browser.
const status = new Stored<Status>("status", { state: "disconnected" }, chrome.storage.session);

export function readStatus(): Promise<Status> {
  return status.read();
}

export async function showStatus(next: Status): Promise<void> {
  await Promise.all([status.update(() => next), updateBadge({ status: next })]);
}
