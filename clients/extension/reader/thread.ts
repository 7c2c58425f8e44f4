// `reader/` turns PDF and Office files into text, and detects charsets. It runs in a thread of its
// own, so that a slow file blocks nothing and the service worker loads no parser. This file is that
// thread. It does one job, and is then ended.

import {
  type Failure,
  READER_CHANNEL,
  type ReaderJob,
  type ReaderReport,
} from "../protocol/reader.ts";
import { limitUnpacking } from "./pdf-limits.ts";
import { Unreadable } from "./unreadable.ts";

const channel = new BroadcastChannel(READER_CHANNEL);
const tell = (report: ReaderReport) => channel.postMessage(report);
const tellPart = (text: string, partCount = 1) => tell({ report: "part", text, partCount });
const fail = (failure: Failure) => tell({ report: "failed", failure });

channel.onmessage = ({ data }: MessageEvent<ReaderJob>) =>
  // A damaged file can make a parser throw anything, and the worker is waiting.
  run(data).catch((error) =>
    fail(error instanceof Unreadable ? error.failure : { cause: "damaged" }),
  );
tell({ report: "ready" });

async function run({ job, file }: ReaderJob): Promise<void> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (job === "charset") return tellPart((await import("./charset.ts")).detectCharset(bytes));
  if (job === "office") return tellPart(await (await import("./office.ts")).readOffice(bytes));
  limitUnpacking(fail);
  await (await import("./pdf.ts")).readPdf(bytes, tellPart);
}
