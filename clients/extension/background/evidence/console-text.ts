// A console call as one line. Of an object, only the fields that describe an error keep their value.

import { normalizeSpace } from "../../protocol/tree.ts";

/** The debugger's description of a value. */
export interface RemoteObject {
  type: string;
  subtype?: string;
  value?: unknown;
  description?: string;
  preview?: { properties: { name: string; type: string; value?: string }[] };
}

export const INLINE_SCRIPT_REFUSED = "The Content Security Policy refused an inline script";

const BROWSER_MESSAGES: [pattern: RegExp, message: string][] = [
  [/inline (script|event handler)/, INLINE_SCRIPT_REFUSED],
  [/^WebSocket is already in CLOS/, "The page sent on a closed WebSocket"],
];
const ERROR_FIELD = /^(message|msg|error|name|code|status|statusText|detail|reason)$/;
const MAX_ARGUMENTS = 10;
const STACK_FRAME = /^ +at (?!.*\/node_modules\/).*?(https?:\/\/\S+?):(\d{1,9}):\d+\)?$/m;
const MAX_STACK_LENGTH = 5000;

/** The browser's own errors, reworded: its text quotes URLs and whole policies. */
export function textOfBrowserMessage(text: string): string | undefined {
  return /report.only/i.test(text)
    ? undefined
    : BROWSER_MESSAGES.find(([pattern]) => pattern.test(text))?.[1];
}

export function textOfArguments(values: RemoteObject[]): string {
  const [first = "", ...rest] = values.slice(0, MAX_ARGUMENTS).map(textOfValue);
  const filled = first.replace(/%[sdifoOc]\b|%c/g, (mark) => {
    const value = rest.shift();
    return mark === "%c" ? "" : (value ?? mark);
  });
  return normalizeSpace([filled, ...rest].join(" "));
}

/** Where the app's own code made an error. The line that logged it is often a framework's. */
export function locationOfError(
  values: RemoteObject[],
): { file: string; line: number } | undefined {
  const stack = values.find(({ subtype }) => subtype === "error")?.description ?? "";
  const [, file, line] = STACK_FRAME.exec(stack.slice(0, MAX_STACK_LENGTH)) ?? [];
  return file ? { file, line: Number(line) } : undefined;
}

function textOfValue({ type, subtype, value, description = "", preview }: RemoteObject): string {
  if (subtype === "error") return description.split(/\n\s+at /, 1)[0] ?? "";
  if (type === "function") return "function";
  if (type !== "object" || subtype === "null")
    return String(value ?? (description || subtype || type));
  if (!preview || subtype) return /^\w+(\(\d+\))?/.exec(description)?.[0] ?? "object";
  const fields = preview.properties.map(({ name, type, value = "" }) => {
    // The debugger cuts a long value in the middle, where a secret would go unrecognised.
    const isShown = ERROR_FIELD.test(name) && !value.includes("…");
    return `${name}: ${isShown ? value : type}`;
  });
  return `{${fields.join(", ")}}`;
}
