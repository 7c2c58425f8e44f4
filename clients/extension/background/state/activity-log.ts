// Keeps the newest log entries in a ring of pages, so that a write never rewrites the whole log.

import type { LogEntry } from "../../protocol/receipt.ts";
import { serialQueue } from "../lib/serial-queue.ts";
import { Stored } from "../platform/stored.ts";

const PAGE_ENTRIES = 250;
const PAGES = 20;
// A worker that is killed loses the entries of this long at most.
const FLUSH_DELAY_MS = 500;

class ActivityLog {
  private readonly pages = Array.from(
    { length: PAGES },
    (_, n) => new Stored<LogEntry[]>(`log${n}`, []),
  );
  private readonly written = new Stored("logWritten", 0);
  private readonly buffer: LogEntry[] = [];
  private readonly enqueue = serialQueue();
  private flushTimer?: ReturnType<typeof setTimeout>;

  append(entry: LogEntry): void {
    if (this.buffer.push(entry) > PAGES * PAGE_ENTRIES) this.buffer.shift();
    this.flushTimer ??= setTimeout(() => {
      this.flushTimer = undefined;
      this.save().catch(console.error);
    }, FLUSH_DELAY_MS);
  }

  save(): Promise<void> {
    return this.enqueue(() => this.flush());
  }

  /** Newest first. */
  read(): Promise<LogEntry[]> {
    return this.enqueue(async () => {
      await this.flush();
      const oldest = Math.ceil((await this.written.read()) / PAGE_ENTRIES) % PAGES;
      const inOrder = [...this.pages.slice(oldest), ...this.pages.slice(0, oldest)];
      return (await Promise.all(inOrder.map((page) => page.read()))).flat().reverse();
    });
  }

  clear(): Promise<void> {
    this.buffer.length = 0;
    return this.enqueue(async () => {
      await Promise.all(this.pages.map((page) => page.update(() => [])));
      await this.written.update(() => 0);
    });
  }

  private async flush(): Promise<void> {
    const entries = this.buffer.splice(0);
    while (entries.length > 0) {
      const count = await this.written.read();
      const used = count % PAGE_ENTRIES;
      const added = entries.splice(0, PAGE_ENTRIES - used);
      const page = this.pages[Math.floor(count / PAGE_ENTRIES) % PAGES];
      await page?.update((old) => [...old.slice(0, used), ...added]);
      await this.written.update(() => count + added.length);
    }
  }
}

export const activityLog = new ActivityLog();
