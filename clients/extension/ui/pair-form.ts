// The form for a pairing string, on the first page and in the settings.

import type { Overview } from "../protocol/commands.ts";
import { parsePairingString } from "../protocol/pairing-string.ts";
import { byId, showText } from "./dom.ts";
import { send } from "./worker.ts";

const input = byId<HTMLInputElement>("pairing-string");
const REPLACES = " It ends the present pairing: agents that you let in by a code need a new code.";

let isPaired = false;
let savedLabel = "";

export function drawPairForm({ pairing, relay }: Overview): void {
  isPaired = pairing !== undefined;
  savedLabel = relay.label;
}

/** For one that was pasted into another field. */
export function takePairingString(text: string): void {
  input.value = text;
  input.focus();
  showTarget();
}

/** Presses Pair, if a string was pasted. */
export function pairIfPasted(): boolean {
  const isPasted = input.value.trim() !== "";
  if (isPasted) byId<HTMLFormElement>("pair-form").requestSubmit();
  return isPasted;
}

input.oninput = showTarget;

byId("pair-form").onsubmit = async (event) => {
  event.preventDefault();
  const label = document.querySelector<HTMLInputElement>("#label")?.value.trim() ?? savedLabel;
  const reply = await send({ command: "pair", pairingString: input.value, label }, "pair-problem");
  if (!reply) return input.focus();
  input.value = "";
  showTarget();
  byId("status").scrollIntoView({ block: "nearest" });
};

/** Before the person presses Pair, they see whom it lets in. */
function showTarget(): void {
  showText("pair-problem");
  const url = relayIn(input.value);
  showText(
    "pair-target",
    url &&
      `This connects to ${url}, and lets that bridge’s agents use the sites that you allow. Those that you allowed for an earlier set-up wait until you confirm them. Pair only with a string that you or your administrator made.${isPaired ? REPLACES : ""}`,
  );
}

function relayIn(text: string): string | undefined {
  try {
    // The origin spells an international name in its xn-- form.
    return new URL(parsePairingString(text).url).origin;
  } catch {
    // Whatever is wrong with the string is shown when the person presses Pair.
    return undefined;
  }
}
