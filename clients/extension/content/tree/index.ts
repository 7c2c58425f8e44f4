import { withoutInvisible } from "../../protocol/hidden-text.ts";
import type { DocumentTree } from "../../protocol/tree.ts";
import { observeRoots, version } from "../activity.ts";
import { forgetRemoved, idOf } from "../elements.ts";
import type { Palette } from "../sight/colours.ts";
import { indexLabels } from "./labels.ts";
import { markLayers } from "./layers.ts";
import { readElement } from "./read.ts";
import { renewRecycledRows } from "./recycling.ts";

indexLabels();

/** `backdrop` is what lies under this document, if it is in a frame. */
export function tree(backdrop?: Palette | null): DocumentTree {
  // Takes in the changes that the observer has yet to report.
  version();
  forgetRemoved();
  const page = document.documentElement;
  const reading = readElement(page, backdrop ?? undefined);
  const root = { role: "page", id: idOf(page), inView: true, children: reading.nodes } as const;
  markLayers(reading);
  renewRecycledRows(root);
  observeRoots(reading.shadowRoots);
  return { root, url: location.href, title: withoutInvisible(document.title), version: version() };
}
