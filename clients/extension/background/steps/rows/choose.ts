// Which table or list a `read` with `all` means.

import { BridgeError } from "../../../protocol/errors.ts";
import type { Step } from "../../../protocol/generated.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { locate, withRetry } from "../../engine/locate.ts";
import { hasTarget, type Target, targetOf } from "../../engine/targets/targets.ts";
import { poll } from "../../lib/time.ts";
import { counted } from "../../privacy/clip.ts";
import { nodeById } from "../../tab/snapshot.ts";
import {
  type Candidate,
  collectionAround,
  collectionsIn,
  evidentAmong,
} from "../../view/collections.ts";
import { describeBriefly } from "../../view/describe.ts";
import { closest, findAll, subtreeOf, type TreeNode, topModal } from "../../view/nodes.ts";

const MAX_LISTED = 6;

export function chooseCollection(batch: Batch, step: Step): Promise<Target> {
  return withRetry(batch, step, async () => {
    const target = hasTarget(step) ? await locate(batch, step, "content", "read") : undefined;
    const snapshot = await batch.snapshot(target ? "shape" : "values");
    return targetOf(snapshot, target ? namedBy(target.node) : mainOf(snapshot.root));
  });
}

function mainOf(root: TreeNode): TreeNode {
  const scopes = [topModal(root), findAll(root, ({ role }) => role === "main")[0], root];
  for (const scope of scopes) {
    const candidates = scope ? collectionsIn(scope) : [];
    if (candidates.length) return evidentAmong(candidates) ?? throwAmbiguous(candidates);
  }
  throw new BridgeError(
    "target_not_found",
    "The page shows no table, list or repeated cards. Read it without all.",
  );
}

/** The target may be the collection, a heading or a box around it, or anything in one of its rows. */
function namedBy(node: TreeNode): TreeNode {
  const table = closest(node, ({ role }) => role === "table");
  if (table) return table;
  const root = closest(node, ({ parent }) => !parent) as TreeNode;
  const onPage = collectionsIn(root);
  const around = collectionAround(node, onPage);
  const section = subtreeOf(node);
  const isInRow =
    onPage.some((each) => each.node === around) &&
    closest(node, ({ item }) => item)?.parent === around;
  // A heading's section is a node of its own making, which stands for the heading's parent.
  const inside = collectionsIn(section).map((each) =>
    each.node === section && section !== node ? { ...each, node: node.parent ?? root } : each,
  );
  if (inside.length && !isInRow) return evidentAmong(inside) ?? throwAmbiguous(inside);
  if (around) return around;
  throw new BridgeError(
    "target_not_found",
    `${describeBriefly(node)} is no table or list, and neither holds nor lies in one.`,
  );
}

function throwAmbiguous(candidates: Candidate[]): never {
  const listed = candidates
    .slice(0, MAX_LISTED)
    .map(
      ({ node, rows }) =>
        `${describeBriefly(node).replace(" text ", " list ")} (${counted(rows, "row")})`,
    );
  throw new BridgeError(
    "ambiguous_target",
    `${candidates.length} tables or lists could be meant. Pick one by ref: ${listed.join("; ")}`,
  );
}

/** Where a collection lies in its page, in a way that holds on the next. */
export interface Address {
  path: string;
  /** Among the elements on that path, or -1 in a shadow root, where paths are not followed. */
  nth: number;
  isTop: boolean;
}

export async function addressOf({ frame, id }: Target): Promise<Address> {
  const path = await frame.call("pathOf", id);
  const nth = (await frame.call("elementsOnPath", path)).indexOf(id);
  return { path, nth, isTop: frame.frameId === 0 };
}

export function findAgain(
  batch: Batch,
  { path, nth, isTop }: Address,
): Promise<Target | undefined> {
  return poll(batch.timeoutMs, async () => {
    batch.assertRunning();
    const snapshot = await batch.snapshot();
    for (const frame of snapshot.frames.filter(({ frameId }) => (frameId === 0) === isTop)) {
      const id = (await frame.call("elementsOnPath", path))[nth];
      const node = id && nodeById(frame, id);
      if (node) return targetOf(snapshot, node);
      // A list of one row is no node of its own.
      const [row] = id ? await frame.call("childrenOf", id) : [];
      const only = row && nodeById(frame, row);
      if (id && only) return { frame, id, node: only };
    }
    const evident = nth < 0 && evidentAmong(collectionsIn(snapshot.root));
    return evident ? targetOf(snapshot, evident) : undefined;
  });
}
