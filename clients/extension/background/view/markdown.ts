// The tree as Markdown, in blocks that paging keeps whole where it can.

import { normalizeSpace, textOf } from "../../protocol/tree.ts";
import { codeText, fenced, isCode, isListing, listingLines } from "./code.ts";
import { describeRegion } from "./describe.ts";
import { groupRuns, hasState, isField, type TreeNode } from "./nodes.ts";
import {
  alignedTexts,
  describeRowCount,
  describeSize,
  isPartial,
  NOT_DRAWN,
  sortOf,
  tableOf,
  tickOf,
} from "./table.ts";

// Spaces that count are set aside while the rest are tidied. No text of a page has these characters.
const [KEPT_SPACE, KEPT_TAB] = ["\ue000", "\ue001"];

/** Joined by newlines, the blocks are the document. Paragraphs end in a newline of their own. */
export function markdownOf(root: TreeNode, pageUrl: string): string[] {
  const blocks = new MarkdownRenderer(new URL(pageUrl)).blocksOf([root]);
  return blocks
    .map((block) => block.replaceAll(KEPT_SPACE, " ").replaceAll(KEPT_TAB, "\t"))
    .map((block, index) => (index === blocks.length - 1 ? block.trimEnd() : block));
}

class MarkdownRenderer {
  constructor(private readonly page: URL) {}

  blocksOf(nodes: TreeNode[]): string[] {
    return groupRuns(nodes, isInline).flatMap((part, at, parts) => {
      if (Array.isArray(part)) return this.passage(part);
      // Code that has an element for each line is still one block.
      if (!isCodeLine(part)) return this.block(part);
      if (isCodeLine(parts[at - 1])) return [];
      const end = parts.findIndex((other, index) => index > at && !isCodeLine(other));
      return [fenced(codeText(parts.slice(at, end < 0 ? undefined : end).flat()))];
    });
  }

  private passage(nodes: TreeNode[]): string[] {
    const text = this.inline(nodes).split("\n").map(normalizeSpace).join("\n");
    return paragraph(text.replace(/\n{3,}/g, "\n\n").trim());
  }

