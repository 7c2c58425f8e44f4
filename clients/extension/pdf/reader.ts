// `pdf/` extracts the text of a PDF in a thread of its own, so that a slow file blocks nothing.
// This file is that thread: it reads one PDF, and reports it page by page.

import { getDocumentProxy } from "unpdf";
import { PDF_CHANNEL, type PdfReport } from "../protocol/pdf.ts";
import { linesOf, type Piece } from "./lines.ts";

type Page = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>["getPage"]>>;

const channel = new BroadcastChannel(PDF_CHANNEL);
const tell = (report: PdfReport) => channel.postMessage(report);

channel.onmessage = async ({ data: file }: MessageEvent<Blob>) => {
  try {
    const pdf = await getDocumentProxy(new Uint8Array(await file.arrayBuffer()), { verbosity: 0 });
    for (let number = 1; number <= pdf.numPages; number++) {
      // A damaged file can make the parser throw anything. The other pages may still be readable.
      const lines = await pdf
        .getPage(number)
        .then(readPage)
        .catch(() => ["(This page is damaged.)"]);
      tell({ report: "page", lines, pageCount: pdf.numPages });
    }
    tell({ report: "done" });
  } catch (error) {
    // The worker is waiting, so every failure is reported.
    tell({ report: "failed", needsPassword: (error as Error).name === "PasswordException" });
  }
};
tell({ report: "ready" });

async function readPage(page: Page): Promise<string[]> {
  // As the page is shown, which may be turned.
  const view = page.getViewport({ scale: 1 });
  const pieces = (await page.getTextContent()).items.flatMap((item): Piece[] => {
    if (!("str" in item)) return [];
    const [x, y] = view.convertToViewportPoint(item.transform[4], item.transform[5]);
    return [{ text: item.str, x, y, width: item.width, height: item.height }];
  });
  const lines = [...linesOf(pieces), ...(await filledFields(page))];
  page.cleanup();
  return lines.length ? lines : ["(This page has no text. It may be a scan.)"];
}

/** What was typed into a form is not part of the page's text. */
async function filledFields(page: Page): Promise<string[]> {
  return (await page.getAnnotations())
    .filter(({ fieldValue, password, hidden }) => fieldValue?.length && !password && !hidden)
    .map((field) => `${field.alternativeText || field.fieldName}: ${field.fieldValue}`);
}
