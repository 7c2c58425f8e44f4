// A step in plain words, for the person to approve.

import type { Step } from "../../protocol/generated.ts";
import type { Phrase, Sentence } from "../../protocol/prompts.ts";
import { isCardNumber, namesSecret } from "../../protocol/secret-words.ts";
import { meansOn } from "../engine/targets/compare-text.ts";
import type { Fingerprint } from "../engine/targets/fingerprint.ts";
import {
  destinationOf,
  fieldsOf,
  hasTarget,
  type Locator,
  wordingOf,
} from "../engine/targets/targets.ts";
import { clip } from "../privacy/clip.ts";
import { shownArguments } from "../privacy/tool-arguments.ts";
import { accepts } from "../tab/dialogs.ts";
import { describeViewport } from "../tab/viewport.ts";
import type { TreeNode } from "../view/nodes.ts";
import { closest, findAll, hasState, isField, keyOf } from "../view/nodes.ts";

const MASK = "••••••••";
const MAX_FORM_FIELDS = 30;
const MAX_VALUE_LENGTH = 2000;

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
  cell: "the cell",
};

/** What the page and the browser know about a step. */
export interface StepFacts {
  fingerprintFor(locator: Locator): Fingerprint | undefined;
  choiceFor(locator: Locator, value: string): string;
  fileNames: string[];
  /** The element that the step acts on, and the fields that the batch has filled by then. */
  receiver: TreeNode | undefined;
  filled: Set<string>;
  /** The element that a key would go to, if that is known. */
  focused?: Fingerprint;
}

export type Part = string | Phrase | Part[] | undefined | false;

/** Gives a step's sentence. `target` holds the words for its element. */
export type Describe = (context: {
  step: Step;
  target: Part;
  fingerprint: Fingerprint | undefined;
  facts: StepFacts;
}) => Part;

function say(...parts: Part[]): Sentence {
  return parts.flatMap((part) => {
    if (!part) return [];
    if (typeof part === "string") return [{ text: part }];
    return Array.isArray(part) ? say(...part) : [part];
  });
}

export const quoted = (text: string): Phrase => ({ text, quotes: "value" });
const named = (text: string): Phrase => ({ text, quotes: "element" });

function element(locator: Locator, fingerprint: Fingerprint | undefined): Part {
  if (!fingerprint) {
    const wording = wordingOf(locator);
    return [
      wording ? named(wording) : "an element",
      locator.within && ["in", named(locator.within)],
      "(not on the page yet)",
    ];
  }
  const noun = NOUNS[fingerprint.role];
  return [
    fingerprint.name ? [noun, named(fingerprint.name)] : `${noun ?? "an element"} that has no name`,
    fingerprint.context && fingerprint.namesRecord() && ["in", named(fingerprint.context)],
    fingerprint.href && ["which leads to", named(fingerprint.href)],
    fingerprint.embeddedOrigin && `(embedded from ${fingerprint.embeddedOrigin})`,
  ];
}

function value(values: string[], locator: Locator, fingerprint: Fingerprint | undefined): Part {
  if (fingerprint ? fingerprint.isSecret : namesSecret(wordingOf(locator) ?? ""))
    return quoted(MASK);
  return values.some(Boolean)
    ? values.map((text) => quoted(isCardNumber(text) ? MASK : text))
    : "nothing";
}

export function sentencesFor(step: Step, facts: StepFacts, describe: Describe): Sentence[] {
  const fingerprint = hasTarget(step) ? facts.fingerprintFor(step) : undefined;
  const target = element(step, fingerprint);
  const sentences = step.fields
    ? fieldsOf(step).map(([locator, values]) => say(setting(locator, values, facts), manner(step)))
    : [
        say(
          describe({ step, target, fingerprint, facts }),
          manner(step),
          formContents(step, facts),
        ),
      ];
  const answer = step.promptText === undefined ? "answer OK" : ["answer", quoted(step.promptText)];
  return accepts(step) ? [...sentences, say("If the page asks to confirm,", answer)] : sentences;
}

