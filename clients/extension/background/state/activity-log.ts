// Keeps the newest log entries in a ring of pages, so that a write never rewrites the whole log.

import type { LogEntry } from "../../protocol/commands.ts";
import { serialQueue } from "../lib/serial-queue.ts";
import { Stored } from "../platform/stored.ts";

const PAGE_ENTRIES = 250;
const PAGES = 20;
// The most that a dying worker loses.
const WRITE_DELAY_MS = 500;

const pages = Array.from({ length: PAGES }, (_, n) => new Stored<LogEntry[]>(`log${n}`, []));
const written = new Stored("logWritten", 0);

const unwritten: LogEntry[] = [];
let isWriteDue = false;
const inTurn = serialQueue();

export function appendToLog(entry: LogEntry): void {
  if (unwritten.push(entry) > PAGES * PAGE_ENTRIES) unwritten.shift();
  if (isWriteDue) return;
  isWriteDue = true;
  setTimeout(async () => {
    isWriteDue = false;
    await inTurn(write).catch(console.error);
  }, WRITE_DELAY_MS);
}

/** Newest first. */
export function readLog(): Promise<LogEntry[]> {
  return inTurn(async () => {
    await write();
    const oldest = Math.ceil((await written.read()) / PAGE_ENTRIES) % PAGES;
    const inOrder = [...pages.slice(oldest), ...pages.slice(0, oldest)];
    return (await Promise.all(inOrder.map((page) => page.read()))).flat().reverse();
  });
}

export async function clearLog(): Promise<void> {
  unwritten.length = 0;
  await inTurn(async () => {
    await Promise.all(pages.map((page) => page.update(() => [])));
    await written.update(() => 0);
  });
}

async function write(): Promise<void> {
  const entries = unwritten.splice(0);
  while (entries.length > 0) {
    const count = await written.read();
    const used = count % PAGE_ENTRIES;
    const added = entries.splice(0, PAGE_ENTRIES - used);
    const page = pages[Math.floor(count / PAGE_ENTRIES) % PAGES];
    await page?.update((old) => [...old.slice(0, used), ...added]);
    await written.update(() => count + added.length);
  }
}
