import assert from "node:assert/strict";
import { test } from "node:test";
import {
  isInScope,
  isSameWrite,
  type Request,
  rawWriteOf,
} from "../../../clients/extension/background/platform/firefox-requests.ts";
import { EMPTY_WRITE_SCOPE } from "../../../clients/extension/background/platform/write-hold.ts";

const SHOP = "https://shop.example";

function request(fields: object): Request {
  const base = {
    method: "POST",
    url: `${SHOP}/pay`,
    originUrl: `${SHOP}/cart`,
    requestHeaders: [],
  };
  return { ...base, type: "xmlhttprequest", ...fields } as unknown as Request;
}

function writeOf(...raw: object[]) {
  return rawWriteOf(request({ requestBody: { raw } }));
}

function part(text: string) {
  return { bytes: new TextEncoder().encode(text).buffer };
}

test("the scope has its tabs, their site's workers and new tabs, and no other tab", () => {
  const scope = { ...EMPTY_WRITE_SCOPE, tabIds: [1], otherTabIds: [2], origins: [SHOP] };
  const covers = (fields: object) => isInScope(request(fields), scope);
  assert.ok(covers({ tabId: 1, originUrl: "https://pay.example/" }));
  assert.ok(covers({ tabId: -1 }));
  assert.ok(covers({ tabId: -1, originUrl: `blob:${SHOP}/worker` }));
  assert.ok(covers({ tabId: 3, type: "main_frame" }));
  assert.ok(covers({ tabId: 3, type: "main_frame", originUrl: undefined }));
  assert.ok(!covers({ tabId: -1, originUrl: "https://mail.example/" }));
  assert.ok(!covers({ tabId: 2 }));
  assert.ok(!covers({ tabId: 2, type: "main_frame" }));
});

test("a body is joined from its parts", () => {
  const { body, isPartial } = writeOf(part("amount="), part("900"));
  assert.deepEqual([body, isPartial], [new TextEncoder().encode("amount=900"), false]);
});

test("a write is partial without its headers, or without all of its body", () => {
  assert.ok(writeOf(part("a"), { file: "<file>" }).isPartial);
  assert.ok(writeOf({ ...part("a"), truncated: true }).isPartial);
  assert.ok(rawWriteOf(request({ requestBody: { error: "unsupported" } })).isPartial);
  assert.ok(rawWriteOf(request({ requestHeaders: undefined })).isPartial);
});

test("only a whole and equal body makes the same write", () => {
  assert.ok(isSameWrite(writeOf(part("900")), writeOf(part("9"), part("00"))));
  assert.ok(!isSameWrite(writeOf(part("900")), writeOf(part("901"))));
  assert.ok(!isSameWrite(writeOf({ file: "<file>" }), writeOf({ file: "<file>" })));
});
