// Looks up what was masked in a document's last tree.

import type { SecretPlace } from "../../protocol/content-messages.ts";
import type { MaskedSecret } from "../view/mask-tree.ts";
import { closest, type TreeNode } from "../view/nodes.ts";
import type { Frame } from "./frame.ts";

/** Those that are on show in the node. */
export function maskedInside(frame: Frame, outer: TreeNode): MaskedSecret[] {
  return frame.masked.filter(
    ({ node, places }) => places.length && closest(node, ({ id }) => id === outer.id),
  );
}

export function secretPlaces(frame: Frame): SecretPlace[] {
  return frame.masked.flatMap(({ places }) => places);
}
