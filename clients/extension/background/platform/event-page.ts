// In Firefox and Safari the background is a page, which can start a thread by itself.

import type { Platform } from "./platform.ts";

let thread: Worker | undefined;

export const pdfThread: Pick<Platform, "startPdfThread" | "endPdfThread"> = {
  async startPdfThread() {
    thread = new Worker("/pdf/reader.js", { type: "module" });
  },
  async endPdfThread() {
    thread?.terminate();
  },
};
