// The settings page's lists of grants: the person's own, the policy's, and those for scripts.

import type { Command, Overview } from "../protocol/commands.ts";
import { type Duration, type Grant, LEVELS, type Level } from "../protocol/grant-rules.ts";
import { byId, create, createButton, createRow, drawList, showText } from "./dom.ts";
import { fillDurations } from "./duration-select.ts";
import { GUARD_NOTE } from "./guard-note.ts";
import { clockTime, describeReturn, grantee, LEVEL_NAMES, siteName } from "./wording.ts";
import { send } from "./worker.ts";

byId("guard-legend").append(GUARD_NOTE);

export function drawSiteList({ grants, policy }: Overview): void {
  byId("no-sites").hidden = grants.length + policy.grants.length > 0;
  const order = (grant: Grant) => `${grant.origin} ${grant.agent ?? ""}`;
  const sorted = grants.toSorted((a, b) => order(a).localeCompare(order(b)));
  drawList("sites", sorted, ownRow);

  const locked = [
    ...policy.grants.map((grant) => ({ grant, level: LEVEL_NAMES[grant.level] })),
    ...policy.caps.map((grant) => ({ grant, level: describeCap(grant.level) })),
  ];
  byId("policy").hidden = locked.length === 0;
  drawList("policy-sites", locked, ({ grant, level }) => {
    const lock = create("span", { className: "quoted" }, "Locked");
    return createRow(siteName(grant), grantee(grant), create("span", {}, level), lock);
  });
}

export function fillLevels(select: HTMLSelectElement, chosen: Level): void {
  select.replaceChildren(...LEVELS.map((level) => new Option(LEVEL_NAMES[level], level)));
  select.value = chosen;
}

function describeCap(level: Level): string {
  return level === "deny" ? LEVEL_NAMES.deny : `At most “${LEVEL_NAMES[level]}”`;
}

function ownRow(grant: Grant): HTMLElement {
  const name =
    grant.agent === undefined ? siteName(grant) : `${siteName(grant)}, ${grantee(grant)}`;
  const change = (changed: Grant, duration?: Duration) =>
    send({ command: "setGrant", grant: changed, duration }, "site-problem");

  const level = create("select", { ariaLabel: `Access to ${name}` });
  fillLevels(level, grant.level);
  level.onchange = () => change({ ...grant, level: level.value as Level });

  const duration = create("select", { className: "duration", ariaLabel: `How long for ${name}` });
  fillDurations(duration, grant);
  duration.onchange = () => change(grant, duration.value as Duration);

  const remove = removeButton(name, { command: "removeGrant", grant });
  const until = describeReturn(grant) && ` · until ${clockTime(grant.expiresAt ?? 0)}`;
  const note = grantee(grant) + until + describeReturn(grant);
  return createRow(siteName(grant), note, level, duration, remove);
}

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
    const name = `scripts on ${grant.origin}, ${grantee(grant)}`;
    const remove = removeButton(name, { command: "removeScriptGrant", grant });
    return createRow(grant.origin, grantee(grant), create("span", {}, until), remove);
  });
}

function removeButton(name: string, command: Command): HTMLElement {
  return createButton("Remove", `Remove ${name}`, async () => {
    await send(command, "site-problem");
    byId("sites-heading").focus();
  });
}
