// A Word document as Markdown. Mammoth parses it. Its own Markdown writer has no tables.

import mammoth from "mammoth";
import { tableLines } from "./table.ts";

/** The parts of Mammoth's document model that are used here. */
interface Part {
  type: string;
  children?: Part[];
  value?: string;
  styleName?: string | null;
  numbering?: { level: string; isOrdered: boolean } | null;
  isBold?: boolean;
  isItalic?: boolean;
  isStrikethrough?: boolean;
  verticalAlignment?: string;
  href?: string;
  altText?: string;
  checked?: boolean;
  colSpan?: number;
  rowSpan?: number;
}

interface WordDocument extends Part {
  notes: { resolve(reference: Part): { body: Part[] } | null };
}

const MAX_COLUMNS = 63;
const HIDDEN_RUN = /<w:vanish(?: w:val="(?:1|true|on)")? ?\/>.*?<\/w:(?:r|pPr)>/gs;

/** Mammoth does not know Word's "Hidden" font effect. */
export function withoutHiddenText(xml: Uint8Array): Uint8Array {
  const text = new TextDecoder().decode(xml);
  if (!text.includes("<w:vanish")) return xml;
  const blank = (run: string) => run.replace(/>[^<]*<\/w:t>/g, "></w:t>");
  return new TextEncoder().encode(text.replace(HIDDEN_RUN, blank));
}

export async function readDocument({ buffer }: Uint8Array<ArrayBuffer>): Promise<string> {
  let markdown = "";
  const transformDocument = (document: WordDocument) => {
    markdown = new Writer(document).write();
    return { ...document, children: [] };
  };
  await mammoth.convertToHtml({ arrayBuffer: buffer }, { transformDocument });
  return markdown;
}

class Writer {
  private readonly notes: Part[][] = [];

  constructor(private readonly document: WordDocument) {}

  write(): string {
    const body = this.blocks(this.document.children);
    const notes = this.notes.map((note, index) => `[^${index + 1}]: ${this.blocks(note)}`);
    return [body, ...notes].join("\n\n");
  }

  private blocks(parts: Part[] = [], gap = "\n\n"): string {
    let text = "";
    // How many numbered items each level of the current list has had.
    let counts: number[] = [];
    for (const part of parts) {
      const content = part.type === "table" ? this.table(part) : this.inline(part.children).trim();
      if (!content) continue;
      const heading = /^(?:heading ([1-9])|title)$/i.exec(part.styleName ?? "");
      if (heading || !part.numbering) {
        const marks = heading ? `${"#".repeat(Math.min(Number(heading[1] ?? 1), 6))} ` : "";
        text += gap + marks + content;
        counts = [];
        continue;
      }
      // Word's own list styles each have one level, and are indented by their number.
      const styleLevel = Number(/^list \w+ (\d)$/i.exec(part.styleName ?? "")?.[1] ?? 1) - 1;
      const level = Math.min(Math.max(Number(part.numbering.level) || 0, styleLevel), 8);
      const count = part.numbering.isOrdered ? (counts[level] ?? 0) + 1 : 0;
      text += `${counts.length ? "\n" : gap}${"   ".repeat(level)}${count ? `${count}.` : "-"} ${content}`;
      counts = counts.slice(0, level);
      counts[level] = count;
    }
    return text.trim();
  }

  /** A cell that spans rows is repeated in each, as in a page's table. */
  private table({ children = [] }: Part): string {
    const rows = children.filter(({ type }) => type === "tableRow");
    const grid = rows.map((): string[] => []);
    for (const [index, row] of rows.entries()) {
      let column = 0;
      for (const cell of row.children?.filter(({ type }) => type === "tableCell") ?? []) {
        while (grid[index]?.[column] !== undefined) column++;
        const text = this.blocks(cell.children, "\n");
        const width = Math.min(cell.colSpan ?? 1, MAX_COLUMNS);
        for (const cells of grid.slice(index, index + (cell.rowSpan ?? 1)))
          for (let offset = 0; offset < width; offset++)
            cells[column + offset] = offset ? "" : text;
      }
    }
    return tableLines(grid).join("\n");
  }

  /** Word cuts a passage into runs anywhere, so neighbours that look alike are joined. */
  private inline(parts: Part[] = []): string {
    const runs: { marks: string[]; text: string }[] = [];
    for (const part of parts) {
      const [marks, text, last] = [marksOf(part), this.piece(part), runs.at(-1)];
      if (last?.marks.join() === marks.join()) last.text += text;
      else if (text) runs.push({ marks, text });
    }
    const marked = runs.map(({ marks, text }) => {
      const words = text.trim();
      const wrap = () => marks.join("") + words + marks.toReversed().join("");
      return words ? text.replace(words, wrap) : text;
    });
    return marked.join("");
  }

  private piece(part: Part): string {
    switch (part.type) {
      case "text":
        return part.value ?? "";
      case "tab":
        return "\t";
      case "break":
        return "\n";
      case "checkbox":
        return part.checked ? "[x]" : "[ ]";
      case "image":
        return `![${part.altText ?? ""}]`;
      case "noteReference":
        return `[^${this.notes.push(this.document.notes.resolve(part)?.body ?? [])}]`;
    }
    const text = this.inline(part.children);
    if (/^(https?|mailto|tel):/.test(part.href ?? "")) return `[${text}](${part.href})`;
    return part.verticalAlignment === "superscript" && /^\w/.test(text) ? `^${text}` : text;
  }
}

function marksOf({ isStrikethrough, isBold, isItalic }: Part): string[] {
  return [isStrikethrough && "~~", isBold && "**", isItalic && "*"].flatMap((mark) => mark || []);
}
