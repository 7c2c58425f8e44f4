// The grants from an earlier set-up, which wait for the person to confirm or discard them.

import type { Overview, WaitingGrants } from "../protocol/commands.ts";
import type { ScriptGrant } from "../protocol/grant-rules.ts";
import { byId, create, createButton, createRow, drawList, focusHeading } from "./dom.ts";
import { clockTime, grantee, isSetUp, LEVEL_NAMES, siteName } from "./wording.ts";
import { send } from "./worker.ts";

const EXPLANATION =
  "You allowed these sites before this browser was set up anew. Agents of the present bridge cannot use them until you confirm. Blocked sites stay blocked.";

let shown: WaitingGrants = { grants: [], scriptGrants: [] };

export function createWaitingCard(): HTMLElement {
  const confirm = createButton("Confirm all", "Confirm all", () => settle(shown, true));
  const discard = createButton("Discard all", "Discard all", () => settle(shown, false));
  const card = create("section", { id: "waiting", className: "card", hidden: true });
  card.setAttribute("aria-labelledby", "waiting-heading");
  card.append(
    create("h2", { id: "waiting-heading" }, "Allow these sites again?"),
    create("p", { className: "warning" }, EXPLANATION),
    create("ul", { id: "waiting-list", className: "rows" }),
    create("div", { className: "buttons" }, confirm, discard),
  );
  return card;
}

export function drawWaitingList(overview: Overview): void {
  shown = overview.waiting;
  const items = [
    ...shown.grants.map((grant) => item(grant, LEVEL_NAMES[grant.level], { grants: [grant] })),
    ...shown.scriptGrants.map((grant) => item(grant, "Run scripts", { scriptGrants: [grant] })),
  ];
  byId("waiting").hidden = items.length === 0 || !isSetUp(overview);
  drawList("waiting-list", items, ({ site, note, alone }) => {
    const discard = createButton("Discard", `Discard ${site}, ${note}`, () => settle(alone, false));
    return createRow(site, note, discard);
  });
}

function item(grant: ScriptGrant, allows: string, alone: Partial<WaitingGrants>) {
  const until = grant.expiresAt ? `, until ${clockTime(grant.expiresAt)}` : "";
  const note = `${allows}${until} · ${grantee(grant)}`;
  return { site: siteName(grant), note, alone: { grants: [], scriptGrants: [], ...alone } };
}

async function settle(waiting: WaitingGrants, isConfirmed: boolean): Promise<void> {
  await send({ command: "settleWaiting", waiting, isConfirmed });
  // Not on Stop, where a second Enter would press that.
  focusHeading(byId("waiting").hidden ? "headline" : "waiting-heading");
}
