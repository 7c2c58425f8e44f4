// What was masked in each document's last tree. It goes with the connection to that document.

import type { SecretPlace } from "../../protocol/content-messages.ts";
import type { MaskedSecret } from "../view/mask-tree.ts";
import { closest, type TreeNode } from "../view/nodes.ts";
import type { Frame } from "./frame.ts";

const byFrame = new WeakMap<Frame, MaskedSecret[]>();

export function keepMasked(frame: Frame, masked: MaskedSecret[]): void {
  byFrame.set(frame, masked);
}

export function maskedIn(frame: Frame): MaskedSecret[] {
  return byFrame.get(frame) ?? [];
}

/** Those that are on show in the node. */
export function maskedInside(frame: Frame, outer: TreeNode): MaskedSecret[] {
  return maskedIn(frame).filter(
    ({ node, places }) => places.length && closest(node, ({ id }) => id === outer.id),
  );
}

export function secretPlaces(frame: Frame): SecretPlace[] {
  return maskedIn(frame).flatMap(({ places }) => places);
}
