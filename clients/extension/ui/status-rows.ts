// The lower part of the status card, which is the same in the popup and the settings.

import { create } from "./dom.ts";

const DISCONNECT_HINT = "Agents no longer find this browser, until you press Start";

export function createStatusRows(): HTMLElement[] {
  const disconnect = { id: "disconnect", type: "button", title: DISCONNECT_HINT } as const;
  return [
    row(
      { id: "while-started", className: "row hint" },
      create("span", { id: "stop-hint", className: "grow" }),
      create("button", { ...disconnect, className: "link" }, "Disconnect"),
    ),
    // Under Stop, which must not move as agents come and go.
    row(
      { id: "questions", className: "warning row" },
      create("span", { id: "question-count", className: "grow" }),
      create("button", { id: "show-questions", type: "button" }, "Show"),
    ),
    create("ul", { id: "working", className: "rows", ariaLabel: "Agents at work" }),
    create("ul", { id: "own-tabs", className: "rows", ariaLabel: "Agents with tabs of their own" }),
    row({ id: "pairing-problem", className: "warning", role: "alert" }),
    row({ id: "presets-problem", className: "warning" }),
    row({ id: "policy-problem", className: "warning" }),
    row({ id: "error", className: "problem", role: "alert" }),
    row({ id: "worker-error", className: "problem", role: "alert" }),
  ];
}

/** Hidden until it has something to say. */
function row(properties: Partial<HTMLElement>, ...children: HTMLElement[]): HTMLElement {
  return create("p", { ...properties, hidden: true }, ...children);
}
