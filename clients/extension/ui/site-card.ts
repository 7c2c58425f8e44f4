// The popup's choices for the site in the active tab.

import type { Overview } from "../protocol/commands.ts";
import { highestLevel } from "../protocol/grant-changes.ts";
import {
  type Duration,
  type Grant,
  grantedLevel,
  inForce,
  LEVELS,
  type Level,
  lowest,
  parsePattern,
  winningGrant,
} from "../protocol/grant-rules.ts";
import { byId, createButton, createRow, drawList, showText } from "./dom.ts";
import { fillDurations } from "./duration-select.ts";
import { GUARD_NOTE } from "./guard-note.ts";
import { clockTime, describeReturn, grantee, LEVEL_NAMES, SHORT_NAME } from "./wording.ts";
import { send } from "./worker.ts";

const ACCESS: Record<Level, string> = {
  deny: "Agents cannot see this site, or ask for it.",
  read: "Agents can read, but not click or type.",
  confirm: "Agents can read. You approve their clicks and typing first.",
  guard: `Agents can read, click and type. You approve what they send.${GUARD_NOTE}`,
  act: "Agents can read, click, type and send as you, without asking.",
};

const activeSite = await findActiveSite();

export function drawSiteCard(overview: Overview): void {
  showText("site", activeSite);
  byId("levels").hidden = !activeSite;
  if (!activeSite) {
    showText("access", "Agents can never see this page. Open a website to allow it.");
    return;
  }
  drawLevels(activeSite, overview);
  drawDuration(overview.grants.find((grant) => grant.origin === activeSite && !grant.agent));
  drawAfterwards(activeSite, overview);
  drawExceptions(activeSite, overview);
}

async function findActiveSite(): Promise<string | undefined> {
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
  if (!tab?.url || !/^https?:/.test(tab.url)) return undefined;
  const origin = parsePattern(new URL(tab.url).origin);
  return origin?.includes("*") ? undefined : origin;
}

function drawLevels(site: string, overview: Overview): void {
  const { grants, waiting, policy, switches, noPrompt } = overview;
  // Of two grants for one site the lower wins, so the policy's own grant is a limit too.
  const given = policy.grants.find((grant) => grant.origin === site && !grant.agent);
  const cap = lowest(winningGrant(policy.caps, site)?.level ?? "act", given?.level ?? "act");
  const most = switches.readOnly || policy.readOnly ? lowest(cap, "read") : cap;
  const granted = grantedLevel([...grants, ...policy.grants], waiting.grants, site);
  const current = most === "deny" ? most : granted && lowest(granted, most);

  const undecided = noPrompt ? "Agents cannot see this site." : "Agents must ask you first.";
  const differs = exceptionsOn(site, overview).some(({ level }) => lowest(level, most) !== current);
  const access = current ? ACCESS[current] : undecided;
  showText(
    "access",
    differs ? access.replace("Agents", "Apart from the exceptions below, agents") : access,
  );
  const byPolicy = most === cap || policy.readOnly;
  const limit = byPolicy ? "Your organization limits this site." : "Read-only mode is on.";
  showText("limited", most === "act" ? "" : limit);
  for (const level of LEVELS) {
    const button = byId<HTMLButtonElement>(level);
    button.ariaPressed = String(level === current);
    button.disabled = lowest(level, most) !== level;
    button.onclick = () => send({ command: "setSiteLevel", site, level });
  }
}

function drawDuration(grant: Grant | undefined): void {
  byId("how-long").hidden = !grant || grant.level === "deny";
  if (!grant) return;
  const select = byId<HTMLSelectElement>("duration");
  fillDurations(select, grant);
  select.onchange = () => send({ command: "setGrant", grant, duration: select.value as Duration });
}

/** Says what the end of the hour brings, since a wider grant may then give more. */
function drawAfterwards(site: string, { grants, policy }: Overview): void {
  const all = [...grants, ...policy.grants];
  const end = winningGrant(all, site)?.expiresAt;
  byId("afterwards").hidden = !end;
  if (!end) return;
  const later = inForce(all, end);
  const [level, highest] = [winningGrant(later, site)?.level, highestLevel(later, site)];
  const forSome =
    highest && highest !== level ? `, and for some agents ${LEVEL_NAMES[highest]}` : "";
  const forAll = level ? LEVEL_NAMES[level] : "no grant";
  showText("afterwards", `After ${clockTime(end)}: ${forAll}${forSome}.`);
}

/** The grants by which one agent gets something else here than all do. */
function exceptionsOn(site: string, { grants, policy }: Overview): Grant[] {
  const all = [...grants, ...policy.grants];
  return all.filter(
    (grant) => grant.agent !== undefined && winningGrant(all, site, grant.agent) === grant,
  );
}

function drawExceptions(site: string, overview: Overview): void {
  const items = exceptionsOn(site, overview).map((grant) => ({
    grant,
    isOwn: overview.grants.includes(grant),
  }));
  byId("exceptions").hidden = items.length === 0;
  drawList("exception-list", items, ({ grant, isOwn }) => {
    const until = grant.expiresAt ? `, until ${clockTime(grant.expiresAt)}` : "";
    const level = LEVEL_NAMES[grant.level] + until + describeReturn(grant);
    const name = grantee(grant, SHORT_NAME);
    if (!isOwn) return createRow(name, `${level}, set by your organization`);
    const remove = createButton("Remove", `Remove ${grantee(grant)}`, async () => {
      await send({ command: "removeGrant", grant });
      byId("site-heading").focus();
    });
    return createRow(name, level, remove);
  });
}
