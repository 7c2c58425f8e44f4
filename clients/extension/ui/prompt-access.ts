// The choice of how long and how much, for a site without a grant. For scripts, of how long.

import { lowest } from "../protocol/grant-rules.ts";
import { asksForGrant, type Choice, levelNeeded, type ShownQuestion } from "../protocol/prompts.ts";
import { byId } from "./dom.ts";
import { GUARD_NOTE } from "./guard-note.ts";

const GRANTABLE = ["read", "confirm", "guard", "act"] as const;

let hasLevels = false;

const radio = (id: string) => byId<HTMLInputElement>(id);

byId("guard-label").append(GUARD_NOTE);

// "Once" allows this request and no other, so there is no level to choose.
byId("durations").onchange = () => {
  byId("levels").hidden = !hasLevels || radio("once").checked;
};

/** At first `read` is chosen for reading, and `guard` for acting, unless a limit forbids it. */
export function drawAccessChoices({ question, ceiling }: ShownQuestion): void {
  hasLevels = asksForGrant(question);
  byId("durations").hidden = !hasLevels && !(question.kind === "script" && question.mayLast);
  byId("levels").hidden = true;
  radio("once").checked = true;
  if (!hasLevels) return;
  const least = levelNeeded(question) === "read" ? "read" : "confirm";
  radio(least === "read" ? least : lowest("guard", ceiling)).checked = true;
  for (const level of GRANTABLE) {
    const isOffered = lowest(level, least) === least && lowest(level, ceiling) === level;
    byId(`${level}-option`).hidden = !isOffered;
  }
}

/** A question without these choices is allowed once. */
export function chosenAccess(): Choice {
  if (radio("once").checked) return { choice: "allow" };
  const duration = radio("always").checked ? "always" : "hour";
  if (!hasLevels) return { choice: "grantScripts", duration };
  const level = GRANTABLE.find((level) => radio(level).checked) ?? "read";
  return { choice: "grant", level, duration };
}
