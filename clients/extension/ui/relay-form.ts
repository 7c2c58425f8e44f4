// The settings page's form for the relay's address, the token and the label.

import type { Overview } from "../protocol/commands.ts";
import { looksLikePairingString } from "../protocol/pairing-string.ts";
import {
  isUnencrypted,
  RELAY_FIELDS,
  type RelaySettings,
  VALIDATORS,
} from "../protocol/settings.ts";
import { byId, showText } from "./dom.ts";
import { pairIfPasted, takePairingString } from "./pair-form.ts";
import { isSetUp } from "./wording.ts";
import { send } from "./worker.ts";

const form = byId<HTMLFormElement>("relay-form");
const sharedToken = byId<HTMLDetailsElement>("shared-token");
const input = (field: keyof RelaySettings) => byId<HTMLInputElement>(field);

let edited = false;
let disconnected = true;
let isPaired = false;
let saved: RelaySettings = { url: "", token: "", label: "" };

export function drawRelayForm(overview: Overview): void {
  const { relay, status, pairing, pairingProblem } = overview;
  saved = relay;
  isPaired = pairing !== undefined;
  disconnected = status.state === "disconnected";
  showText("save", disconnected && !isPaired ? "Save and start" : "Save");
  byId("save-only").hidden = !disconnected || isPaired;
  sharedToken.hidden = isPaired;
  if (relay.token) sharedToken.open = true;
  drawButtons();
  const hasFailed = status.state === "failed" || !!pairingProblem;
  if (hasFailed || !isSetUp(overview) || pairing?.confirmed === false)
    byId<HTMLDetailsElement>("connection").open = true;
  if (edited) return;
  for (const field of RELAY_FIELDS) input(field).value = relay[field];
  warnIfUnencrypted();
}

sharedToken.ontoggle = drawButtons;

/** One way to go on stands out: Pair, until the person turns to the shared token. */
function drawButtons(): void {
  byId("save-buttons").hidden = !isPaired && !sharedToken.open;
  byId("pair").className = isPaired || sharedToken.open ? "" : "primary";
}

form.oninput = ({ target }) => {
  const typedIn = target as HTMLInputElement;
  if (looksLikePairingString(typedIn.value)) {
    takePairingString(typedIn.value);
    typedIn.value = saved[typedIn.id as keyof RelaySettings];
    return;
  }
  edited = true;
  showText("saved");
  warnIfUnencrypted();
  const field = RELAY_FIELDS.find((name) => input(name) === target);
  if (field) showProblem(field, undefined);
};

form.onsubmit = async (event) => {
  event.preventDefault();
  const relay = entered();
  const shouldStart = disconnected && !isPaired && event.submitter !== byId("save-only");
  // The name is in this form, so whoever pastes a pairing string and then names the browser ends here.
  if (shouldStart && !relay.token && pairIfPasted()) return;
  if (!isPaired && !sharedToken.open) return byId("pairing-string").focus();

  for (const field of isPaired ? (["label"] as const) : RELAY_FIELDS)
    showProblem(field, VALIDATORS[field](relay[field]));
  const invalid = (isPaired ? [input("label")] : RELAY_FIELDS.map(input)).find(
    ({ ariaInvalid }) => ariaInvalid === "true",
  );
  if (invalid) return invalid.focus();

  const { label } = relay;
  if (!(await send(isPaired ? { command: "rename", label } : { command: "save", relay }))) return;
  edited = false;
  showText("saved", "Saved.");
  if (shouldStart) await send({ command: "start" });
  byId("status").scrollIntoView({ block: "nearest" });
};

byId("reveal").onclick = () => {
  const reveal = input("token").type === "password";
  input("token").type = reveal ? "text" : "password";
  showText("reveal", reveal ? "Hide" : "Show");
};

function entered(): RelaySettings {
  const text = (field: keyof RelaySettings) => input(field).value.trim();
  return { url: text("url"), token: text("token"), label: text("label") };
}

function showProblem(field: keyof RelaySettings, problem: string | undefined): void {
  showText(`${field}-problem`, problem);
  input(field).ariaInvalid = String(problem !== undefined);
}

function warnIfUnencrypted(): void {
  byId("unencrypted").hidden = !isUnencrypted(entered().url);
}
