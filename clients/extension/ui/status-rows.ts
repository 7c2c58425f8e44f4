// The lower part of the status card, which is the same in the popup and the settings.

import { create } from "./dom.ts";

const DISCONNECT_HINT = "Agents no longer find this browser, until you press Start";

export function createStatusRows(): HTMLElement[] {
  const disconnect = { ...button("disconnect", "Disconnect"), title: DISCONNECT_HINT };
  return [
    row(
      { id: "while-started", className: "row hint" },
      part("span", { id: "stop-hint", className: "grow" }),
      part("button", { ...disconnect, className: "link" }),
    ),
    // Under Stop, which must not move as agents come and go.
    row(
      { id: "questions", className: "warning row" },
      part("span", { id: "question-count", className: "grow" }),
      part("button", button("show-questions", "Show")),
    ),
    part("ul", { id: "working", className: "rows", ariaLabel: "Agents at work" }),
    part("ul", { id: "own-tabs", className: "rows", ariaLabel: "Agents with tabs of their own" }),
    row({ id: "pairing-problem", className: "warning", role: "alert" }),
    row({ id: "presets-problem", className: "warning" }),
    row({ id: "policy-problem", className: "warning" }),
    row({ id: "error", className: "problem", role: "alert" }),
    row({ id: "worker-error", className: "problem", role: "alert" }),
  ];
}

function part(tag: "p" | "span" | "button" | "ul", properties: Partial<HTMLElement>): HTMLElement {
  return Object.assign(create(tag), properties);
}

/** Hidden until it has something to say. */
function row(properties: Partial<HTMLElement>, ...children: HTMLElement[]): HTMLElement {
  const element = part("p", { ...properties, hidden: true });
  element.append(...children);
  return element;
}

function button(id: string, textContent: string) {
  return { id, textContent, type: "button" };
}
