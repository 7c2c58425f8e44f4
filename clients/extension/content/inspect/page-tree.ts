// `inspect/` answers the worker's questions about a document, for looks, screenshots and the
// inspecting tools. This file gives the document's whole tree, with the agent's focus and the
// overlays marked.

import { withoutInvisible } from "../../protocol/hidden-text.ts";
import type { DocumentTree } from "../../protocol/tree.ts";
import { forgetRemoved, idOf } from "../lib/element-ids.ts";
import { agentsFocus } from "../person/shared-focus.ts";
import { readElement } from "../tree/index.ts";
import { indexLabels } from "../tree/label-index.ts";
import { markOverlays } from "../tree/overlays.ts";
import { renewRecycledRows } from "../tree/recycling.ts";
import type { Palette } from "../visibility/colours.ts";
import { observeRoots, version } from "../watch/activity.ts";

indexLabels();

/** `backdrop` is what lies under this document, if it is in a frame. */
export function tree(backdrop?: Palette | null): DocumentTree {
  // Takes in the changes that the observer has yet to report.
  version();
  forgetRemoved();
  const page = document.documentElement;
  const built = readElement(page, agentsFocus(), backdrop ?? undefined);
  const root = { role: "page", id: idOf(page), inView: true, children: built.nodes } as const;
  markOverlays(built);
  renewRecycledRows(root);
  observeRoots(built.shadowRoots);
  return { root, url: location.href, title: withoutInvisible(document.title), version: version() };
}
