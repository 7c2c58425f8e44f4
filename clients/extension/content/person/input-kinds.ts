// Says what a key or a click of the person's could have set off. Someone who only looks at what an
// agent did has sent nothing, so what the page sends later is still the agent's doing.

import type { InputKind } from "../../protocol/input.ts";
import {
  hasAgentActedLast,
  isFromPerson,
  onPersonInput,
  setInputKind,
} from "../input/attribution.ts";
import { ancestry, isEditable, isTextInput } from "../lib/dom.ts";
import { isControl } from "../tree/roles.ts";

const MOVES_THE_VIEW = /^(Arrow\w+|Page\w+|Home|End|Tab|Escape| )$/;

/** The control of the agent's last click or key. */
let agentsControl: WeakRef<Element> | undefined;

export function watchInputKinds(signal: AbortSignal): void {
  onPersonInput((event) => setInputKind(kindOf(event)), signal);
  const noteAgents = (event: Event) => {
    const target = targetOf(event);
    if (target && hasAgentActedLast() && !isFromPerson(event))
      agentsControl = new WeakRef(controlAround(target) ?? target);
  };
  for (const type of ["pointerdown", "keydown"])
    addEventListener(type, noteAgents, { capture: true, signal });
}

function kindOf(event: Event): InputKind {
  const target = targetOf(event);
  const control = target && controlAround(target);
  const takesText = isTextInput(control) || isEditable(control);
  const press = (control ?? target) === agentsControl?.deref() ? "repeat" : "press";
  if (event instanceof KeyboardEvent) {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (event.key === "Enter" || (event.key === " " && control && !takesText)) return press;
    if (isShortcut) return "press";
    return !control && MOVES_THE_VIEW.test(event.key) ? "look" : "edit";
  }
  if (event.type !== "pointerdown") return takesText ? "edit" : "press";
  if (takesText) return "edit";
  return control || press === "repeat" ? press : "look";
}

function targetOf(event: Event): Element | undefined {
  const [target] = event.composedPath();
  return target instanceof Element ? target : undefined;
}

function controlAround(target: Element): Element | undefined {
  const around = ancestry(target);
  const isPointedAt = (at: Element) => getComputedStyle(at).cursor === "pointer";
  return (
    around.find((at) => isControl(at) || at.matches("label, summary, canvas, [onclick]")) ??
    around.findLast(isEditable) ??
    (isPointedAt(target) ? around.findLast(isPointedAt) : undefined)
  );
}
