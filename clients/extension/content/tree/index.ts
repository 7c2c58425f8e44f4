import type { DocumentTree } from "../../protocol/tree.ts";
import { observeRoots, version } from "../activity.ts";
import { forgetRemoved, idOf } from "../elements.ts";
import { readElement } from "./build.ts";
import { indexLabels } from "./labels.ts";
import { markLayers } from "./layers.ts";
import { renewRecycledRows } from "./recycling.ts";

indexLabels();

export function tree(): DocumentTree {
  // Takes in the changes that the observer has yet to report.
  version();
  forgetRemoved();
  const page = document.documentElement;
  const reading = readElement(page);
  const root = { role: "page", id: idOf(page), inView: true, children: reading.nodes } as const;
  markLayers(reading);
  renewRecycledRows(root);
  observeRoots(reading.shadowRoots);
  return { root, url: location.href, title: document.title, version: version() };
}
