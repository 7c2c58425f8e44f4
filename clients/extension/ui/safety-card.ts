// The settings page's switches, and the shortcut.

import type { Overview } from "../protocol/commands.ts";
import type { Switches } from "../protocol/settings.ts";
import { byId, showText } from "./dom.ts";
import { shortcutEditor, shortcutFor } from "./shortcut.ts";
import { send } from "./worker.ts";

const LOCKED = "Locked by your organization.";
const BROWSER_FORBIDS =
  "Your browser must allow it too: turn it on in BrowserBridge’s details on the extensions page.";

const browserAllowsPrivate = await chrome.extension?.isAllowedIncognitoAccess?.();

const editShortcut = shortcutEditor();
byId("change-shortcut").hidden = !editShortcut;
byId("change-shortcut").onclick = () => editShortcut?.();
addEventListener("focus", drawShortcut);
void drawShortcut();

export function drawSafetyCard({ switches, policy }: Overview): void {
  drawSwitch("readOnly", switches.readOnly || policy.readOnly, policy.readOnly);
  drawSwitch(
    "askAcrossSites",
    !!switches.askAcrossSites || policy.askAcrossSites,
    policy.askAcrossSites,
  );
  const usesPrivate = switches.privateWindows && !policy.blockPrivateWindows;
  drawSwitch("privateWindows", usesPrivate, policy.blockPrivateWindows);
  if (usesPrivate && !browserAllowsPrivate) showText("privateWindows-note", BROWSER_FORBIDS);
}

function drawSwitch(name: keyof Switches, on: boolean, isLocked: boolean): void {
  const box = byId<HTMLInputElement>(name);
  box.checked = on;
  box.disabled = isLocked;
  showText(`${name}-note`, isLocked ? LOCKED : "");
  box.onchange = async () => {
    const saved = await send({ command: "setSwitch", name, on: box.checked }, "switch-problem");
    if (!saved) box.checked = on;
  };
}

async function drawShortcut(): Promise<void> {
  const [stop, show] = await Promise.all([shortcutFor("stop"), shortcutFor("show-question")]);
  const sentences = [
    stop ? `${stop} stops all agents.` : "No keyboard shortcut stops agents yet.",
    show ? `${show} shows a waiting question.` : "No shortcut shows a waiting question yet.",
  ];
  showText("shortcut", sentences.join(" "));
}
