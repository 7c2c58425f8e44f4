// Which option a value means.

import { BridgeError } from "../../../protocol/errors.ts";
import { clip } from "../../privacy/clip.ts";
import { bestMatches, Match, matcherFor } from "../../view/match.ts";

const MAX_LISTED = 20;

/** Whole words at least: "Niger" is not "Nigeria", nor "Ann" "Anna". */
export function matchingOptions<T>(
  options: T[],
  labelOf: (option: T) => string,
  value: string,
  least: number = Match.words,
): T[] {
  const match = matcherFor(value);
  const score = (label: string) => (value ? match(label) : label ? 0 : Match.exact);
  return bestMatches(options, (option) => score(labelOf(option)), least);
}

export function pickOption<T>(options: T[], labelOf: (option: T) => string, value: string): T {
  const matches = matchingOptions(options, labelOf, value);
  const [first] = matches;
  if (first === undefined) throw noSuchOption(value, options.map(labelOf));
  if (matches.length > 1) {
    throw new BridgeError(
      "ambiguous_target",
      `Several options match "${clip(value, 60)}": ${listed(matches.map(labelOf))}.`,
    );
  }
  return first;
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
