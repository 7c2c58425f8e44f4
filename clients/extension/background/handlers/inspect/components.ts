// The React components that are on show, as facts.

import type { Components } from "../../../protocol/generated.ts";
import { nodeById, type Snapshot } from "../../tab/snapshot.ts";
import { refTo } from "../../view/describe.ts";
import { readTrees } from "./react.ts";
import { HIDDEN, type Item, itemsOf } from "./react-lines.ts";

const MAX_NAMES = 1000;
const MAX_REFS = 5000;

/** Undefined for a page where no React runs. */
export async function componentsOf({ frames }: Snapshot): Promise<Components | undefined> {
  const trees = await readTrees(frames);
  if (!trees.some((tree) => tree?.roots.length)) return undefined;
  const refsByName = new Map<string, string[]>();
  let refCount = 0;
  const visit = ({ subject, details, children }: Item, around: string[]): void => {
    if (details === HIDDEN) return;
    const isNew = typeof subject === "string" && !around.includes(subject);
    if (isNew && !refsByName.has(subject)) refsByName.set(subject, []);
    if (typeof subject !== "string")
      for (const name of around)
        if (++refCount <= MAX_REFS) refsByName.get(name)?.push(refTo(subject));
    for (const child of children) visit(child, isNew ? [...around, subject] : around);
  };
  for (const [index, frame] of frames.entries()) {
    const nodeOf = (id: number) => nodeById(frame, id);
    for (const item of itemsOf(trees[index]?.roots ?? [], { nodeOf })) visit(item, []);
  }
  const isTooLarge = refCount > MAX_REFS || refsByName.size > MAX_NAMES;
  return {
    shown: [...refsByName].slice(0, MAX_NAMES).map(([name, refs]) => ({ name, refs })),
    isCut: isTooLarge || trees.some((tree) => tree?.isCut),
  };
}
