// A step in plain words, for the person to approve.

import type { Step } from "../../../protocol/generated.ts";
import type { Phrase, Sentence } from "../../../protocol/prompts.ts";
import { isCardNumber, namesSecret } from "../../../protocol/secret-words.ts";
import { meansOn } from "../targets/compare-text.ts";
import type { Fingerprint } from "../targets/fingerprint.ts";
import { destinationOf, fieldLocators } from "../targets/locators.ts";
import type { Locator } from "../targets/targets.ts";
import type { FormEntry } from "./form-contents.ts";

const MASK = "••••••••";

const NOUNS: Record<string, string> = {
  button: "the button",
  link: "the link",
  textbox: "the field",
  searchbox: "the search field",
  spinbutton: "the field",
  checkbox: "the checkbox",
  switch: "the switch",
  radio: "the option",
  option: "the option",
  combobox: "the list",
  listbox: "the list",
  menuitem: "the menu item",
  tab: "the tab",
  slider: "the slider",
  file: "the file field",
  form: "the form",
  row: "the row",
};

/** What the page and the browser know about a step. */
export interface Facts {
  pinOf(aim: Locator): Fingerprint | undefined;
  choiceFor(aim: Locator, value: string): string;
  fileNames: string[];
  form: FormEntry[];
  /** The element that a key would go to, if that is known. */
  focused?: Fingerprint;
}

type Part = string | Phrase | Part[] | undefined | false;

function say(...parts: Part[]): Sentence {
  return parts.flatMap((part) => {
    if (!part) return [];
    return typeof part === "string"
      ? [{ text: part }]
      : Array.isArray(part)
        ? say(...part)
        : [part];
  });
}

const quoted = (text: string): Phrase => ({ text, quotes: "value" });
const named = (text: string): Phrase => ({ text, quotes: "element" });

function wordingOf(aim: Locator): string | undefined {
  return aim.label ?? aim.text ?? aim.name;
}

function element(aim: Locator, fingerprint: Fingerprint | undefined): Part {
  if (!fingerprint) {
    const wording = wordingOf(aim);
    return [
      wording ? named(wording) : "an element",
      aim.within && ["in", named(aim.within)],
      "(not on the page yet)",
    ];
  }
  const noun = NOUNS[fingerprint.role];
  return [
    fingerprint.name ? [noun, named(fingerprint.name)] : `${noun ?? "an element"} that has no name`,
    fingerprint.context && ["in", named(fingerprint.context)],
    fingerprint.href && ["which leads to", named(fingerprint.href)],
    fingerprint.embeddedOrigin && `(embedded from ${fingerprint.embeddedOrigin})`,
  ];
}

function value(values: string[], aim: Locator, fingerprint: Fingerprint | undefined): Part {
  if (fingerprint ? fingerprint.isSecret : namesSecret(wordingOf(aim) ?? "")) return quoted(MASK);
  return values.some(Boolean)
    ? values.map((text) => quoted(isCardNumber(text) ? MASK : text))
    : "nothing";
}

export function sentencesFor(step: Step, facts: Facts): Sentence[] {
  const sentences = step.fields
    ? fieldLocators(step).map((aim, index) =>
        setting(aim, step.fields?.[index]?.slice(1) ?? [], facts),
      )
    : [say(action(step, facts), holding(facts.form))];
  const answer = step.promptText === undefined ? "answer OK" : ["answer", quoted(step.promptText)];
  const accepts = step.dialog === "accept" || (step.promptText !== undefined && !step.dialog);
  return accepts ? [...sentences, say("If the page asks to confirm,", answer)] : sentences;
}

function setting(aim: Locator, values: string[], { pinOf, choiceFor }: Facts): Sentence {
  const fingerprint = pinOf(aim);
  if (/^(checkbox|switch|radio)$/.test(fingerprint?.role ?? "")) {
    return say(meansOn(values[0] ?? "") ? "Turn on" : "Turn off", element(aim, fingerprint));
  }
  const chosen = values.map((given) => choiceFor(aim, given));
  return say("Set", element(aim, fingerprint), "to", value(chosen, aim, fingerprint));
}

function holding(form: FormEntry[]): Part {
  const entries = form.map((entry) => [named(entry.name), "set to", quoted(entry.value ?? MASK)]);
  return entries.length > 0 && ["in a form that already has", entries];
}

function action(step: Step, facts: Facts): Part {
  const hasTarget = (step.ref ?? wordingOf(step) ?? step.role ?? step.x) !== undefined;
  const fingerprint = hasTarget ? facts.pinOf(step) : undefined;
  const target = element(step, fingerprint);
  switch (step.action) {
    case "navigate":
      return ["Go to", quoted(step.url ?? "")];
    case "open_tab":
      return ["Open a new tab at", quoted(step.url ?? "")];
    case "back":
    case "forward":
      return `Go ${step.action} one page`;
    case "reload":
      return "Reload the page";
    case "close_tab":
      return "Close the tab";
    case "focus_tab":
      return "Bring the tab to the front";
    case "undo":
      return "Take back its last entry, choice or move to another page in this tab";
    case "click":
      return ["Click", target];
    case "double_click":
      return ["Double-click", target];
    case "right_click":
      return ["Right-click", target];
    case "hover":
      return ["Point at", target];
    case "highlight":
      return ["Highlight", target];
    case "submit":
      return [fingerprint?.role === "form" ? "Send" : "Send the form that holds", target];
    case "fill":
    case "select":
      return setting(step, step.values ?? [step.value ?? ""], facts);
    case "type":
      return [
        "Type",
        value([step.value ?? ""], step, fingerprint),
        "into",
        target,
        step.replace && ["in place of", value([step.replace], step, fingerprint)],
      ];
    case "check":
      return [step.checked ? "Turn on" : "Turn off", target];
    case "press": {
      const receiver = hasTarget ? fingerprint : facts.focused;
      const key =
        [...(step.key ?? "")].length === 1
          ? value([step.key ?? ""], step, receiver)
          : quoted(step.key ?? "");
      return ["Press the key", key, (hasTarget || receiver) && ["in", element(step, receiver)]];
    }
    case "drag": {
      const destination = destinationOf(step);
      const place =
        step.position === "before" || step.position === "after"
          ? `to just ${step.position}`
          : "onto";
      return ["Drag", target, place, element(destination, facts.pinOf(destination))];
    }
    case "upload":
      return [
        "Upload",
        facts.fileNames.length ? facts.fileNames.map(quoted) : "a file that you pick",
        "with",
        target,
      ];
    case "handoff":
      return ["Ask you to take over:", quoted(step.reason ?? "")];
    case "read":
      return hasTarget ? ["Read", target] : "Read the page";
    case "scroll":
      return "Scroll the page";
    case "wait":
    case "expect":
      return "Wait for the page, and check it";
  }
}
