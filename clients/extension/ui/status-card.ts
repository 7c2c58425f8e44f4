// The connection's state with its buttons, at the top of both pages.

import type { Overview } from "../protocol/commands.ts";
import { byId, showText } from "./dom.ts";
import { describeStatus } from "./wording.ts";
import { send } from "./worker.ts";

export function drawStatusCard(overview: Overview): void {
  const { status, relay, presetsProblem } = overview;
  const { headline, explanation } = describeStatus(overview);
  byId("status").dataset.state = status.state;
  showText("headline", headline);
  showText("explanation", explanation);
  showText("presets-problem", presetsProblem && `presets.json was not used. ${presetsProblem}`);

  // One button for both, so that it keeps the keyboard's focus.
  const stopped = status.state === "disconnected";
  const toggle = byId("toggle");
  showText("toggle", relay.token && (stopped ? "Start" : "Stop"));
  toggle.classList.toggle("primary", stopped);
  toggle.onclick = () => send({ command: stopped ? "start" : "disconnect" });

  const retry = byId("retry");
  retry.hidden = status.state !== "failed";
  retry.onclick = () => {
    toggle.focus();
    return send({ command: "start" });
  };
}
