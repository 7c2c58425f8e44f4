// The settings page's part for a browser that is paired, or is pairing.

import type { Overview } from "../protocol/commands.ts";
import { byId, showText } from "./dom.ts";
import { send } from "./worker.ts";

export function drawPairedCard({ pairing }: Overview): void {
  byId("paired").hidden = !pairing;
  if (!pairing) return;
  const { confirmed, url } = pairing;
  showText("paired-with", `${confirmed ? "Paired" : "Pairing"} through the relay at ${url}`);
  byId("paired-hint").hidden = byId("unpair").hidden = !confirmed;
  byId("cancel-pairing").hidden = confirmed;
}

byId("cancel-pairing").onclick = async () => {
  if (await send({ command: "cancelPairing" })) byId("pairing-string").focus();
};
byId("unpair").onclick = () => askToUnpair(true);
byId("keep-pairing").onclick = () => askToUnpair(false);
byId("confirm-unpair").onclick = async () => {
  askToUnpair(false);
  if (await send({ command: "unpair" })) byId("pairing-string").focus();
};

function askToUnpair(isAsking: boolean): void {
  byId("unpair-question").hidden = !isAsking;
  byId(isAsking ? "keep-pairing" : "unpair").focus();
}
