// The validation messages that a page's own script shows beside the fields that it rejects.

import { ancestry, contains, isVisible } from "../lib/dom.ts";
import { visibleText } from "../tree/index.ts";
import { isRed, textColourOf } from "../visibility/colours.ts";

interface ValidationMessage {
  field: Element;
  message: Element;
  text: string;
  /** Its markup calls it an error. Otherwise it is only red. */
  isMarked: boolean;
}

export const ERROR_MARKUP =
  "[class*=error i], [class*=invalid i], [class*=danger i], [id*=error i]";
const ERROR_WORDS =
  /required|invalid|must|wrong|incorrect|fail|error|already|please|\bnot\b|n['’]t/i;
const SUCCESS_WORDS = /thank|success|\b(saved|sent|added|updated)\b/i;
const MAX_MESSAGE_LENGTH = 300;

/** The value that each field had when it was last rejected, and the message. */
const rejected = new WeakMap<Element, { value: string; text: string }>();

/** Tells the messages that one submission caused from those that were there before. */
export class ValidationMessages {
  private readonly before: ValidationMessage[];
  private readonly pageText = document.body.innerText;
  private readonly rewritten = new Set<Node>();

  constructor(form: Element, fields: Element[], signal: AbortSignal) {
    this.before = messagesIn(form, fields);
    const observer = new MutationObserver((records) => {
      for (const { target } of records) this.rewritten.add(target);
    });
    observer.observe(form, { subtree: true, childList: true });
    signal.addEventListener("abort", () => observer.disconnect());
  }

  get isPageTextTheSame(): boolean {
    return document.body.innerText === this.pageText;
  }

  /** `maybeSent`: a request went out, or the form was emptied. */
  current(form: Element, fields: Element[], maybeSent: boolean): ValidationMessage[] {
    const isOld = ({ field, text }: ValidationMessage) =>
      this.before.some(
        (old) => old.text === text && (old.field === field || !old.field.isConnected),
      );
    const candidates = messagesIn(form, fields).filter(
      (each) =>
        each.isMarked ||
        rejected.get(each.field)?.text === each.text ||
        (!isOld(each) && (!maybeSent || ERROR_WORDS.test(each.text))),
    );
    const answersThisTry = (candidate: ValidationMessage) => {
      if (!isOld(candidate) || this.rewritten.has(candidate.message)) return true;
      // Some pages leave an old message up after a success, so one sign alone is too little.
      const signsOfRefusal = [
        !maybeSent,
        this.isPageTextTheSame,
        rejected.get(candidate.field)?.value === valueIn(candidate.field),
      ];
      return signsOfRefusal.filter(Boolean).length >= 2;
    };
    if (!candidates.some(answersThisTry)) return [];
    for (const { field, text } of candidates) rejected.set(field, { value: valueIn(field), text });
    return candidates;
  }
}

function valueIn(field: Element): string {
  const { value, checked } = field as HTMLInputElement;
  return `${checked} ${value}`;
}

function messagesIn(form: Element, fields: Element[]): ValidationMessage[] {
  return [...form.querySelectorAll("*")].flatMap((message) => {
    const hasWords = [...message.childNodes].some(
      (node) => node instanceof Text && /\p{L}/u.test(node.data),
    );
    if (!hasWords || message.closest("a, button, select, textarea, [role=button]")) return [];
    if (!isVisible(message)) return [];
    const marked = message.closest(ERROR_MARKUP);
    const isMarked = !!marked && !fields.some((field) => contains(marked, field));
    const [red = 0, green = 0, blue = 0] = textColourOf(message);
    const isGreen = green > red + 40 && green > blue;
    if (!(isMarked ? !isGreen : isRed([red, green, blue]))) return [];
    const text = visibleText(message);
    const isSuccess = SUCCESS_WORDS.test(text) && !ERROR_WORDS.test(text);
    if (!text || text.length > MAX_MESSAGE_LENGTH || isSuccess) return [];
    const field = fieldBeside(message, fields);
    return field ? { field, message, text, isMarked } : [];
  });
}

/** In the smallest wrapper that has fields: the last one before the message, else the first. */
function fieldBeside(message: Element, fields: Element[]): Element | undefined {
  for (const wrapper of ancestry(message)) {
    const inside = fields.filter((field) => contains(wrapper, field));
    const precedes = (field: Element) =>
      ancestry(field).some(
        (at) =>
          at.getRootNode() === message.getRootNode() &&
          at.compareDocumentPosition(message) === Node.DOCUMENT_POSITION_FOLLOWING,
      );
    if (inside.length) return inside.findLast(precedes) ?? inside[0];
  }
  return undefined;
}
