// The text of a PDF, page by page.

import { getDocumentProxy } from "unpdf";
import { type Piece, rowsOf } from "./pdf-rows.ts";
import { TableFinder } from "./pdf-tables.ts";
import { Unreadable } from "./unreadable.ts";

type Page = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>["getPage"]>>;

export async function readPdf(
  bytes: Uint8Array,
  onPage: (text: string, pageCount: number) => void,
): Promise<void> {
  const pdf = await getDocumentProxy(bytes, { verbosity: 0 }).catch((error) => {
    throw error.name === "PasswordException" ? new Unreadable({ cause: "locked" }) : error;
  });
  if (!pdf.numPages) throw new Unreadable({ cause: "damaged" });
  const tables = new TableFinder();
  for (let number = 1; number <= pdf.numPages; number++) {
    // A damaged file can make the parser throw anything. The other pages may still be readable.
    const text = await pdf
      .getPage(number)
      .then((page) => readPage(page, tables))
      .catch(() => "(This page is damaged.)");
    onPage(pdf.numPages > 1 ? `## Page ${number}\n${text}` : text, pdf.numPages);
  }
}

async function readPage(page: Page, tables: TableFinder): Promise<string> {
  // As the page is shown, which may be turned.
  const view = page.getViewport({ scale: 1 });
  const pieces = (await page.getTextContent()).items.flatMap((item): Piece[] => {
    if (!("str" in item)) return [];
    const [x, y] = view.convertToViewportPoint(item.transform[4], item.transform[5]);
    return [{ text: item.str, left: x, right: x + item.width, y, height: item.height }];
  });
  const lines = [...tables.linesOf(rowsOf(pieces)), ...(await filledFields(page))];
  page.cleanup();
  return lines.join("\n") || "(This page has no text. It may be a scan.)";
}

/** What was typed into a form is not part of the page's text. */
async function filledFields(page: Page): Promise<string[]> {
  return (await page.getAnnotations())
    .filter(({ fieldValue, password, hidden }) => fieldValue?.length && !password && !hidden)
    .map((field) => `${field.alternativeText || field.fieldName}: ${field.fieldValue}`);
}
