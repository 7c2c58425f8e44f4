// Tells the worker what only the page sees: uncaught errors, blocked pop-ups, and the bytes of a
// download that the page made itself, which the worker cannot fetch.

import { toBase64 } from "../../protocol/base64.ts";
import { LIMITS } from "../../protocol/generated.ts";
import { DIALOG_EVENTS } from "../../protocol/page-events.ts";
import { notify } from "../lib/connection.ts";
import { isLink } from "../lib/dom.ts";

// A message holds 64 MB, and base64 adds a third.
const MAX_BYTES = LIMITS.FILE_BYTES * 0.9;
// More than the browser keeps of a download's URL.
const MAX_URL_LENGTH = 2000;
const MAX_ERROR_LENGTH = 1000;

export function watchNotices(signal: AbortSignal): void {
  window.navigation?.addEventListener("navigate", reportBlob, { signal });
  watchBlockedPopups({ capture: true, signal });
  addEventListener("error", (event) => noteError(event, event.message), { signal });
  addEventListener("unhandledrejection", (event) => noteError(event, event.reason), { signal });
}

/** Only some browsers show these to content scripts. */
function noteError(event: Event, error: unknown): void {
  if (event.isTrusted) notify({ notice: "error", text: String(error).slice(0, MAX_ERROR_LENGTH) });
}

// Firefox blocks the tab that a synthetic click opens, and its event does not give the URL. See
// test_a_form_is_never_sent_twice.
function watchBlockedPopups(options: AddEventListenerOptions): void {
  let wanted = "";
  const listen = (type: string, urlOf: (event: Event) => string) =>
    addEventListener(type, (event) => (wanted = urlOf(event)), options);
  listen("click", (event) => event.composedPath().find(isLink)?.href ?? "");
  listen("submit", () => "");
  listen(DIALOG_EVENTS.opensWindow, (event) => String((event as CustomEvent).detail));
  const report = ({ isTrusted }: Event) => {
    if (!isTrusted) return;
    const url = wanted && URL.parse(wanted, document.baseURI)?.href;
    notify({ notice: "blocked popup", url: url ?? "" });
    wanted = "";
  };
  addEventListener("DOMPopupBlocked", report, options);
}

/** A page revokes a blob's URL right after the click, so the bytes are taken as the download starts. */
async function reportBlob({ destination: { url }, downloadRequest }: NavigateEvent): Promise<void> {
  if (!/^(blob|data):/.test(url)) return;
  if (downloadRequest === null && url.startsWith("blob:") && reportPdfAtOnce(url)) return;
  // Whatever made the fetch fail, there are no bytes to report.
  const blob = await fetch(url).then(
    (response) => response.blob(),
    () => undefined,
  );
  if (!blob || blob.size > MAX_BYTES) return;
  const base64 = toBase64(new Uint8Array(await blob.arrayBuffer()));
  notify({ notice: "blob", url: url.slice(0, MAX_URL_LENGTH), base64 });
}

/** The page is about to give way to the viewer, and would be gone before a fetch had ended. */
function reportPdfAtOnce(url: string): boolean {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  // This charset gives one character for each byte.
  request.overrideMimeType("text/plain; charset=x-user-defined");
  try {
    request.send();
  } catch {
    // The address was revoked, or the page's policy forbids the request.
    return false;
  }
  const text = request.responseText;
  if (!text.startsWith("%PDF-") || text.length > MAX_BYTES) return false;
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  notify({ notice: "blob", url, base64: toBase64(bytes) });
  return true;
}
