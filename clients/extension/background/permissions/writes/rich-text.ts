// Rich-text editors send their content as a tree, whose shape and keys change with each edit. All of
// it is typed text, and the person wants to read it as that.

import { isObject } from "../../../protocol/json.ts";
import { MAX_DEPTH } from "./parameter.ts";

/** The text of a document of Draft.js, ProseMirror, Lexical or Quill. It has no other keys. */
export function richTextOf(value: unknown): string | undefined {
  if (!isObject(value)) return;
  const keys = Object.keys(value).sort().join();
  const { blocks, content, root, ops } = value;
  if (keys === "blocks,entityMap") return linesOf(blocks);
  if (keys === "content,type" && value.type === "doc") return linesOf(content);
  if (keys === "root" && isObject(root) && root.type === "root") return linesOf(root.children);
  if (keys === "ops" && Array.isArray(ops) && ops.every(isQuillText)) return textIn(ops, 0);
}

function isQuillText(op: unknown): boolean {
  return isObject(op) && typeof op.insert === "string" && !Object.keys(op).some(isForeignKey);
}

function isForeignKey(key: string): boolean {
  return key !== "insert" && key !== "attributes";
}

function linesOf(blocks: unknown): string | undefined {
  return Array.isArray(blocks) ? blocks.map((block) => textIn(block, 0)).join("\n") : undefined;
}

function textIn(node: unknown, depth: number): string {
  if (depth > MAX_DEPTH) return "…";
  if (Array.isArray(node)) return node.map((child) => textIn(child, depth + 1)).join("");
  if (!isObject(node)) return "";
  const text = node.text ?? node.insert;
  if (typeof text === "string") return text;
  return textIn(node.content ?? node.children, depth + 1) + (depth > 0 ? " " : "");
}
