import assert from "node:assert/strict";
import { test } from "node:test";
import { BridgeError } from "../../../clients/extension/protocol/errors.ts";
import { STEP_RULES } from "../../../clients/extension/protocol/generated.ts";
import { SCHEMAS } from "../../../clients/extension/protocol/generated-schemas.ts";
import { parseRequest } from "../../../clients/extension/protocol/parse.ts";
import { Seeded } from "./seeded.ts";

const FIELDS = Object.keys(SCHEMAS.Step.properties ?? {});
const SOUND_STEPS = [
  { action: "click", text: "Pay" },
  { action: "navigate", url: "https://a.example/" },
  { action: "fill", fields: [["Name", "Ada"]] },
  { action: "upload", ref: "e1", files: [{ id: "f1" }] },
  { action: "wait", timeoutMs: 5 },
];

test("any step is refused with a code, or comes out with known fields and a web address", () => {
  const random = new Seeded(6);
  let accepted = 0;
  for (let round = 0; round < 5000; round++) {
    const step: Record<string, unknown> = { ...random.pick(SOUND_STEPS) };
    if (round % 4 === 0) step.action = random.pick(Object.keys(STEP_RULES));
    for (let left = random.below(3); left > 0; left--) {
      step[random.pick([...FIELDS, ...Object.keys(step), "unknown"])] = random.value();
    }
    const sent = JSON.stringify({
      type: "perform_action",
      steps: [round % 10 ? step : random.value()],
    });
    let request: ReturnType<typeof parseRequest>;
    try {
      request = parseRequest(JSON.parse(sent));
    } catch (error) {
      assert.ok(error instanceof BridgeError, `${error} for ${sent}`);
      assert.equal(error.code, "invalid_tool_input", sent);
      continue;
    }
    accepted++;
    assert.ok(request.type === "perform_action");
    const [parsed] = request.steps;
    assert.ok(Object.hasOwn(STEP_RULES, parsed.action), sent);
    for (const field of Object.keys(parsed)) assert.ok(FIELDS.includes(field), sent);
    if (/^(navigate|open_tab)$/.test(parsed.action)) assert.match(parsed.url ?? "", /^https?:/);
    assert.deepEqual(parseRequest(request), request);
  }
  assert.ok(accepted > 500 && accepted < 4500, `${accepted} accepted`);
});
