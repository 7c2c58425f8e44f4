// The settings page's list of the agents that may run scripts, and where.

import type { Overview } from "../protocol/commands.ts";
import { byId, create, createButton, createRow, drawList, showText } from "./dom.ts";
import { clockTime, grantee } from "./wording.ts";
import { send } from "./worker.ts";

export function drawScriptList({ scriptGrants, policy }: Overview): void {
  byId("scripts").hidden = scriptGrants.length === 0;
  showText(
    "scripts-hint",
    policy.blockScripts
      ? "Your organization blocks all scripts, so these have no effect."
      : "While they may act on the site, these agents can read its passwords and sign-in tokens without asking.",
  );
  drawList("script-sites", scriptGrants, (grant) => {
    const until = grant.expiresAt ? `Until ${clockTime(grant.expiresAt)}` : "Always";
    const label = `Remove scripts on ${grant.origin}, ${grantee(grant)}`;
    const remove = createButton("Remove", label, async () => {
      await send({ command: "removeScriptGrant", grant }, "site-problem");
      byId("sites-heading").focus();
    });
    return createRow(grant.origin, grantee(grant), create("span", until), remove);
  });
}
