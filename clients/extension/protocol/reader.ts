// Between the service worker and the thread that reads documents. Unlike the extension's own
// messages, a broadcast channel carries a file without copying it into JSON.

export const READER_CHANNEL = "reader";

export interface ReaderJob {
  job: "pdf" | "office" | "charset";
  file: Blob;
}

export type Failure =
  | { cause: "damaged" | "locked" | "other format" | "too many cells" }
  | { cause: "unpacks too far"; limitMiB: number };

export type ReaderReport =
  | { report: "ready" }
  /** A page of a PDF, or all of any other result. */
  | { report: "part"; text: string; partCount: number }
  | { report: "failed"; failure: Failure };
