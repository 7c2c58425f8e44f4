// In Firefox and Safari the background is a page, which can start a thread by itself.

import type { Platform } from "./platform.ts";

let thread: Worker | undefined;

export const readerThread: Pick<Platform, "startReaderThread" | "endReaderThread"> = {
  async startReaderThread() {
    thread = new Worker("/reader/thread.js", { type: "module" });
  },
  async endReaderThread() {
    thread?.terminate();
  },
};
