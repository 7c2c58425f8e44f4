// What the page draws outside a field while text goes in. A terminal repeats the text on its command
// line, and runs that only on the Enter key, so a newline in the text is lost there.

import { onDisconnect } from "../lib/connection.ts";
import { ancestry, contains, isTextInput, isVisible, kindOf } from "../lib/dom.ts";

const MAX_REDRAWN = 100;
const MAX_WRAPPERS = 3;

const terminals = new WeakSet<Element>();
const observer = new MutationObserver(noteRedrawn);
let echo: { field: Element; text: string; redrawn: Set<Element>; isFresh: boolean } | undefined;
onDisconnect(() => {
  observer.disconnect();
  echo = undefined;
});

/** Call before the text goes in. */
export function watchEcho(field: Element, text: string): void {
  noteRedrawn(observer.takeRecords());
  observer.disconnect();
  // A newline on its own ends the line that was typed before it.
  const earlier = echo?.field === field && text.startsWith("\n") ? echo : undefined;
  const redrawn = earlier?.redrawn ?? new Set();
  echo = { field, text: (earlier?.text ?? "") + text, redrawn, isFresh: true };
  for (const root of [document, field.getRootNode()])
    observer.observe(root, { subtree: true, childList: true, characterData: true });
}

function noteRedrawn(records: MutationRecord[]): void {
  for (const { target, addedNodes } of records) {
    for (const node of [target, ...addedNodes]) {
      const element = node instanceof Element ? node : node.parentElement;
      if (!echo || !element || contains(echo.field, element)) continue;
      echo.isFresh = false;
      if (echo.redrawn.size < MAX_REDRAWN) echo.redrawn.add(element);
    }
  }
}

/** Whether the page has drawn anything since the text began to go in, or since the last call. */
export function takeRedrawn(): boolean {
  noteRedrawn(observer.takeRecords());
  const wasRedrawn = !echo?.isFresh;
  if (echo) echo.isFresh = true;
  return wasRedrawn;
}

/** Whether the field takes keys for a command line, as far as is known by now. */
export function isTerminal(field: Element): boolean {
  if (!isTextInput(field) || field.type === "password") return false;
  if (terminals.has(field) || field.matches(".xterm-helper-textarea")) return true;
  if (field instanceof HTMLInputElement || field.ariaMultiLine === "false")
    return !isVisible(field) || followsOutput(field);
  if (echo?.field !== field || !/\S.*\n/s.test(echo.text)) return false;
  noteRedrawn(observer.takeRecords());
  const { text, redrawn } = echo;
  if ([...redrawn].some((element) => showsAsOneLine(element, text, field.value)))
    terminals.add(field);
  return terminals.has(field);
}

function followsOutput(field: Element): boolean {
  return ancestry(field)
    .slice(0, MAX_WRAPPERS)
    .some((at) => at.previousElementSibling?.matches("pre, [role=log]"));
}

/** A preview that wraps text as prose may drop a newline too, so only preformatted text counts. */
function showsAsOneLine(element: Element, text: string, value: string): boolean {
  if (!isVisible(element) || !/^(pre|break)/.test(getComputedStyle(element).whiteSpace))
    return false;
  const line = ancestry(element).find((at) => !/^inline/.test(getComputedStyle(at).display));
  if (!(line instanceof HTMLElement)) return false;
  // What follows the text may be a cursor.
  const shown = line.innerText.replaceAll("\u00a0", " ").replace(/[ ▀-▟]$/, "");
  const joined = text.replaceAll("\n", "").trimEnd();
  if (!shown.trimEnd().endsWith(joined) || /\n\s*$/.test(shown)) return false;
  if (value.trim().includes("\n") && shown.includes(value.trim())) return false;
  if (text.trim().includes("\n")) return true;
  // An editor draws the new line in an element of its own, and a preview has no prompt before it.
  const rows = ancestry(line).slice(0, MAX_WRAPPERS);
  const hasNextLine = rows.some(
    (at) => at.nextElementSibling && kindOf(at.nextElementSibling) === kindOf(at),
  );
  return !hasNextLine && shown.trim() !== joined.trim();
}
