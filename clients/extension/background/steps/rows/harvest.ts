// The rows of all pages as CSV, and the line that says how far they can be trusted.

import { counted } from "../../privacy/clip.ts";
import type { Budget } from "./budget.ts";
import type { Collector } from "./collect.ts";

/** How a page's rows stand to those before it. */
export type Novelty = "new" | "unchanged" | "seen earlier";

export class Harvest {
  readonly lines: string[] = [];
  readonly origins = new Set<string>();
  pages = 0;
  /** Why the page on show is taken for the last. */
  ending: string | undefined;
  /** The page that the tab shows, counted from the first that was read. */
  pageOnShow = 1;
  private headers: string[] = [];
  private statedRows: number[] = [];
  private isRestored = true;
  private lastPage: string[] = [];
  private readonly seen = new Set<string>();

  constructor(private readonly budget: Budget) {}

  add(page: Collector): Novelty {
    const { doubts } = this.budget;
    const lines = page.rows.map((row) => csvLine(row, page.headers.length));
    // "Load more" keeps the rows that were there, though a clock in them may tick.
    const kept = this.lastPage.filter((line, at) => line === lines[at]).length;
    const continues = kept > this.lastPage.length * 0.8;
    if (continues && lines.length <= this.lastPage.length) return "unchanged";
    if (this.seen.has(lines.join("\n"))) return "seen earlier";
    if (continues && kept < this.lastPage.length) doubts.add("the data changed meanwhile");
    if (!this.pages) this.headers = page.headers;
    else if (this.headers.join() !== page.headers.join())
      doubts.add(`the columns change on page ${this.pages + 1}`);
    for (const line of lines.slice(continues ? this.lastPage.length : 0)) this.lines.push(line);
    this.seen.add(lines.join("\n"));
    this.lastPage = lines;
    this.pages++;
    this.origins.add(page.reader.frame.origin);
    this.isRestored = page.isRestored;
    // A page may count its own rows, or those of all pages.
    this.statedRows = page.statedRows.includes(lines.length) ? [] : page.statedRows;
    return "new";
  }

  /** None for a list, which has no header. */
  get headerLines(): string[] {
    return this.headers.length ? [csvLine(this.headers, 0)] : [];
  }

  file(): File {
    const text = [...this.headerLines, ...this.lines, ""].join("\r\n");
    return new File([text], "rows.csv", { type: "text/csv;charset=utf-8" });
  }

  summary(isPaged: boolean, fileId: string): string {
    const { lines, statedRows, ending, pageOnShow } = this;
    const doubts = [...this.budget.doubts];
    if (statedRows.length && !statedRows.includes(lines.length))
      doubts.push(`the page says that there are ${statedRows[0]}`);
    const rows = counted(lines.length, "row");
    const count = isPaged ? `${rows} from ${counted(this.pages, "page")}` : rows;
    const empty = lines.filter((line) => /^(,*|"")$/.test(line)).length;
    const sentences = [
      doubts.length
        ? `${count}, which may not be all: ${doubts.join("; ")}.`
        : `${count}, read to the end${isPaged ? "" : " on this page"}.`,
      empty > 0 && `Empty rows: ${empty}.`,
      ending && `${ending}.`,
      isPaged && `The tab is left on page ${pageOnShow} of them.`,
      !this.isRestored && "The scroll position could not be put back.",
      `CSV file: ${fileId}`,
    ];
    return sentences.filter(Boolean).join(" ");
  }
}

function csvLine(cells: string[], width: number): string {
  const fields = Array.from({ length: Math.max(width, cells.length) }, (_, at) => {
    const text = cells[at] ?? "";
    return /[",\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  });
  // A reader of CSV skips an empty line.
  return fields.join(",") || '""';
}
