// Finds the text that answers a step, such as a banner or a note by a field, by comparing a
// document's tree with an earlier one. It goes by structure alone: a message is a small piece of new
// prose in a page that has otherwise stayed as it was.

import { HIDDEN } from "../../protocol/hidden-text.ts";
import { closest, findAll, isField, isInside, type TreeNode } from "./nodes.ts";
import {
  allTextOf,
  firstPassagesOf,
  isTrail,
  type Part,
  type Passage,
  partsOf,
  passagesOf,
  sameParts,
  wordsBeforeLinks,
} from "./passages.ts";

const MAX_LENGTH = 600;
const MAX_PASSAGES = 12;
const MAX_BUTTONS = 2;
// More separate pieces of new text than this are a new view.
const MAX_PIECES = 6;
// So is a page in which more passages than this have come or gone.
const MAX_CHANGED = 24;
const OPENING_PASSAGES = 4;
const LONG_LIST = 4;
const HOLDS_CONTENT = /^(menu|menubar|listbox|tooltip|tree|tablist|columnheader)$/;
// A heading and a text.
const NOTICE_PASSAGES = 2;
const TIME_STAMP = /\s\d\d?(:\d\d)+$/;

/** A part of the tree, and the passages in it. */
interface Piece {
  node: TreeNode;
  passages: Passage[];
  /** It is all of the node, and not just one run of its text. */
  isWhole?: boolean;
  isByField?: boolean;
}

export interface Comparison {
  /** The step sent a form or wrote to the server, so a new page may hold the answer to that. */
  hasSent: boolean;
  /** What the agent entered. The page that only shows this again says nothing. */
  given: string[];
  /** The `gistOf` earlier messages. A page that draws one again after a send has said it again. */
  told: string[];
}

export function newMessages(before: TreeNode, after: TreeNode, how: Comparison): string[] {
  const { hasSent } = how;
  const { moved, fresh, redrawn, gone } = compare(before, after);
  // A message often comes with new rows in a list.
  const isMany = (passages: Passage[]) =>
    passages.filter(({ node }) => !closest(node, isRow)).length > MAX_CHANGED;
  const isMuchChanged = isMany([...fresh]) || isMany(gone);
  if (hasSent && !isMuchChanged)
    for (const passage of redrawn) if (wasTold(passage, how.told)) fresh.add(passage);
  if (!fresh.size) return [];
  // A dialog that has opened is all new, though the page had some of its words elsewhere.
  for (const passage of inOpenedDialogs(before, redrawn)) fresh.add(passage);
  const pieces = piecesOf(after, fresh);

  const hasLeftView = gone.some(startsView);
  // More than a notice in place of the form is the next view, and not the form's answer.
  const isNextView = ({ node, passages }: Piece) =>
    hasLeftView &&
    !isAlert(node) &&
    passages.filter(({ isControl }) => !isControl).length > NOTICE_PASSAGES;
  const isShort = (piece: Piece) =>
    isShortProse(piece, hasSent && !isNextView(piece), gone.length > 0);
  const short = pieces.filter(
    (piece) => isShort(piece) && !isEntryOfList(piece) && !isWayfinding(piece),
  );
  const large = pieces.filter((piece) => !isShort(piece));
  const isNewView =
    isMuchChanged ||
    short.length > MAX_PIECES ||
    large.some(({ node, passages }) => !isInLayer(node) && passages.some(startsView));
  // The answer to a form stands ahead of the page's own text.
  const opening = new Set(
    moved.filter((each) => fresh.has(each) && !each.isControl).slice(0, OPENING_PASSAGES),
  );
  const standsOut = (piece: Piece) =>
    isAlert(piece.node) ||
    (piece.isByField && (before.document.key === after.document.key || !large.length)) ||
    (hasSent &&
      (isSentence(proseIn(piece)) || piece.passages.slice(-1).some(endsSentence)) &&
      piece.passages.some((each) => opening.has(each)));
  const texts = short.filter((piece) => !isNewView || standsOut(piece)).map(proseIn);
  const rest = hasSent ? large.flatMap(({ passages }) => passages).filter(mayBeAnswer) : [];
  const alerts = rest.filter(({ node }) => isAlert(node)).slice(0, MAX_PIECES);
  const sentence = rest.find((each) => opening.has(each) && endsSentence(each));
  const answers = alerts.length || texts.length || !sentence ? alerts : [sentence];
  const all = new Set([...texts, ...answers.map(({ text }) => text)]);
  return [...all].filter((text) => saysSomething(text, how.given));
}

