import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settled } from "node:timers/promises";
import type { Envelopes } from "../../../clients/extension/background/relay/envelopes.ts";
import { SealedRequests } from "../../../clients/extension/background/relay/sealed-requests.ts";
import { ReplayGuard } from "../../../clients/extension/background/state/pairing/replay-guard.ts";

/** A request on a disk that the test holds up. The real envelopes are tested in a browser. */
function exchange(type: string) {
  const seen = { ran: false, answer: undefined as Record<string, unknown> | undefined };
  const disk = { finish() {}, fail(_error: Error) {} };
  const add = () => new Promise<void>((finish, fail) => Object.assign(disk, { finish, fail }));
  const envelopes = {
    open: async (request: unknown) => ({
      envelope: { id: "a", expires: Date.now() + 60_000 },
      request,
      sealAnswer: async (json: string) => ({ sealed: json }),
      prepareNext() {},
    }),
  };
  const requests = new SealedRequests(
    envelopes as unknown as Envelopes,
    new ReplayGuard(
      { floor: 0, readsUpTo: 0, expiries: new Map() },
      { add, saveReadWatermark: add, raiseFloor: async () => {} },
    ),
    { onTrusted: async () => {}, onReply() {} },
  );
  const respond = async () => {
    seen.ran = true;
    return "page text";
  };
  requests.exchange({ type }, respond).then((json) => (seen.answer = JSON.parse(json)));
  return { seen, disk };
}

test("nothing with an effect runs, and no answer leaves, before the id is on disk", async () => {
  for (const type of ["perform_action", "put_file_part", "abort_run", "newer", "observe"]) {
    const { seen, disk } = exchange(type);
    await settled();
    assert.deepEqual(seen, { ran: type === "observe", answer: undefined });
    disk.finish();
    await settled();
    assert.deepEqual(seen, { ran: true, answer: { sealed: "page text" } });
  }
});

test("when the disk fails, no action runs and nothing that was read leaves", async (context) => {
  context.mock.method(console, "error", () => {});
  for (const type of ["perform_action", "observe"]) {
    const { seen, disk } = exchange(type);
    await settled();
    disk.fail(new Error("The disk is full"));
    await settled();
    assert.equal(seen.ran, type === "observe");
    assert.equal(seen.answer?.ok, false);
    assert.doesNotMatch(JSON.stringify(seen.answer), /page text/);
  }
});
