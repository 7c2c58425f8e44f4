// Which changes only report the agent's step. They are excused for the controls that are peers of
// the one it acted on: the other options of a list, the rest of a form, the other rows.

import type { PageNode } from "../../protocol/tree.ts";
import { isRecount, numbersIn, sumsOf } from "./counts.ts";
import type { Drawing } from "./drawing.ts";
import { controlsIn, isChosen, labelOf, type Piece } from "./pieces.ts";

/** Without `old`, the piece is new. */
export type Excuse = (old: Piece | undefined, now: Piece) => boolean;

export interface Step {
  before: Drawing;
  after: Drawing;
  acted: PageNode;
  counters: Set<string>;
}

const OPTION_ROLES = /^(option|radio|checkbox|switch|tab|menuitem(radio|checkbox))$/;
// Fewer may be a bar that mixes names and commands.
const MIN_OPTIONS = 5;
// Two alike blocks may be the page's layout.
const MIN_ROWS_FOR_TOTAL = 3;
const MAX_WORDS_AROUND_ECHO = 3;

/** The controls beside the one acted on that are built as it is, and look as it did or does. */
export function optionsOf(step: Step): Set<PageNode> {
  const { before, after, acted } = step;
  const now = actedNow(step);
  if (!now) return new Set();
  const looks = [before.shown.lookOf(acted), after.shown.lookOf(now)];
  const isAlike = (peer: PageNode) =>
    before.shown.keysOf(peer) === before.shown.keysOf(acted) &&
    looks.includes(before.shown.lookOf(peer));
  const peers = before.peersOf(acted);
  return new Set(OPTION_ROLES.test(acted.role) ? peers : peers.filter(isAlike));
}

/** A choice marks its option, and changes a text that lists or counts the chosen ones. */
export function excuseForOptions(step: Step, options: Set<PageNode>): Excuse {
  const { before, after, acted, counters } = step;
  const chosen = actedNow(step) ?? acted;
  const hasKeys = !!before.shown.keysOf(acted);
  const isLong = options.size >= MIN_OPTIONS;
  // Where one choice takes another's place, a command among them would now be about the new one.
  const maySwitch = OPTION_ROLES.test(acted.role) || (hasKeys && isLong);
  const mayLoseWord = hasKeys || isLong || !/^(button|link)$/.test(acted.role);
  const hasToggled = isChosen(chosen) !== isChosen(acted);
  const hasLeftMark = hasToggled || before.shown.lookOf(acted) !== after.shown.lookOf(chosen);
  const count = (controls: Iterable<PageNode>) => [...controls].filter(isChosen).length;
  const tallies: [number, number][] = [[count(options), count(after.peersOf(chosen))]];
  const names = [...options].map(({ name }) => spaced(name));
  names.sort((one, other) => other.length - one.length);
  const rest = (text = "") =>
    wordsOf(names.reduce((left, name) => left.replaceAll(name, " "), spaced(text)));
  const echoes = (text = "", name = spaced(acted.name)) => spaced(text).includes(name);
  return (old, now) => {
    if (old?.control && options.has(old.control))
      return spaced(old.text) === spaced(now.text) && (maySwitch || old.control === acted);
    const isBelow = after.isAfter(now, chosen);
    if (old && isRecount(old, now, { tallies, counters, isBelow, hasLeftMark })) return true;
    if (now.kind !== "prose" || now.control || (old && old.kind !== "prose")) return false;
    if (echoes(old?.text) === echoes(now.text)) return false;
    const [was, is] = [rest(old?.text), rest(now.text)];
    if (!old) return is.length <= MAX_WORDS_AROUND_ECHO;
    const isDropped = (name: string) => echoes(old.text, name) && !echoes(now.text, name);
    if (!maySwitch && echoes(now.text) && names.some(isDropped)) return false;
    // As "Picked: none" becomes "Picked: Oak", and back.
    const [shorter, longer] = echoes(now.text) ? [is, was] : [was, is];
    return (
      longer.length - shorter.length <= Number(mayLoseWord) &&
      shorter.every((word, at) => word === longer[at])
    );
  };
}

/** An entry restyles its form, and changes counts after the field. */
export function excuseForForm(step: Step, form: Set<PageNode>): Excuse {
  const { after, acted, counters } = step;
  const field = actedNow(step);
  // A form that has moved on to the next record shows an empty field again.
  const hasLeftMark = !!field && (!!field.value || isChosen(field) !== isChosen(acted));
  const filled = (controls: Iterable<PageNode>) =>
    [...controls].filter((at) => at.value || isChosen(at)).length;
  const [was, is] = [filled(form), field ? filled(after.formOf(field)) : 0];
  // The tree before may have been read between an entry and the page's answer to it.
  const tallies = [was, was - 1].map((from): [number, number] => [from, is]);
  const entered = numbersIn(field?.value ?? "");
  return (old, now) => {
    const isBelow = !!field && after.isAfter(now, field);
    if (!old) return false;
    if (old.text === now.text && old.state === now.state)
      return !old.control || form.has(old.control);
    const had = numbersIn(old.text);
    const namesEntry = numbersIn(now.text).some(
      (has, at) => has !== had[at] && entered.includes(has),
    );
    const evidence = {
      tallies: hasLeftMark ? tallies : [],
      counters,
      isBelow: isBelow && !namesEntry,
      hasLeftMark,
    };
    return isRecount(old, now, evidence);
  };
}

/** A step in a row changes the counts and totals of its list. */
export function excuseForRows(
  { before, after, acted, counters }: Step,
  rows: PageNode[],
  newRows: PageNode[],
  hasLeftMark: boolean,
): Excuse {
  const tally = (drawing: Drawing, some: PageNode[]) => {
    const rowsWith = (test: (control: PageNode) => boolean) =>
      some.filter((row) => controlsIn(row).some(test)).length;
    const counts = [rowsWith((at) => labelOf(at) === labelOf(acted)), rowsWith(isChosen)];
    const sums = sumsOf(some.map((row) => drawing.textIn(row)));
    return [some.length, ...counts, ...counts.map((count) => some.length - count), ...sums];
  };
  const is = tally(after, newRows);
  const tallies = tally(before, rows).map((was, at): [number, number] => [was, is[at] ?? 0]);
  const last = newRows.at(-1);
  const amounts = numbersIn(before.textIn(before.rowOf(acted) ?? acted));
  return (old, now) => {
    const isBelow = !!last && rows.length >= MIN_ROWS_FOR_TOTAL && after.isAfter(now, last);
    return !!old && isRecount(old, now, { tallies, counters, isBelow, hasLeftMark, amounts });
  };
}

/** The control that stands for the one acted on. It may have gained or lost a tick. */
function actedNow({ after, acted }: Step): PageNode | undefined {
  const isIt = (at: PageNode) => at.role === acted.role && spaced(at.name) === spaced(acted.name);
  const namesakes = after.controls.filter(isIt);
  return namesakes.length === 1 ? namesakes[0] : undefined;
}

function spaced(text = ""): string {
  return ` ${wordsOf(text).join("  ")} `;
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}
