// Cuts the list of what happened in a tab down to a token budget.

import { clipToTokens, countTokens } from "./tokens.ts";

export type Effects = Record<string, true | unknown[]>;

// What matters least goes first.
const DROP_ORDER = [
  "finished",
  "errors",
  "failedRequests",
  "toasts",
  "dialogs",
  "copied",
  "dragged",
  "noEffect",
  "skipped",
  "openedTabs",
  "downloads",
  "sent",
  "stoppedNavigations",
  "valuesNotKept",
  "unsent",
  "viewport",
];

/**
 * Drops entries until the effects fit in `tokens`, and counts them in `omitted`. Messages and
 * pending work come first. They give way to nothing else, and are cut only to fit in `most`.
 */
export function trimEffects(effects: Effects, tokens: number, most = tokens * 2): object {
  const { messages, pending, ...rest } = structuredClone(effects);
  const kept: Effects = { ...(messages && { messages }), ...(pending && { pending }), ...rest };
  const exceeds = (part: object, limit: number) => countTokens(JSON.stringify(part)) > limit;
  let omitted = 0;
  const drop = (kinds: string[], minEntries: number, isOverBudget: () => boolean) => {
    for (const kind of kinds) {
      const entries = kept[kind];
      while (Array.isArray(entries) && entries.length > minEntries && isOverBudget()) {
        // The last line of pending work says what to do about it, and the last viewport holds.
        entries.splice(kind === "pending" || kind === "viewport" ? 0 : -1, 1);
        omitted++;
        if (!entries.length) delete kept[kind];
      }
    }
  };
  const isTooLong = () => exceeds(kept, most);
  const crowds = () =>
    isTooLong() || exceeds({ ...kept, messages: undefined, pending: undefined }, tokens);
  // Every kind keeps one entry for as long as possible.
  for (const minEntries of [1, 0]) drop(DROP_ORDER, minEntries, crowds);
  drop(["pending", "messages"], 1, isTooLong);
  if (Array.isArray(kept.messages) && isTooLong()) {
    const room = most - countTokens(JSON.stringify({ ...kept, messages: [""] }));
    kept.messages = [clipToTokens(String(kept.messages[0]), Math.max(room, 1))];
  }
  return omitted ? { ...kept, omitted } : kept;
}
