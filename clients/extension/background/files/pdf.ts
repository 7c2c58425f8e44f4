// Reads a PDF in a thread of its own, which is ended at a deadline: a hostile file could
// otherwise freeze the service worker, and with it every agent and the person's Stop.

import { BridgeError } from "../../protocol/errors.ts";
import { PDF_CHANNEL, type PdfReport } from "../../protocol/pdf.ts";
import { serialQueue } from "../lib/serial-queue.ts";
import { withTimeout } from "../lib/time.ts";
import { platform } from "../platform/index.ts";

const READ_TIMEOUT_MS = 12_000;
const MAX_CHARACTERS = 5_000_000;
const MAX_QUEUED = 2;

// An extension has one offscreen page, so PDFs are read one at a time.
const queue = { enqueue: serialQueue(), length: 0 };

export async function readPdfBlocks(file: Blob): Promise<string[]> {
  if (queue.length >= MAX_QUEUED)
    throw new BridgeError("browser_busy", "Other PDFs are being read. Try again shortly.");
  queue.length++;
  return queue.enqueue(() => readInThread(file).finally(() => queue.length--));
}

async function readInThread(file: Blob): Promise<string[]> {
  // An earlier service worker may have left a thread running.
  await platform.endPdfThread();
  const channel = new BroadcastChannel(PDF_CHANNEL);
  const { promise: ended, resolve, reject } = Promise.withResolvers<void>();
  const blocks: string[] = [];
  let [pagesRead, pageCount, characters] = [0, 0, 0];
  channel.onmessage = ({ data }: MessageEvent<PdfReport>) => {
    if (data.report === "ready") return channel.postMessage(file);
    if (data.report === "failed")
      return reject(unreadableError(data.needsPassword ? "needs a password" : "is damaged"));
    if (data.report === "done") return resolve();
    characters += data.lines.join().length;
    if (characters > MAX_CHARACTERS) return resolve();
    pageCount = data.pageCount;
    pagesRead++;
    if (pageCount > 1) blocks.push(`## Page ${pagesRead}`);
    for (const line of data.lines) blocks.push(line);
  };
  try {
    platform.startPdfThread().catch(reject);
    await withTimeout(READ_TIMEOUT_MS, ended, () => {});
  } finally {
    channel.close();
    await platform.endPdfThread();
  }
  if (!pagesRead) throw unreadableError("is too heavy to read");
  if (pagesRead === pageCount) return blocks;
  return [`(Only pages 1 to ${pagesRead} of ${pageCount} could be read.)`, ...blocks];
}

function unreadableError(cause: string): BridgeError {
  return new BridgeError("unsupported_action", `This PDF ${cause}. Ask the person to open it.`);
}