  private block(node: TreeNode): string[] {
    const children = node.children ?? [];
    if (node.type === "code" && node.value) return [fenced(node.value), ...caveatOf(node)];
    switch (node.role) {
      case "heading": {
        const text = this.oneLine(children.map(withoutBold));
        return text ? [`${"#".repeat(Math.min(node.level ?? 2, 6))} ${text}\n`] : [];
      }
      case "table":
        return this.table(node);
      case "list":
        return this.list(node);
      case "pre":
        return [fenced(codeText([node]))];
      case "blockquote":
        return this.blocksOf(children).map((block) => block.replace(/^(?=.)/gm, "> "));
      case "frame":
        return node.children ? this.blocksOf(children) : [`(${describeRegion(node)})\n`];
      case "row": {
        const cells = children.map((cell) => this.oneLine([cell]));
        return paragraph(cells.filter(Boolean).join(" | "));
      }
    }
    if (node.role === "link" && containsHeading(node))
      return [...this.blocksOf(children), ...paragraph(this.link("link", node.href))];
    const isListbox = node.role === "listbox";
    const isLeaf = /^(img|link|button)$/.test(node.role) || (isField(node) && !isListbox);
    if ((isLeaf && node.type !== "editable") || (isListbox && !children.length))
      return paragraph(this.oneLine([node]));
    if (isCode(node) && textOf(children) && !node.totalRows) return [fenced(codeText(children))];
    if (isListing(children)) return this.listing(children);
    const blocks = this.blocksOf(children);
    const isShortLine = (block: string) => /^[^#|\n-][^\n]{0,80}\n$/.test(block);
    if (node.across && blocks.length > 1 && blocks.every(isShortLine))
      return paragraph(blocks.map((block) => block.trim()).join(" | "));
    return node.totalRows ? [...blocks, `(${describeRegion(node)})\n`] : blocks;
  }

  private oneLine(nodes: TreeNode[]): string {
    return normalizeSpace(this.inline(nodes));
  }

  private inline(nodes: TreeNode[]): string {
    return nodes.map((node) => (node.inline ? this.piece(node) : ` ${this.piece(node)} `)).join("");
  }

  private piece(node: TreeNode): string {
    const children = node.children ?? [];
    if (node.role === "text") return styled(node);
    if (node.role === "break") return "\n";
    // What text it has is marked as hidden already.
    if (node.unseen && (node.role === "button" || !textOf(children))) return "";
    if (node.role === "img" || node.role === "icon")
      return node.name ? `![${node.name}]` : this.inline(children);
    if (node.role === "code" || node.role === "pre") return codeSpan(codeText(children));
    if (node.role === "button") return ` [${this.oneLine(children) || node.name}] `;
    const tick = tickOf(node);
    if (tick) return ` ${tick} ${this.inline(children)}`;
    if (isField(node))
      return ` [${hasState(node, "secret") ? "secret" : node.value || node.placeholder || "…"}] `;
    if (node.role !== "link") return this.inline(children);
    const inner = this.inline(children);
    const [before, after] = [/^\s/.test(inner) ? " " : "", /\s$/.test(inner) ? " " : ""];
    return before + this.link(normalizeSpace(inner) || node.name || "", node.href) + after;
  }

  /** Addresses on the page's own site are relative, which halves their cost. */
  private link(text: string, href: string | undefined): string {
    if (!href || !/^(https?|mailto|tel):/.test(href)) return text;
    const [here] = this.page.href.split("#");
    if (href.startsWith(`${here}#`)) return text;
    const { origin } = this.page;
    const address = href.startsWith(`${origin}/`) ? href.slice(origin.length) : href;
    return `[${text}](${address.replaceAll("(", "%28").replaceAll(")", "%29")})`;
  }

  private list(node: TreeNode): string[] {
    const items = (node.children ?? [])
      .map((item) => this.blocksOf([item]).map((block) => block.trimEnd()))
      .map((lines) => lines.join("\n"))
      .filter(Boolean);
    const blocks = items.map((text, index) => {
      const marker = node.type === "ordered" ? `${index + (node.start ?? 1)}. ` : "- ";
      return marker + text.replaceAll("\n", `\n${" ".repeat(marker.length)}`);
    });
    if (node.totalRows) blocks.push(`(${describeRowCount(node, items.length)})`);
    return withBlankLineAfter(blocks);
  }

  private table(node: TreeNode): string[] {
    const table = tableOf(node);
    const { columns, rows, captions } = table;
    const rowNodes = rows.map((row) => row.node);
    if (isListing(rowNodes)) return [...this.passage(captions), ...this.listing(rowNodes)];
    const line = (texts: string[]) => `| ${texts.join(" | ")} |`;
    const blocks = rows.flatMap((row, at) => {
      const texts = alignedTexts(node, columns, row, (cell) => this.cell(cell));
      if (hasState(row.node, "selected")) texts[0] = `[selected] ${texts[0]}`.trim();
      if (!at) return `${line(texts)}\n|${"---|".repeat(texts.length)}`;
      const before = rows[at - 1]?.node.rowIndex;
      const followsGap = !!before && (row.node.rowIndex ?? 0) > before + 1;
      return followsGap ? [line([NOT_DRAWN]), line(texts)] : line(texts);
    });
    if (isPartial(node, table))
      blocks.push(`\n(${describeSize(node, table)}. Read it with all:true.)`);
    return [...paragraph(this.oneLine(captions)), ...withBlankLineAfter(blocks)];
  }

  private cell(cell: TreeNode): string {
    const text = this.oneLine([cell.role === "columnheader" ? withoutBold(cell) : cell]);
    return `${text.replaceAll("|", "\\|")}${sortOf(cell)}`;
  }

  /** A diff or a numbered file. What stands between its lines, such as a comment, is prose. */
  private listing(rows: TreeNode[]): string[] {
    return listingLines(rows).flatMap((part) =>
      typeof part === "string" ? [fenced(part)] : this.blocksOf(part.children ?? []),
    );
  }
}

function isCodeLine(part: TreeNode | TreeNode[] | undefined): boolean {
  if (!part || Array.isArray(part)) return false;
  return !!part.item && /^(block|pre)$/.test(part.role) && isCode(part);
}

function styled({ name = "", spacing, emphasis }: TreeNode): string {
  const text = emphasis ? name.replace(/\S(.*\S)?/s, (words) => emphasis + words + emphasis) : name;
  return spacing ? withSpacesKept(text) : text;
}

function withSpacesKept(text: string): string {
  return text.replaceAll(" ", KEPT_SPACE).replaceAll("\t", KEPT_TAB);
}

function codeSpan(code: string): string {
  const lines = code.trimEnd().split("\n");
  return lines.map((line) => line.trim() && `\`${withSpacesKept(line)}\``).join("<br>");
}

/** A heading is bold by itself. */
function withoutBold(node: TreeNode): TreeNode {
  if (node.children) return { ...node, children: node.children.map(withoutBold) };
  return { ...node, emphasis: node.emphasis === "*" || node.emphasis === "***" ? "*" : undefined };
}

/** Says so if a field's value is not all of its text. */
export function caveatOf({ caveat }: TreeNode): string[] {
  return caveat ? [`(${caveat})`] : [];
}

function isInline(node: TreeNode): boolean {
  const isBlock = node.role === "table" || node.role === "list" || node.type === "editable";
  return !!node.inline && !isBlock && !containsHeading(node) && !node.children?.some(containsTable);
}

function paragraph(text: string): string[] {
  return text ? [`${text}\n`] : [];
}

function withBlankLineAfter(blocks: string[]): string[] {
  return blocks.map((block, index) => (index === blocks.length - 1 ? `${block}\n` : block));
}

function containsHeading(node: TreeNode): boolean {
  return node.role === "heading" || !!node.children?.some(containsHeading);
}

function containsTable(node: TreeNode): boolean {
  return node.role === "table" || !!node.children?.some(containsTable);
}
