import assert from "node:assert/strict";
import { test } from "node:test";
import type { WriteContext } from "../../../../clients/extension/background/permissions/writes/describe.ts";
import type { RawWrite } from "../../../../clients/extension/protocol/writes.ts";
import { Seeded } from "../seeded.ts";
import { at, form, json, multipart, raw, shown } from "./requests.ts";

async function idOf(write: RawWrite, context?: Partial<WriteContext>): Promise<string> {
  const { kind } = await shown(write, context);
  assert.ok(kind, "It has no kind.");
  return kind.id;
}

const HASHES = ["3f9a8b7c6d5e4f30a1b2c3d4e5f60718", "9b1c0d2e3f4a5b6c7d8e9f0a1b2c3d4e"];
const header = (name: string) => (value: string) => form("", { headers: { [name]: value } });

/** Each way to name an operation, with two operations. */
const OPERATIONS: [string, (operation: string) => RawWrite, string[]][] = [
  ["a field", (action) => form({ action }), ["search", "send"]],
  ["the query", (op) => form("", at(`/api?do=${op}`)), ["search", "send"]],
  ["the path", (op) => form("", at(`/api/${op}`)), ["search", "send"]],
  ["a code in the path", (op) => form("", at(`/rpc/${op}`)), ["1", "2"]],
  ["the method", (method) => form("", { method }), ["PUT", "DELETE"]],
  ["a button's name", (name) => form({ [name]: "" }), ["save", "send"]],
  ["a button's label", (commit) => form({ commit }), ["Save as a draft", "Send to all now"]],
  ["a flag", (flag) => json({ draft: flag === "true" }), ["true", "false"]],
  ["a flag that is empty", (_draft) => form({ _action: "send", _draft }), ["1", ""]],
  ["a number", (op) => json({ op: Number(op) }), ["1", "2"]],
  ["a long number", (op) => form({ op }), ["10001", "10002"]],
  ["a short id", (id) => json({ transition: { id } }), ["21", "31"]],
  ["another script", (op) => form({ 操作: op }), ["検索", "送信"]],
  ["a long name", (op) => form({ op }), ["saveMyNewMailAsADraftNow", "sendMyNewMailToAllOfUsNow"]],
  ["a word by a token", (op) => form({ op: `${op}_${HASHES[0]}` }), ["ls", "rm"]],
  ["a word under a token's name", (session) => form({ session }), ["continue", "terminate"]],
  ["an address", (op) => form({ url: `/mail/12/${op}` }), ["search", "send"]],
  ["a key", (op) => json({ [op]: {} }), ["search", "send"]],
  ["JSON-RPC", (method) => json({ jsonrpc: "2.0", method, id: 1 }), HASHES],
  ["a batch", (op) => json([{ op: "search" }, { op }]), ["search", "send"]],
  ["a place in a list", (list) => json([...list].map(Number)), ["001", "011"]],
  ["a repeated field", (both) => form(both), ["a=search&a=send", "a=send&a=search"]],
  ["JSON in a field", (op) => form({ data: JSON.stringify({ op }) }), ["search", "send"]],
  ["base64", (op) => form({ data: btoa(`${op}|0123456789|abcdef`) }), ["search", "send"]],
  ["plain text", (op) => raw("text/plain", `7|0|4|com.Mail|${op}|\n`), ["search", "send"]],
  ["XML", (op) => raw("text/xml", `<Body><${op}/></Body>`), ["Search", "Send"]],
  ["a mutation", (op) => json({ query: `mutation M { mail { ${op} } }` }), ["save", "send"]],
  ["an argument", (op) => json({ query: `mutation { mail(as: ${op}) }` }), ["DRAFT", "FINAL"]],
  ["a hash", (sha256Hash) => json({ extensions: { persistedQuery: { sha256Hash } } }), HASHES],
  [
    "a document's id",
    (doc_id) => form({ doc_id, variables: "{}" }),
    ["71234567890", "81234567890"],
  ],
  ["a hash in the path", (hash) => json({ variables: {} }, at(`/q/${hash}`)), HASHES],
  ["a hash in a name", (hash) => form({ [`$ACTION_ID_${hash}`]: "" }), HASHES],
  ["Next-Action", header("next-action"), HASHES],
  ["SOAPAction", header("soapaction"), ["urn:Search", "urn:Send"]],
  ["SOAP 1.2", (op) => raw(`application/soap+xml; action="${op}"`, "<a/>"), ["Search", "Send"]],
  ["X-Amz-Target", header("x-amz-target"), ["Db_20120810.GetItem", "Db_20120810.DeleteItem"]],
  ["an override", header("x-http-method-override"), ["GET", "DELETE"]],
  ["an unknown header", header("x-what"), ["search", "send"]],
];

