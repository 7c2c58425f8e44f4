// The set-up page's list of grants, and the form that adds one.

import type { Overview } from "../protocol/commands.ts";
import type { Grant, Level } from "../protocol/grant-rules.ts";
import { byId, create } from "./dom.ts";
import { LEVEL_NAMES } from "./wording.ts";
import { send } from "./worker.ts";

let drawn = "";

export function drawSiteList({ grants }: Overview): void {
  // Rebuilding the rows for a change elsewhere would take the keyboard's focus away.
  if (JSON.stringify(grants) === drawn) return;
  drawn = JSON.stringify(grants);
  byId("no-sites").hidden = grants.length > 0;
  const sorted = grants.toSorted((a, b) => a.origin.localeCompare(b.origin));
  byId("sites").replaceChildren(...sorted.map(row));
}

byId("site-form").onsubmit = async (event) => {
  event.preventDefault();
  const input = byId<HTMLInputElement>("new-site");
  const text = input.value.trim();
  const origin = text === "" || text === "*" || text.includes("://") ? text : `https://${text}`;
  const level = byId<HTMLSelectElement>("new-level").value as Level;
  if (await send({ command: "setGrant", grant: { origin, level }, duration: "always" }, "site-problem")) {
    input.value = "";
  }
};

function row(grant: Grant): HTMLElement {
  const site = grant.origin === "*" ? "Every site" : grant.origin;
  const name = grant.agent === undefined ? site : `${site} (agent ${grant.agent})`;
  const remove = create("button", "Remove");
  remove.ariaLabel = `Remove ${name}`;
  remove.onclick = async () => {
    await send({ command: "removeGrant", grant }, "site-problem");
    byId("sites-heading").focus();
  };
  const item = create("li");
  item.append(
    create("span", name, "site"),
    create("span", LEVEL_NAMES[grant.level], "muted"),
    remove,
  );
  return item;
}
