// Firefox blocks the tab that a synthetic click opens, and its event does not give the URL. See
// test_a_form_is_never_sent_twice.

import { DIALOG_EVENTS } from "../../protocol/page-events.ts";
import { notify } from "../lib/connection.ts";
import { isLink } from "../lib/dom.ts";

export function watchBlockedPopups(signal: AbortSignal): void {
  const options = { capture: true, signal };
  let wanted = "";
  const listen = (type: string, urlOf: (event: Event) => string) =>
    addEventListener(type, (event) => (wanted = urlOf(event)), options);
  listen("click", (event) => event.composedPath().find(isLink)?.href ?? "");
  listen("submit", () => "");
  listen(DIALOG_EVENTS.opensWindow, (event) => String((event as CustomEvent).detail));
  addEventListener(
    "DOMPopupBlocked",
    ({ isTrusted }) => {
      if (!isTrusted) return;
      const url = wanted && URL.parse(wanted, document.baseURI)?.href;
      notify({ notice: "blocked popup", url: url ?? "" });
      wanted = "";
    },
    options,
  );
}