/** What the fields that go with several actions add to a step. */
function manner({ modifiers = [], repeat = 1, format, all, next, optional }: Step): Part {
  return [
    modifiers.length > 0 && `while holding ${[...new Set(modifiers)].join(" and ")}`,
    repeat > 1 && `${repeat} times`,
    format === "markdown" && "as formatted text",
    all && "with all its rows",
    format === "csv" && "as a CSV file",
    next && ["and click", named(next), "for each further page"],
    optional && "if it is there",
  ];
}

function setting(locator: Locator, values: string[], facts: StepFacts): Sentence {
  const fingerprint = facts.fingerprintFor(locator);
  if (/^(checkbox|switch|radio)$/.test(fingerprint?.role ?? "")) {
    return say(meansOn(values[0] ?? "") ? "Turn on" : "Turn off", element(locator, fingerprint));
  }
  const chosen = values.map((given) => facts.choiceFor(locator, given));
  return say("Set", element(locator, fingerprint), "to", value(chosen, locator, fingerprint));
}

/** What a step would send that the batch does not fill in itself. A change voids the approval. */
function formContents({ action }: Step, { receiver, filled }: StepFacts): Part {
  const maySend = action === "submit" || action === "press" || receiver?.role === "button";
  const form = maySend && closest(receiver, (at) => at.role === "form");
  if (!form) return undefined;
  const entries = findAll(form, (field) => isField(field) && !filled.has(keyOf(field)))
    .filter((field) => field.value || hasState(field, "filled") || hasState(field, "checked"))
    .slice(0, MAX_FORM_FIELDS)
    .map((field) => {
      const shown = hasState(field, "secret") ? MASK : clip(field.value || "on", MAX_VALUE_LENGTH);
      return [named(field.name ?? ""), "set to", quoted(shown)];
    });
  return entries.length > 0 && ["in a form that already has", entries];
}

export const describeFill: Describe = ({ step, target, fingerprint, facts }) =>
  // In a text field, these may be the words of a passage.
  step.values && fingerprint?.role === "textbox"
    ? ["Select", value(step.values, step, fingerprint), "in", target]
    : setting(step, step.values ?? [step.value ?? ""], facts);

export const describeType: Describe = ({ step, fingerprint, facts }) => {
  const receiver = hasTarget(step) ? fingerprint : facts.focused;
  const isKnown = hasTarget(step) || receiver;
  const place = isKnown ? element(step, receiver) : "whatever has the cursor";
  return [
    ["Type", value([step.value ?? ""], step, receiver), "into", place],
    step.replace && ["in place of", value([step.replace], step, receiver)],
  ];
};

export const describePress: Describe = ({ step, fingerprint, facts }) => {
  const { key = "" } = step;
  const receiver = hasTarget(step) ? fingerprint : facts.focused;
  const shown = [...key].length === 1 ? value([key], step, receiver) : quoted(key);
  return ["Press the key", shown, (hasTarget(step) || receiver) && ["in", element(step, receiver)]];
};

export const describeDrag: Describe = ({ step, target, facts }) => {
  const { position = "inside" } = step;
  const destination = destinationOf(step);
  const place = position === "inside" ? "onto" : `to just ${position}`;
  return ["Drag", target, place, element(destination, facts.fingerprintFor(destination))];
};

export const describeUpload: Describe = ({ step, target, facts: { fileNames } }) => {
  const files = fileNames.length
    ? fileNames.map(quoted)
    : step.files
      ? "a file"
      : "a file that you pick";
  return ["Upload", files, "with", target];
};

export const describeViewportStep: Describe = ({ step }) => {
  const wanted = describeViewport(step);
  return wanted
    ? ["Show this tab as", quoted(wanted), "while it works there"]
    : "Give this tab its own size, colours and language back";
};

export const describeToolCall: Describe = ({ step }) => {
  const given = shownArguments(step);
  return ["Run the page's tool", named(step.name ?? ""), !!given && ["with", quoted(given)]];
};
