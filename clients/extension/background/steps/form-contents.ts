// What a step would send that the batch does not fill in itself. The person sees it, and an
// approval is void if it changes.

import type { Step } from "../../protocol/generated.ts";
import { clip } from "../privacy/clip.ts";
import { closest, findAll, hasState, isField, keyOf, type TreeNode } from "../view/nodes.ts";

export interface FormEntry {
  name: string;
  /** Null for a secret. */
  value: string | null;
}

const MAX_ENTRIES = 30;
const MAX_VALUE_LENGTH = 2000;

export function formContents(
  step: Step,
  node: TreeNode | undefined,
  filled: Set<string>,
): FormEntry[] {
  const maySend = step.action === "submit" || step.action === "press" || node?.role === "button";
  const form = maySend && closest(node, (at) => at.role === "form");
  if (!form) return [];
  return findAll(form, (field) => isField(field) && !filled.has(keyOf(field)))
    .filter((field) => field.value || hasState(field, "filled") || hasState(field, "checked"))
    .slice(0, MAX_ENTRIES)
    .map((field) => ({
      name: field.name ?? "",
      value: hasState(field, "secret") ? null : clip(field.value || "on", MAX_VALUE_LENGTH),
    }));
}
