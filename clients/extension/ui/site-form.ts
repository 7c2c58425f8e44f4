// The settings page's form that adds a grant.

import type { NamedAgent } from "../protocol/commands.ts";
import type { Duration, Level } from "../protocol/grant-rules.ts";
import { byId, showText } from "./dom.ts";
import { fillDurations } from "./duration-select.ts";
import { fillLevels } from "./site-list.ts";
import { agentName } from "./wording.ts";
import { send } from "./worker.ts";

const select = (name: string) => byId<HTMLSelectElement>(`new-${name}`);
const offered = new Map<string, NamedAgent>();

select("agent").append(new Option("All agents", ""));
offerAgents([{ id: "owner" }]);
fillLevels(select("level"), "read");
fillDurations(select("duration"), {});

/** The extension knows an agent only once it has asked for something. */
export function offerAgents(agents: NamedAgent[]): void {
  for (const agent of agents) {
    if (offered.has(agent.id)) continue;
    offered.set(agent.id, agent);
    select("agent").append(new Option(agentName(agent), agent.id));
  }
}

byId("site-form").onsubmit = async (event) => {
  event.preventDefault();
  const input = byId<HTMLInputElement>("new-site");
  const text = input.value.trim();
  if (text === "") return showText("site-problem", "Enter a site, like mail.example.com.");
  const origin = text === "*" || text.includes("://") ? text : `https://${text}`;
  const agent = offered.get(select("agent").value);
  const level = select("level").value as Level;
  const grant = { origin, level, agent: agent?.id, agentName: agent?.name };
  const duration = select("duration").value as Duration;
  if (await send({ command: "setGrant", grant, duration }, "site-problem")) input.value = "";
};
