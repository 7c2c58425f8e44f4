import type { Overview } from "../protocol/commands.ts";
import { type Level, parsePattern, winningGrant } from "../protocol/grant-rules.ts";
import { byId, showText } from "./dom.ts";
import { drawStatusCard } from "./status-card.ts";
import { send, watch } from "./worker.ts";

const ACCESS: Record<Level, string> = {
  deny: "Agents cannot see this site.",
  read: "Agents can read, but not click or type.",
  confirm: "Agents can read this site, but need your approval to act.",
  act: "Agents can read, click, type and send as you.",
};

const site = await activeSite();

watch((overview) => {
  const isSetUp = overview.relay.token !== "";
  drawStatusCard(overview);
  byId("set-up").hidden = isSetUp;
  byId("site-card").hidden = !isSetUp;
  byId("settings").hidden = !isSetUp;
  drawSite(overview);
});

for (const id of ["set-up", "settings"]) {
  byId(id).onclick = () => chrome.runtime.openOptionsPage();
}
if (site) {
  byId("deny").onclick = () => send({ command: "revokeSite", site });
  for (const level of ["read", "act"] as const) {
    byId(level).onclick = () => send({ command: "setGrant", grant: { origin: site, level }, duration: "always" });
  }
}

async function activeSite(): Promise<string | undefined> {
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
  if (!tab?.url || !/^https?:/.test(tab.url)) return undefined;
  const origin = parsePattern(new URL(tab.url).origin);
  return origin?.includes("*") ? undefined : origin;
}

function drawSite({ grants }: Overview): void {
  showText("site", site);
  byId("levels").hidden = !site;
  if (!site) {
    showText("access", "Agents can never see this page. Open a website to allow it.");
    return;
  }
  const level = winningGrant(grants, site)?.level ?? "deny";
  showText("access", ACCESS[level]);
  for (const id of ["deny", "read", "act"]) byId(id).ariaPressed = String(id === level);
}
