// A toast may be gone before anybody looks, so it is reported as it appears.

import { notify, onDisconnect } from "../lib/connection.ts";
import { visibleText } from "../tree/index.ts";

const TOAST =
  "[role=alert], [role=status], [aria-live=polite], [aria-live=assertive], [class*=toast i], [class*=snackbar i]";
const MAX_RECORDS = 100;
const MAX_ELEMENTS = 40;
const MAX_TOAST_LENGTH = 300;

const lastText = new WeakMap<Element, string>();

const observer = new MutationObserver((records) => reportToasts(records, []));
onDisconnect(() => observer.disconnect());

/** For a page that is diagnosed, in which no step may have acted yet. */
export function watchToasts(): void {
  observer.observe(document, { subtree: true, childList: true, characterData: true });
}

/** `drawn` are new elements that no record covers. */
export function reportToasts(records: MutationRecord[], drawn: Element[]): void {
  const candidates = new Set<Element | null | undefined>(
    drawn.map((element) => element.closest(TOAST) ?? element.querySelector(TOAST)),
  );
  for (const { type, target, addedNodes } of records.slice(0, MAX_RECORDS)) {
    const added = [...addedNodes].slice(0, 5).filter((node) => node instanceof Element);
    for (const element of added)
      candidates.add(element.closest(TOAST) ?? element.querySelector(TOAST));
    const changed = target instanceof Element ? target : target.parentElement;
    if (type === "attributes") {
      if (changed?.matches(TOAST)) candidates.add(changed);
    } else if (!added.length) {
      candidates.add(changed?.closest(TOAST));
    }
  }
  for (const toast of candidates) {
    if (!toast?.isConnected || toast.getElementsByTagName("*").length > MAX_ELEMENTS) continue;
    // A modal stays until it is answered, and the delta shows it.
    if (toast.matches("[aria-modal=true]")) continue;
    const text = toast.checkVisibility() ? visibleText(toast) : "";
    if (text && text !== lastText.get(toast) && text.length <= MAX_TOAST_LENGTH) {
      notify({ notice: "toast", text });
    }
    lastText.set(toast, text);
  }
}