for (const [way, write, [one = "", other = ""]] of OPERATIONS) {
  test(`operations that are named by ${way} are two kinds`, async () => {
    assert.equal(await idOf(write(one)), await idOf(write(one)));
    assert.notEqual(await idOf(write(one)), await idOf(write(other)));
  });
}

test("the operations of a batch keep their objects", async () => {
  const batch = (read: string, removed: string) =>
    json([
      { op: "get", of: read },
      { op: "delete", of: removed },
    ]);
  assert.notEqual(await idOf(batch("mail", "cache")), await idOf(batch("cache", "mail")));
});

function letters(random: Seeded, alphabet: string, length: number): string {
  return Array.from({ length }, () => random.pick([...alphabet])).join("");
}

/** One request of a page, whose ids, tokens and times are new each time. */
function request(random: Seeded, encoding: number, action: string, text: string) {
  const hex = (length: number) => letters(random, "0123456789abcdef", length);
  const fields = {
    action,
    text,
    id: String(random.below(500)),
    thread_id: String(1000 + random.below(9000)),
    next: `/boxes/${10 + random.below(900)}`,
    page: String(random.below(30)),
    csrf: `${letters(random, "abcXYZ019-_", 31)}7`,
    trace: [8, 4, 4, 4, 12].map(hex).join("-"),
    _: `loading${1_800_000_000_000 + random.below(1e9)}`,
    at: new Date(random.below(2e9) * 1000).toISOString(),
  };
  const place = at(`/drafts/${random.below(900)}/${hex(24)}`);
  const elements = Object.entries(fields).map(([name, value]) => `<${name}>${value}</${name}>`);
  return [
    () => form(fields, place),
    () => json(fields, place),
    () => json({ query: "mutation { run }", variables: fields }, place),
    () => form({ action, data: JSON.stringify({ text }) }, place),
    () => raw("text/xml", `<call>${elements.slice(0, 2).join("")}</call>`, place),
    () => multipart(fields),
  ][encoding]();
}

const TEXTS = ["invoice", "4711", "two words", "東京", "ada@example.com", "Dear Ada,\nthanks."];

test("a search is one kind whatever is typed, and never a send's", async () => {
  const random = new Seeded(17);
  for (let encoding = 0; encoding < 6; encoding++) {
    const ids = { search: new Set<string>(), send: new Set<string>() };
    for (let round = 0; round < 60; round++) {
      const [action, text] = [random.pick(["search", "send"] as const), random.pick(TEXTS)];
      const write = await request(random, encoding, action, text);
      const { kind } = await shown(write, { entered: [text, "typed earlier"] });
      ids[action].add(kind?.id ?? "");
      assert.ok(!JSON.stringify({ ...kind, id: "" }).includes(text));
    }
    assert.deepEqual([ids.search.size, ids.send.size], [1, 1], `encoding ${encoding}`);
    assert.notDeepEqual(ids.search, ids.send);
  }
});

test("typing the names of operations never makes a send of a search's kind", async () => {
  const random = new Seeded(71);
  const words = ["search", "send", "invoice", "search and send it all, now"];
  for (let encoding = 0; encoding < 6; encoding++) {
    const actions = new Map<string, string>();
    for (let round = 0; round < 150; round++) {
      const [action, text] = [random.pick(["search", "send"]), random.pick(words)];
      const entered = [text, random.pick(words), random.pick(words)];
      const fields = random.pick<[string, string][]>([[], [["text", text]]]);
      const id = await idOf(await request(random, encoding, action, text), { entered, fields });
      assert.equal(actions.get(id) ?? action, action, JSON.stringify({ action, text, entered }));
      actions.set(id, action);
    }
  }
});

test("a form's hidden field is not taken for typed, though its text fields are empty", async () => {
  const typing = (action: string) =>
    idOf(form({ action, q: "" }), { entered: [action], fields: [["q", ""]] });
  assert.notEqual(await typing("search"), await typing("send"));
});

test("a code or a word is not taken for typed because some field holds the same", async () => {
  const code = (op: string) => idOf(form({ op }), { entered: [op] });
  assert.notEqual(await code("1"), await code("2"));
  const word = (op: string) => idOf(form({ op }), { fields: [["note", op]] });
  assert.notEqual(await word("search"), await word("send"));
});

