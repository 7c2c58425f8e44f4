// Cuts the list of what happened in a tab down to a token budget.

import { countTokens } from "./tokens.ts";

export type Effects = Record<string, true | unknown[]>;

// What matters least goes first.
const DROP_ORDER = [
  "errors",
  "failedRequests",
  "toasts",
  "dialogs",
  "noEffect",
  "openedTabs",
  "downloads",
  "stoppedNavigations",
];

/** Drops entries until the effects fit, and counts them in `omitted`. */
export function trimEffects(effects: Effects, tokens: number): object {
  const kept = structuredClone(effects);
  const isOverBudget = () => countTokens(JSON.stringify(kept)) > tokens;
  let omitted = 0;
  // Every kind keeps one entry for as long as possible.
  for (const minEntries of [1, 0]) {
    for (const kind of DROP_ORDER) {
      const entries = kept[kind];
      while (Array.isArray(entries) && entries.length > minEntries && isOverBudget()) {
        entries.pop();
        omitted++;
        if (!entries.length) delete kept[kind];
      }
    }
  }
  return omitted ? { ...kept, omitted } : kept;
}
