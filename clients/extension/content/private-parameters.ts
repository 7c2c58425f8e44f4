// A form sent by GET writes its hidden and secret fields into the next page's address.

import { notify } from "./link.ts";
import { isSecret } from "./secrets.ts";

export function watchPrivateParameters(signal: AbortSignal): void {
  addEventListener("formdata", tellNames, { capture: true, signal });
  // Seen once as secret, a field stays so when a toggle shows it or swaps it for another.
  addEventListener("input", ({ target }) => target instanceof Element && isSecret(target), {
    capture: true,
    signal,
  });
}

function tellNames({ target }: Event): void {
  if (!(target instanceof HTMLFormElement)) return;
  const names = [...target.querySelectorAll<HTMLInputElement>("[name]")]
    .filter((field) => field.type === "hidden" || isSecret(field))
    .map((field) => field.name);
  const action = new URL(target.getAttribute("action") ?? "", document.baseURI).href;
  if (names.length) notify({ notice: "private parameters", action, names });
}
