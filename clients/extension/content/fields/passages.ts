// Finds the one place that a quoted passage means.

import { BridgeError } from "../../protocol/errors.ts";

export function onlyIndex(text: string, passage: string): number {
  // That character stands for a secret in `text`.
  const index = passage.includes("\uffff") ? -1 : text.indexOf(passage);
  if (index < 0) {
    throw new BridgeError(
      "target_not_found",
      "The field does not hold the passage. Read it first, or use fill to replace all of it.",
    );
  }
  if (text.includes(passage, index + 1)) {
    throw new BridgeError(
      "ambiguous_target",
      "The passage occurs more than once. Quote more of it.",
    );
  }
  return index;
}

export function windowRefusal(): BridgeError {
  return new BridgeError(
    "unsupported_action",
    "This editor draws only a part of its text, and the rest is out of reach. Nothing was changed.",
  );
}
