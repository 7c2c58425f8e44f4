// Which option a value means.

import { BridgeError } from "../../../protocol/errors.ts";
import { clip } from "../../privacy/clip.ts";
import {
  bestMatches,
  Match,
  matcherFor,
  nameMatcherFor,
  strictMatcherFor,
} from "../../view/match.ts";
import { proseOf, type TreeNode } from "../../view/nodes.ts";

/** An element of a list that the page builds, or an option of a `<select>`. */
export type Option = TreeNode | { label: string };

const MAX_LISTED = 20;
// What sets a part of a label apart, as in "Portland, Maine" or "Team – $20 (yearly)".
const DELIMITERS = /, | [-–—/] |[|·•，、()（）[\]<>]/;
const FIGURE_OR_ADDRESS = /[\p{N}@]/u;
// How well a value fits a label that has words beyond it. These rank below `Match.words`.
const Fit = { someWords: 1, part: 2 };

export function labelOf(option: Option): string {
  return "label" in option ? option.label : option.name || proseOf(option, 200);
}

export function partsOf(label: string): string[] {
  return label
    .split(DELIMITERS)
    .map((part) => part.trim())
    .filter(Boolean);
}

/** Whole words at least: "Niger" is not "Nigeria", nor "Ann" "Anna". */
function scorerFor(value: string): (option: Option) => number {
  const [loose, strict, byName] = [
    matcherFor(value),
    strictMatcherFor(value),
    nameMatcherFor(value),
  ];
  return (option) => {
    const label = labelOf(option);
    if (!value) return label ? Match.none : Match.exact;
    const score = Math.max(strict(label), "label" in option ? Match.none : byName(option));
    if (score || loose(label) < Match.words) return score;
    return partsOf(label).some(strict) ? Fit.part : Fit.someWords;
  };
}

/** The options that the value may mean. `pickOption` decides whether one of them is sure enough. */
export function matchingOptions<T extends Option>(options: T[], value: string): T[] {
  return bestMatches(options, scorerFor(value), Fit.someWords);
}

export function isExactly(value: string): (option: Option) => boolean {
  const match = matcherFor(value);
  return (option) => match(labelOf(option)) >= Match.exact;
}

/**
 * More words can turn an option into its opposite, so a part of a label has to be set apart from
 * the rest. That suffices if the page itself `suggested` the option for the value. Otherwise the
 * part, or each other part, has to be a figure or an address.
 */
export function pickOption<T extends Option>(options: T[], value: string, suggested = false): T {
  const matches = matchingOptions(options, value);
  const [only] = matches;
  if (matches.length > 1) {
    throw new BridgeError(
      "ambiguous_target",
      `Several options match "${clip(value, 60)}": ${listed(matches.map(labelOf))}.`,
    );
  }
  const score = only ? scorerFor(value)(only) : Match.none;
  const isSure = score === Fit.part ? suggested || addsNoMeaning(only, value) : score > Fit.part;
  if (!only || !isSure) throw noSuchOption(value, options.map(labelOf));
  return only;
}

function addsNoMeaning(option: Option | undefined, value: string): boolean {
  const isValue = strictMatcherFor(value);
  const rest = partsOf(option ? labelOf(option) : "").filter((part) => !isValue(part));
  return FIGURE_OR_ADDRESS.test(value) || rest.every((part) => FIGURE_OR_ADDRESS.test(part));
}

export function isNoSingleMatch(error: unknown): error is BridgeError {
  return error instanceof BridgeError && /^(option_not_found|ambiguous_target)$/.test(error.code);
}

/**
 * Whether one of the texts that a field shows stands for this option. An option often says more or
 * less than the field shows of it, but a text among the `others` has to be the very label.
 */
export function showsChoice(shown: string[], others: string[], label: string): boolean {
  return shown.some((text) => {
    const match = Math.max(matcherFor(label)(text), text.length > 1 ? matcherFor(text)(label) : 0);
    return match >= (others.includes(text) ? Match.exact : Match.words);
  });
}

export function noSuchOption(value: string, labels: string[]): BridgeError {
  const match = matcherFor(value);
  const nearestFirst = labels.toSorted((one, other) => match(other) - match(one));
  const offered = labels.length
    ? `The options: ${listed(nearestFirst)}.`
    : "The list shows no options.";
  return new BridgeError("option_not_found", `No option matches "${clip(value, 60)}". ${offered}`);
}

function listed(labels: string[]): string {
  const shown = labels.slice(0, MAX_LISTED).map((label) => clip(label, 40));
  if (labels.length > MAX_LISTED) shown.push(`and ${labels.length - MAX_LISTED} more`);
  return shown.join("; ");
}
