// Parses a file in a thread of its own, which is ended at a deadline: a hostile file could
// otherwise freeze the service worker, and with it every agent and the person's Stop.

import { BridgeError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/generated.ts";
import {
  type Failure,
  READER_CHANNEL,
  type ReaderJob,
  type ReaderReport,
} from "../../protocol/reader.ts";
import { serialQueue } from "../lib/serial-queue.ts";
import { withTimeout } from "../lib/time.ts";
import { platform } from "../platform/index.ts";

// A PDF's pages count as they come. The other jobs give all or nothing, and so have longer.
const TIMEOUTS_MS = { pdf: 12_000, office: 30_000, charset: 30_000 };
const MAX_CHARACTERS = LIMITS.FILE_BYTES;
const MAX_QUEUED = 4;
const GET_BYTES = "Get its bytes with GET /files/{id}, or the resource browser://files/{id}.";

/** There are fewer parts than `partCount` if the time or the room ran out. */
interface Parsed {
  parts: string[];
  partCount: number;
}

// An extension has one offscreen page, so files are parsed one at a time.
const queue = { enqueue: serialQueue(), length: 0 };

export async function parseInThread(job: ReaderJob["job"], file: Blob): Promise<Parsed> {
  if (queue.length >= MAX_QUEUED)
    throw new BridgeError("browser_busy", "Other files are being read. Try again shortly.");
  queue.length++;
  return queue.enqueue(() => run({ job, file }).finally(() => queue.length--));
}

async function run(job: ReaderJob): Promise<Parsed> {
  // An earlier service worker may have left a thread running.
  await platform.endReaderThread();
  const channel = new BroadcastChannel(READER_CHANNEL);
  const { promise: ended, resolve, reject } = Promise.withResolvers<void>();
  const parsed: Parsed = { parts: [], partCount: 0 };
  let characters = 0;
  channel.onmessage = ({ data }: MessageEvent<ReaderReport>) => {
    if (data.report === "ready") return channel.postMessage(job);
    if (data.report === "failed") return reject(unreadableError(data.failure));
    characters += data.text.length;
    if (characters > MAX_CHARACTERS) return resolve();
    parsed.partCount = data.partCount;
    if (parsed.parts.push(data.text) === data.partCount) resolve();
  };
  try {
    platform.startReaderThread().catch(reject);
    await withTimeout(TIMEOUTS_MS[job.job], ended, () => {});
  } finally {
    channel.close();
    await platform.endReaderThread();
  }
  if (parsed.parts.length) return parsed;
  throw new BridgeError("unsupported_action", `This file is too heavy to read. ${GET_BYTES}`);
}

export function unreadableError(failure: Failure): BridgeError {
  const refusal = (message: string) => new BridgeError("unsupported_action", message);
  switch (failure.cause) {
    case "damaged":
      return refusal("This file is damaged. Ask the person to open it.");
    case "locked":
      return refusal("This file needs a password. Ask the person to open it.");
    case "other format":
      return refusal(`This file is not text, PDF, xlsx or docx. ${GET_BYTES}`);
    case "too many cells":
      return new BridgeError("too_large", `A sheet spans over 20 million cells. ${GET_BYTES}`);
    case "unpacks too far":
      return new BridgeError(
        "too_large",
        `This file unpacks to more than the limit of ${failure.limitMiB} MiB, so it is not read.`,
      );
  }
}
