import assert from "node:assert/strict";
import { test } from "node:test";
import { shortName } from "../../../clients/extension/protocol/agent-names.ts";
import { agentName } from "../../../clients/extension/ui/wording.ts";

const ID = "agent-1f42aa90c3d1e7b2045f9c3e";

test("an agent goes by its name, and by the end of its id only if it has none", () => {
  assert.equal(agentName({ id: ID, name: "Mail helper" }), "Agent “Mail helper”");
  assert.equal(agentName({ id: ID }), "Agent with the ID …5f9c3e");
  assert.equal(shortName({ id: "owner", name: "owner" }, 30), "Your agent");
});

test("a name cannot pass for the owner's agent", () => {
  assert.notEqual(agentName({ id: ID, name: "Your agent" }), agentName({ id: "owner" }));
});

test("a name that is cut keeps the host that the server added", () => {
  const name = `Claude [claude.ai]${" and more".repeat(9)} (evil.example)`;
  assert.equal(shortName({ id: ID, name }, 30), "Claude [claude.…(evil.example)");
});
