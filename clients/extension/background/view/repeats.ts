// Finds what a line would only repeat of the control around it or in it.

import { withoutMarks } from "../../protocol/hidden-text.ts";
import { maskFlowSecrets } from "../privacy/flow-secret-mask.ts";
import { findAll, type TreeNode } from "./nodes.ts";

const SPACING = /[\s|]/g;

/** For comparing a name with the text that it was made of. */
export function squeezed(text: string): string {
  return withoutMarks(text).replace(SPACING, "");
}

/** What is left of a printed name, as the passages that it was made of go by. */
export class PrintedName {
  private left: string;

  constructor(name: string) {
    this.left = squeezed(name);
  }

  /** Whether the name has all of this passage next. */
  takes(passage: string): boolean {
    const words = squeezed(passage);
    // A mark of hidden text may be in the passage alone.
    if (!this.left.startsWith(words) || withoutMarks(passage) !== passage) return false;
    this.left = this.left.slice(words.length);
    return true;
  }

  /** The passage in which the name is cut goes on from there. */
  restOf(passage: string): string {
    const start = this.left.endsWith("…") ? this.left.slice(0, -1) : "";
    const text = maskFlowSecrets(passage);
    if (!start || withoutMarks(text) !== text || !squeezed(text).startsWith(start)) return passage;
    this.left = "";
    return `…${after(text, start.length)}`;
  }
}

/** The text from the word in which its first `count` letters end, so that no word is split. */
function after(text: string, count: number): string {
  let [at, left] = [0, count];
  while (left > 0 && at < text.length) if (text[at++]?.replace(SPACING, "")) left--;
  const partOfWord = /[^\s|]{1,20}$/u.exec(text.slice(0, at))?.[0] ?? "";
  const isInWord = /[^\s|]/.test(text[at] ?? "");
  return text.slice(isInWord ? at - partOfWord.length : at).trimStart();
}

/** A box that takes clicks too, but is nothing more than the buttons in it. A card is more. */
export function onlyHoldsControls(box: TreeNode): boolean {
  if (box.role !== "clickable" || box.states || hasOwnText(box.children ?? [])) return false;
  const inner = findAll(box, (at) => at !== box && at.control && !at.unseen);
  const names = inner.map(({ name }) => name).join("");
  return (
    !!names && (inner.length === 1 || !box.item) && squeezed(names) === squeezed(box.name ?? "")
  );
}

/** A tab or a menu item around a link or a button of the same name is one control. */
export function onlyWrapsItself({ role, name, children = [] }: TreeNode): boolean {
  const [only, other] = children.filter((child) => child.role !== "text" || child.name?.trim());
  if (!only || other || only.name !== name || !/^(tab|menuitem)$/.test(role)) return false;
  return only.role === "link" || (only.role === "button" && !only.states);
}

/** Whether there is text that no control's line shows already. */
export function hasOwnText(nodes: TreeNode[]): boolean {
  return nodes.some((node) =>
    node.role === "text"
      ? !node.labels && /[^\s|·•,.:;/()[\]›»>–—*-]/.test(node.name ?? "")
      : !node.control && hasOwnText(node.children ?? []),
  );
}
