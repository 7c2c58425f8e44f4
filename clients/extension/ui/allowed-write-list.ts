// The settings page's list of the kinds of request that the person always allows.

import type { Overview } from "../protocol/commands.ts";
import type { AllowedWrite } from "../protocol/writes.ts";
import { byId, create, createButton, createRow, drawList } from "./dom.ts";
import { replaceInvisible } from "./invisible-characters.ts";
import { ANY_IN_PATH, freeParameters, hasVariablePath } from "./kind-wording.ts";
import { grantee } from "./wording.ts";
import { send } from "./worker.ts";

export function drawAllowedWrites({ allowedWrites }: Overview): void {
  byId("allowed-writes").hidden = allowedWrites.length === 0;
  const sorted = allowedWrites.toSorted((a, b) => a.origin.localeCompare(b.origin));
  drawList("allowed-write-list", sorted, row);
}

function row(allowed: AllowedWrite): HTMLElement {
  const { origin, kind } = allowed;
  const address = kind.address.startsWith(`${origin}/`)
    ? kind.address.slice(origin.length)
    : kind.address;
  const parts = [
    `${kind.method} ${address}`,
    hasVariablePath(kind) && ANY_IN_PATH,
    kind.operation,
    ...freeParameters(kind).map((phrase) => phrase.join(" ")),
  ].filter(Boolean);
  const covers = replaceInvisible(parts.join(" · "));
  const name = `Remove ${covers} on ${origin}, ${grantee(allowed)}`;
  const remove = createButton("Remove", name, async () => {
    await send({ command: "removeAllowedWrite", allowed }, "site-problem");
    byId("sites-heading").focus();
  });
  const item = createRow(origin, grantee(allowed), remove);
  item.querySelector(".site")?.after(create("p", {}, covers));
  return item;
}
