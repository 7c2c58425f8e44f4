// Between the service worker and the thread that reads PDFs. Unlike the extension's own
// messages, a broadcast channel carries a file without copying it into JSON.

export const PDF_CHANNEL = "pdf";

export type PdfReport =
  | { report: "ready" }
  | { report: "page"; lines: string[]; pageCount: number }
  | { report: "done" }
  | { report: "failed"; needsPassword: boolean };