test("an autosave is one kind as its form fills up, and its send is another", async () => {
  const mail = (_draft: string, _to: string, _subject: string, body: string) => {
    const _message = body && `<p>${body.replace("\n", "</p><p>")}&nbsp;</p>`;
    const fields = Object.entries({ _to, _subject, _message: body });
    const write = form({ _action: "send", _draft, _to, _subject, _message });
    return idOf(write, { entered: [_to, _subject, body], fields });
  };
  const autosave = await mail("1", "", "Hi", "");
  assert.equal(await mail("1", "ada@example.com", "send", "One.\nTwo."), autosave);
  assert.equal(await mail("1", "ada@example.com", "1", "Three"), autosave);
  assert.notEqual(await mail("", "ada@example.com", "1", "Three"), autosave);
});

test("an editor's document is typed text, whatever its shape", async () => {
  const formats = [
    (lines: string[]) => ({ blocks: lines.map((text) => ({ key: text, text })), entityMap: {} }),
    (lines: string[]) => ({ type: "doc", content: lines.map((text) => ({ content: [{ text }] })) }),
  ];
  for (const format of formats) {
    const write = (op: string, ...lines: string[]) => json({ op, body: format(lines) });
    assert.equal(await idOf(write("save", "a")), await idOf(write("save", "b", "c")));
    assert.notEqual(await idOf(write("save", "a")), await idOf(write("send", "a")));
    assert.deepEqual((await shown(write("save", "b", "c"))).fields[0], ["body.text", "b\nc"]);
  }
});

test("text around a typed value still counts", async () => {
  const query = (verb: string, name: string) =>
    idOf(form({ sql: `${verb} FROM t WHERE name = '${name}'` }), { entered: [name] });
  assert.equal(await query("SELECT *", "Ada"), await query("SELECT *", "Grace"));
  assert.notEqual(await query("SELECT *", "Ada"), await query("DELETE", "Ada"));
});

test("a list of records is one kind at any length", async () => {
  const list = (...ids: number[]) => idOf(json({ op: "look", ids }));
  assert.equal(await list(1), await list(2, 3, 4));
});

test("a request that is nothing but an encoded message has no kind", async () => {
  const message = letters(new Seeded(3), "abcdefghXYZW0123456789+/", 120);
  assert.equal((await shown(form({ payload: message }))).kind, undefined);
  assert.equal((await shown(raw("text/plain", HASHES[0]))).kind, undefined);
});

test("a kind says what it covers", async () => {
  const write = form("action=search&q=invoice&page=2", at("/boxes/12/list"));
  const { id, ...kind } = (await shown(write, { entered: ["invoice"] })).kind ?? {};
  assert.deepEqual(kind, {
    method: "POST",
    address: "https://shop.example/boxes/*/list",
    operation: "action=search",
    typed: ["q"],
    hasVariablePath: true,
    variable: ["page"],
  });
});

test("a search as one types is one kind, and covers no other action", async () => {
  const typing = (text: string) => ({ entered: [text], typing: [text] });
  const search = await idOf(json({ action: "search", q: "Ada" }), typing("Ada"));
  for (const q of ["G", "Gra", "Grace H"])
    assert.equal(await idOf(json({ action: "search", q }), typing("Grace Hopper")), search);
  for (const q of ["sen", "Ada"])
    assert.notEqual(await idOf(json({ action: "send", q }), typing("sender")), search);
  const later = { entered: ["Grace Hopper"] };
  assert.notEqual(await idOf(json({ action: "search", q: "Gra" }), later), search);
});

test("each save of a draft is one kind, and sending it another", async () => {
  const save = await idOf(form({ draft: "1", draft_id: "" }));
  for (const draft_id of ["1", "12"]) {
    assert.equal(await idOf(form({ draft: "1", draft_id })), save);
    assert.notEqual(await idOf(form({ draft: "", draft_id })), save);
  }
});

test("a query string inside a value is read as fields", async () => {
  const idFor = (op: string, q: string) =>
    idOf(json({ params: String(new URLSearchParams({ op, q })) }), { entered: [q] });
  assert.equal(await idFor("search", "Lamp"), await idFor("search", "Red chair"));
  assert.notEqual(await idFor("search", "Lamp"), await idFor("order", "Lamp"));
});
