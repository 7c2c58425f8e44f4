// What an agent learns of a text that the page copied. A Copy button often stands beside a secret
// that the page hides, so only what the agent could read anyway is given in full.

import { HIDDEN, withoutInvisible } from "../../protocol/hidden-text.ts";
import { originOf } from "../permissions/access.ts";
import { clip } from "../privacy/clip.ts";
import { redactUrl } from "../privacy/redact.ts";
import type { MaskedSecret } from "../view/mask-tree.ts";
import type { TreeNode } from "../view/nodes.ts";

/** `length` is there if the text is withheld or cut. */
export interface Copied {
  text?: string;
  length?: number;
}

interface ReadDocument {
  tree: { root: TreeNode } | undefined;
  masked: MaskedSecret[];
}

const MAX_LENGTH = 500;

/**
 * Call as the page copies, and call the result once the page has been read again. The page may
 * show the text only before the click, or only after it.
 */
export function describeCopy(source: ReadDocument, copied: string, length: number): () => Copied {
  const before = { tree: source.tree, masked: source.masked };
  const text = withoutInvisible(copied).trim();
  return () => {
    const readings = [before, source];
    const secrets = readings.flatMap(({ masked }) => masked).filter(({ places }) => places.length);
    if (!text || secrets.some(({ value }) => text.includes(value))) return { length };
    const isShown = readings.some(({ tree }) => tree && shows(tree.root, text));
    const isAddress = !/\s/.test(text) && originOf(text);
    if (!isShown && !isAddress) return { length };
    const whole = isShown ? text : redactUrl(text);
    return { text: clip(whole, MAX_LENGTH), ...(whole.length > MAX_LENGTH && { length }) };
  };
}

/** Spacing is left out, since a copy has the line breaks and indents that a tree lacks. */
function shows(root: TreeNode, text: string): boolean {
  const visibleText = ({ role, name = "", value = "", unseen, children }: TreeNode): string => {
    if (unseen || role === "frame") return "";
    return children?.map(visibleText).join("") ?? beforeHidden(role === "text" ? name : value);
  };
  const withoutSpace = (spaced: string) => spaced.replace(/\s/g, "");
  return withoutSpace(visibleText(root)).includes(withoutSpace(text));
}

function beforeHidden(text: string): string {
  return text.split(HIDDEN)[0] ?? "";
}