/** Whether it has words of its own. */
export function saysSomething(text: string, given: string[]): boolean {
  const without = (left: string, value: string) => left.replace(value.toLowerCase(), "");
  return /\p{L}/u.test(given.reduce(without, text.toLowerCase())) && !text.includes(HIDDEN);
}

/** Whether any text or control has come or gone. A number that changes may be a clock. */
export function showsChange(before: TreeNode, after: TreeNode): boolean {
  const { fresh, gone } = compare(before, after);
  return fresh.size + gone.length > 0;
}

const wordsByTree = new WeakMap<TreeNode, string>();

/** The gist of all the text of a document, in which a text that is still on show can be looked up. */
export function wordsOf(root: TreeNode): string {
  const words = wordsByTree.get(root) ?? gistOf(allTextOf(root));
  wordsByTree.set(root, words);
  return words;
}

/** The same for two texts that differ only in their spacing and their numbers. */
export function gistOf(text: string): string {
  return withoutSpace(text).replace(/\d([.,:]?\d)*/g, "0");
}

export function withoutSpace(text: string): string {
  return text.replace(/\s/g, "");
}

/** A passage that only counts, or that was built anew with the same words, is `redrawn`. */
function compare(before: TreeNode, after: TreeNode) {
  const isSameDocument = before.document.key === after.document.key;
  const identity = ({ node, text }: Passage) => `${node.id} ${node.control ? "" : text}`;
  const wording = ({ text, isControl }: Passage) => `${isControl} ${gistOf(text)}`;
  const same = isSameDocument ? sameParts(before, after) : new Set<TreeNode>();
  const earlier = Map.groupBy(passagesOf(before, same), identity);
  const moved = passagesOf(after, same).filter(
    (each) => !isSameDocument || !earlier.get(identity(each))?.pop(),
  );
  const gone = Map.groupBy([...earlier.values()].flat(), wording);
  const fresh = new Set(moved.filter((passage) => !gone.get(wording(passage))?.pop()));
  const redrawn = moved.filter((passage) => !fresh.has(passage));
  return { moved, fresh, redrawn, gone: [...gone.values()].flat() };
}

/** A dialog that was only drawn again has most of the passages of one that was there. */
function inOpenedDialogs(before: TreeNode, passages: Passage[]): Passage[] {
  const groups = Map.groupBy(passages, ({ node }) => closest(node, isDialog));
  groups.delete(undefined);
  if (!groups.size) return [];
  const gistsIn = (dialog: TreeNode) =>
    passagesOf(dialog, new Set()).map(({ text }) => gistOf(text));
  const earlier = findAll(before, isDialog);
  return [...groups].flatMap(([dialog, inside]) => {
    const now = new Set(dialog && gistsIn(dialog));
    const isSame = (old: TreeNode) => {
      const gists = gistsIn(old);
      return (
        old.id === dialog?.id || gists.filter((gist) => now.has(gist)).length > gists.length / 2
      );
    };
    return earlier.some(isSame) ? [] : inside;
  });
}

function wasTold({ text, isControl }: Passage, told: string[]): boolean {
  const gist = gistOf(text);
  return (
    !isControl && told.some((each) => (isSentence(text) ? each.includes(gist) : each === gist))
  );
}

/** The largest parts of the tree in which everything is new. */
function piecesOf(root: TreeNode, fresh: Set<Passage>): Piece[] {
  const holders = new Set([...fresh].map(({ node }) => node));
  // A set's iterator also visits what is added on the way.
  for (const { parent } of holders) if (parent) holders.add(parent);
  const pieces: Piece[] = [];
  const isEmpty = (part: Part) => !firstPassagesOf(part, 1).length;
  /** Gives the part as one piece if all of it is new, and otherwise adds the pieces in it. */
  const split = (part: Part): Piece | undefined => {
    if ("text" in part) return fresh.has(part) ? { node: part.node, passages: [part] } : undefined;
    if (!holders.has(part)) return undefined;
    const parts = partsOf(part);
    const inner = parts.map(split);
    if (parts.every((each, index) => inner[index] || isEmpty(each)))
      return { node: part, passages: inner.flatMap((at) => at?.passages ?? []), isWhole: true };
    for (const [index, piece] of inner.entries()) {
      if (!piece?.passages.length) continue;
      let before = index - 1;
      while (before >= 0 && isEmpty(parts[before] as Part)) before--;
      pieces.push({ ...piece, isByField: hasField(parts[before]) });
    }
    return undefined;
  };
  const whole = split(root);
  return whole ? [whole] : pieces;
}

