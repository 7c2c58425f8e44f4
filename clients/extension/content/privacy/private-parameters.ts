// A form sent by GET writes its hidden and secret fields into the next page's address.

import { MAY_BE_A_TOKEN } from "../../protocol/secret-values.ts";
import { notify } from "../lib/connection.ts";
import { isSecret } from "./secret-fields.ts";

export function watchPrivateParameters(signal: AbortSignal): void {
  const options = { capture: true, signal };
  addEventListener("formdata", reportFields, options);
  addEventListener("input", noteField, options);
}

/** Seen once as secret, a field stays so when the page shows, swaps, empties or removes it. */
function noteField(event: Event): void {
  const [field] = event.composedPath();
  if (field instanceof Element) isSecret(field);
}

function reportFields({ target }: Event): void {
  if (!(target instanceof HTMLFormElement)) return;
  const fields = [...target.querySelectorAll<HTMLInputElement>("[name]")].flatMap(
    (field): [string, string?][] => {
      if (field.type !== "hidden") return isSecret(field) ? [[field.name]] : [];
      // Only this very value, since links use the same name for others.
      return MAY_BE_A_TOKEN.test(field.value) ? [[field.name, field.value]] : [];
    },
  );
  const action = new URL(target.getAttribute("action") ?? "", document.baseURI).href;
  if (fields.length) notify({ notice: "private parameters", action, fields });
}
