// The tree as Markdown, in blocks that paging keeps whole where it can.

import { normalizeSpace, textOf } from "../../protocol/tree.ts";
import { describeRegion, describeRowCount, isHeaderRow } from "./describe.ts";
import { groupRuns, hasState, isField, type TreeNode } from "./nodes.ts";

/** Joined by newlines, the blocks are the document. Paragraphs end in a newline of their own. */
export function markdownOf(root: TreeNode, pageUrl: string): string[] {
  const blocks = new MarkdownRenderer(new URL(pageUrl)).blocksOf([root]);
  return blocks.map((block, index) => (index === blocks.length - 1 ? block.trimEnd() : block));
}

class MarkdownRenderer {
  constructor(private readonly page: URL) {}

  blocksOf(nodes: TreeNode[]): string[] {
    return groupRuns(nodes, isInline).flatMap((part) => {
      if (!Array.isArray(part)) return this.block(part);
      const text = this.inline(part).split("\n").map(normalizeSpace).join("\n");
      return paragraph(text.replace(/\n{3,}/g, "\n\n").trim());
    });
  }

  private block(node: TreeNode): string[] {
    const children = node.children ?? [];
    switch (node.role) {
      case "heading": {
        const text = this.oneLine(children);
        return text ? [`${"#".repeat(Math.min(node.level ?? 2, 6))} ${text}\n`] : [];
      }
      case "table":
        return this.table(node);
      case "list":
        return this.list(node);
      case "pre":
        return [fenced(rawText(node))];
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
    if (node.role === "text") return node.name ?? "";
    if (node.role === "break") return "\n";
    // What text it has is marked as hidden already.
    if (node.unseen && (node.role === "button" || !textOf(children))) return "";
    if (node.role === "img") return node.name ? `![${node.name}]` : this.inline(children);
    if (node.role === "code") return `\`${rawText(node).trim()}\``;
    if (node.role === "button") return ` [${this.oneLine(children) || node.name}] `;
    if (/^(checkbox|radio|switch)$/.test(node.role))
      return ` [${hasState(node, "checked") ? "x" : " "}] ${this.inline(children)}`;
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
    const rows: TreeNode[] = [];
    const captions: TreeNode[] = [];
    const collect = (at: TreeNode): void => {
      if (at.role === "row") rows.push(at);
      else if (at.inline || at.control) captions.push(at);
      else at.children?.forEach(collect);
    };
    node.children?.forEach(collect);
    const cells = rows.map((row) =>
      (row.children ?? [])
        .filter((cell) => cell.role !== "text" || cell.name?.trim())
        .flatMap((cell) => [
          this.oneLine([cell]).replaceAll("|", "\\|"),
          ...Array<string>(Math.min(cell.columnSpan ?? 1, 20) - 1).fill(""),
        ]),
    );
    const width = cells.reduce((most, row) => Math.max(most, row.length), 0);
    const blocks = cells.map((row) => `| ${row.join(" | ")} |`);
    if (blocks.length)
      blocks[0] += `${" |".repeat(width - (cells[0]?.length ?? 0))}\n|${"---|".repeat(width)}`;
    if (node.totalRows)
      blocks.push(`\n(${describeRowCount(node, rows.filter((row) => !isHeaderRow(row)).length)})`);
    return [...paragraph(this.oneLine(captions)), ...withBlankLineAfter(blocks)];
  }
}

function isInline(node: TreeNode): boolean {
  const isBlock = node.role === "table" || node.role === "list" || node.type === "editable";
  return !!node.inline && !isBlock && !containsHeading(node);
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

function rawText(node: TreeNode): string {
  if (node.role === "text") return node.name ?? "";
  const text = (node.children ?? []).map(rawText).join("");
  return node.role === "break" || (!node.inline && !text.endsWith("\n")) ? `${text}\n` : text;
}

function fenced(code: string): string {
  const longestRun = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}\n${code.trimEnd()}\n${fence}\n`;
}