function hasField(part: Part | undefined): boolean {
  const passages = part ? firstPassagesOf(part, MAX_PASSAGES + 1) : [];
  return passages.length <= MAX_PASSAGES && passages.some(({ node }) => isField(node));
}

function proseIn({ passages }: Piece): string {
  const isButton = ({ node }: Passage) => node.control && node.role !== "link";
  return passages.flatMap((passage) => (isButton(passage) ? [] : passage.text)).join(" ");
}

/** `replaces`: something else has left the page. */
function isShortProse(piece: Piece, hasSent: boolean, replaces: boolean): boolean {
  const { passages } = piece;
  if (passages.length > MAX_PASSAGES || proseIn(piece).length > MAX_LENGTH) return false;
  const isContent = (node: TreeNode) => isField(node) || HOLDS_CONTENT.test(node.role);
  // These begin a new view or ask a question, unless they answer what was sent.
  const opensView = (node: TreeNode) =>
    node.role === "heading"
      ? replaces
      : (isDialog(node) || node.role === "tabpanel") && piece.isWhole && isInside(node, piece.node);
  const isRuledOut = (node: TreeNode) => isContent(node) || (!hasSent && opensView(node));
  return (
    passages.some(({ isControl }) => !isControl) &&
    passages.filter(({ node }) => node.control && node.role !== "link").length <= MAX_BUTTONS &&
    !passages.some(({ node }) => closest(node, isRuledOut))
  );
}

/** A sentence that stands alone in a row may be about that row, or about a form laid out as a table. */
function isEntryOfList(piece: Piece): boolean {
  if (piece.isByField || isAlert(piece.node)) return false;
  const isRemark = piece.passages.length === 1 && isSentence(proseIn(piece));
  const row = closest(piece.node, isRow);
  if (row?.role === "row") return !isRemark;
  const item = row ?? closest(piece.node, (at) => at.item);
  const isInLongList = (item?.parent?.children?.filter((at) => at.item).length ?? 0) >= LONG_LIST;
  if (row) return row === piece.node || (isInLongList && !isRemark);
  return item === piece.node && isInLongList && !isSentence(proseIn(piece));
}

/** It only says where the page is in its site. */
function isWayfinding({ node, passages, isByField }: Piece): boolean {
  if (isByField || isAlert(node)) return false;
  const isInMenu = (each: Passage) =>
    closest(each.node, ({ role }) => role === "navigation") && !endsSentence(each);
  return passages.every((each) => each.isControl || isTrail(each) || isInMenu(each));
}

function startsView({ node }: Passage): boolean {
  return node.role === "heading" || isField(node);
}

function isDialog({ layer, role }: TreeNode): boolean {
  return layer === "modal" || /dialog$/.test(role);
}

/** The time and links may follow, as in "Saved. 09:30 Undo". */
function endsSentence(passage: Passage): boolean {
  return isSentence(passage.text) || isSentence(wordsBeforeLinks(passage).replace(TIME_STAMP, ""));
}

function mayBeAnswer({ node, text, isControl }: Passage): boolean {
  const isAside = ({ role }: TreeNode) =>
    HOLDS_CONTENT.test(role) || /^(navigation|contentinfo|complementary|row|article)$/.test(role);
  return !isControl && text.length <= MAX_LENGTH && (isAlert(node) || !closest(node, isAside));
}

function isRow({ role }: TreeNode): boolean {
  return /^(row|listitem|article)$/.test(role);
}

function isSentence(text: string): boolean {
  return /\p{L}.*[\p{Sentence_Terminal}…]["'”»)]?$/u.test(text);
}

function isAlert(node: TreeNode): boolean {
  return !!closest(node, ({ role }) => role === "alert" || role === "status");
}

function isInLayer(node: TreeNode): boolean {
  return !!closest(node, ({ layer }) => layer);
}
