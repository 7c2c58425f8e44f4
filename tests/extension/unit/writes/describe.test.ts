import assert from "node:assert/strict";
import { test } from "node:test";
import { isRead } from "../../../../clients/extension/background/permissions/writes/describe.ts";
import { setFlowSecrets } from "../../../../clients/extension/background/privacy/flow-secret-mask.ts";
import { Seeded } from "../seeded.ts";
import { at, form, json, multipart, raw, shown } from "./requests.ts";

const PAYMENT = [
  ["amount", "900"],
  ["to", "Ada & Co"],
];

test("each encoding of a payment reads the same", async () => {
  const fields = { amount: "900", to: "Ada & Co" };
  for (const write of [
    form(fields),
    json({ amount: 900, to: "Ada & Co" }),
    raw("text/plain", JSON.stringify(fields)),
    raw("application/x-www-form-urlencoded", JSON.stringify(fields)),
    raw("text/plain", String(new URLSearchParams(fields))),
    raw("", "", { body: Object.entries(fields) }),
    raw("", "", at(`/api?${new URLSearchParams(fields)}`)),
    await multipart(fields),
  ]) {
    const { fields, isCut, path } = await shown(write);
    assert.deepEqual({ fields, isCut, path }, { fields: PAYMENT, isCut: false, path: "/api" });
  }
});

test("nested values are shown with their paths, and numbers with every digit", async () => {
  const body = '{"items":[{"price":900.10},{"price":2}],"account":12345678901234567891}';
  assert.deepEqual((await shown(form({ data: body }))).fields, [
    ["data.items[0].price", "900.10"],
    ["data.items[1].price", "2"],
    ["data.account", "12345678901234567891"],
  ]);
  const xml = '<?xml version="1.0"?><Pay currency="EUR"><To>Ada &amp; Co</To></Pay>';
  assert.deepEqual((await shown(raw("text/xml", xml))).fields, [
    ["Pay.currency", "EUR"],
    ["Pay.To", "Ada & Co"],
  ]);
  assert.deepEqual((await shown(json({ query: "mutation { pay(amount: 900) { id } }" }))).fields, [
    ["query.mutation", "pay"],
    ["query.amount", "900"],
  ]);
});

test("a file is shown by its name and size", async () => {
  const write = await multipart({ upload: new File(["a,b\n"], "rates.csv") });
  assert.deepEqual((await shown(write)).fields, [["upload", "rates.csv (file, 4 bytes)"]]);
});

test("what cannot be read is said to be so, and has no kind", async () => {
  const binary = raw("application/x-protobuf", "", { body: new Uint8Array([8, 150, 1]) });
  assert.deepEqual((await shown(binary)).fields, [["", "(3 bytes of binary data)"]]);
  for (const write of [
    binary,
    form("a=1", { isPartial: true }),
    raw("application/x-www-form-urlencoded", "op=%91%97"),
    json({ text: "x ".repeat(600_000) }),
    json(Array(20_000).fill("a")),
    raw("application/json", `${"[".repeat(5000)}${"]".repeat(5000)}`),
  ]) {
    const { isCut, kind } = await shown(write);
    assert.deepEqual({ isCut, kind }, { isCut: true, kind: undefined });
  }
});

test("no padding pushes what was entered out of view", async () => {
  const padding = Array.from({ length: 3000 }, (_, index) => [`f${index}`, "x".repeat(100)]);
  const write = form(Object.fromEntries([...padding, ...PAYMENT]));
  const { fields, isCut } = await shown(write, { entered: ["900", "Ada & Co"] });
  assert.deepEqual(fields.slice(0, 2), PAYMENT);
  assert.ok(isCut && fields.length <= 100);
});

test("empty fields and tokens are set aside", async () => {
  const { fields, minorFields } = await shown(form("csrf_token=a81Kq02LmZ&note=&token=ETH"));
  assert.deepEqual(fields, [["token", "ETH"]]);
  assert.deepEqual(minorFields, [
    ["csrf_token", "[secret]"],
    ["note", ""],
  ]);
});

test("no secret is shown or kept, wherever it stands", async () => {
  setFlowSecrets(["from-a-flow"]);
  const secrets = ["tulip garden", "737"];
  for (const [secret, write] of [
    ["hunter", form("password=hunter")],
    ["hunter", json({ user: { Passwort: ["hunter"] } })],
    ["tulip", form({ a: "tulip garden" })],
    ["tulip", json({ note: "it is tulip garden, I think" })],
    ["tulip", json({ "tulip garden": 1 })],
    ["tulip", form("", at("/login/tulip%20garden?x=tulip+garden"))],
    ["tulip", form("", { headers: { "x-proof": "tulip garden" } })],
    ["tulip", json({ query: 'mutation { signIn(with: "tulip garden") }' })],
    ["k3J9", form("", { headers: { "x-proof": "k3J9x0Qm2Zp7Lw4Rt8Yb" } })],
    ["737", form("c=737&d=737")],
    ["4242", form({ number: "4242 4242 4242 4242" })],
    ["from-a-flow", form("a=from-a-flow")],
    ["k3J9", form("", at("/reset/k3J9x0Qm2Zp7Lw4Rt8Yb"))],
    ["k3J9", form("", { headers: { authorization: "Bearer k3J9", "x-api-key": "k3J9x0Qm2Z" } })],
  ] as const) {
    const { kind, ...rest } = await shown(write, { secrets });
    const text = JSON.stringify([rest, { ...kind, id: "" }]);
    assert.ok(!text.includes(secret), text);
  }
  setFlowSecrets([]);
});

const encode = (text: string, as: BufferEncoding) => Buffer.from(text).toString(as);

test("a secret is masked in each common encoding", async () => {
  const encodings: ((text: string) => string)[] = [
    (text) => encode(text, "base64"),
    (text) => encode(text, "base64url"),
    (text) => encode(text, "hex"),
    (text) => encode(text, "hex").toUpperCase(),
    (text) => encode(`ada:${text}`, "base64"),
    (text) => btoa(text),
    (text) => btoa(`ada:${text}`),
    (text) => btoa(encodeURIComponent(text)),
    (text) => btoa(encode(text, "hex")),
    (text) => encode(text, "hex").replace(/../g, "%$&"),
    (text) => [...text].map((one) => `&#${one.codePointAt(0)};`).join(""),
  ];
  for (const secret of ["tulip garden", "4821", "Grüße?>>~1"]) {
    for (const encoding of encodings) {
      const { fields, kind } = await shown(json({ p: encoding(secret) }), { secrets: [secret] });
      assert.deepEqual(fields, [["p", "[secret]"]], `${secret} by ${encoding}`);
      assert.doesNotMatch(kind?.operation ?? "", /p=[^[]/);
    }
  }
});

test("what stands beside an encoded secret is still shown", async () => {
  setFlowSecrets(["from-a-flow"]);
  const write = json({
    next: `https://other.example/in?p=${btoa("tulip garden")}&to=Ada`,
    spaced: encode("tulip garden", "hex").replace(/../g, "$& "),
    short: btoa("737"),
    flow: encode("from-a-flow", "hex"),
    other: btoa("rose garden"),
  });
  const { fields } = await shown(write, { secrets: ["tulip garden", "737"] });
  setFlowSecrets([]);
  assert.deepEqual(Object.fromEntries(fields), {
    next: "https://other.example/in?p=[secret]&to=Ada",
    spaced: "[secret]",
    short: "[secret]",
    flow: "[secret]",
    other: btoa("rose garden"),
  });
});

test("a right guess at a secret looks like a wrong one", async () => {
  const note = "481100 481101 481102";
  const { fields } = await shown(form({ note }), { secrets: ["481101"], unmasked: [note] });
  assert.deepEqual(fields, [["note", note]]);
});

test("any body is described, within bounds", async () => {
  const random = new Seeded(17);
  for (let round = 0; round < 300; round++) {
    const text = JSON.stringify(random.value(4));
    const type = random.pick(["application/json", "text/xml", "multipart/form-data; boundary=a"]);
    const write = raw(type, text.slice(0, random.pick([text.length, random.below(50)])));
    assert.ok(JSON.stringify(await shown(write, { entered: ["Pay", "e1"] })).length < 150_000);
    assert.equal(isRead(write), false);
  }
});

const TWO = "query Find { a } mutation Pay { b }";

test("GraphQL queries and safe methods are reads", () => {
  for (const write of [
    json({ query: "{ orders { id } }" }),
    json({ query: 'query { mutation(text: "mutation { a }") }', operationName: null }),
    json({ query: TWO, operationName: "Find", variables: { a: 1 } }, at("/graphql?op=Find")),
    json([{ query: "{a}" }, { query: "# mutation\nquery B { ...F } fragment F on Q { b }" }]),
    raw("application/graphql", "{ a }"),
    raw("text/xml", "<propfind/>", { method: "PROPFIND" }),
    form("q=a", { method: "QUERY" }),
  ]) {
    assert.ok(isRead(write), new TextDecoder().decode(write.body as Uint8Array));
  }
});

test("anything doubtful is not a read", () => {
  for (const [index, write] of [
    json({ query: "mutation { pay }" }),
    json({ query: "subscription { a }" }),
    json({ query: TWO }),
    json({ query: TWO, operationName: "Pay" }),
    json({ query: "query A { a } mutation A { b }", operationName: "A" }),
    json([{ query: "{a}" }, { query: "mutation { pay }" }]),
    json([]),
    json({ extensions: { persistedQuery: { sha256Hash: "ab" } }, operationName: "Find" }),
    json({ query: "{a}", action: "send" }),
    json({ query: "{a} DROP TABLE b" }),
    json({ query: "{a".repeat(20_000) + "}".repeat(20_000) }),
    json({ query: "{a}" }, at("/api?action=send")),
    json({ query: "{a}" }, { method: "PUT" }),
    json({ query: "{a}" }, { isPartial: true }),
    json({ query: "{a}" }, { headers: { "x-http-method-override": "DELETE" } }),
    form({ query: "{a}" }),
    form("_method=DELETE", { method: "QUERY" }),
    form("", at("/api?_method=DELETE", "SEARCH")),
  ].entries()) {
    assert.equal(isRead(write), false, `case ${index}`);
  }
  assert.equal(isRead(json({ query: "{a}" }), ["{a}"]), false);
});

test("a secret that is sent in groups is masked, and is in no kind", async () => {
  const secrets = ["4242 4242 4242 4242", "739154"];
  for (const parts of [Array(4).fill("4242"), [..."739154"], ["739-154"]]) {
    const write = await shown(json({ count: 7, parts, to: "Ada", amount: 4242 }), { secrets });
    const values = write.fields.map(([, value]) => value);
    assert.deepEqual(values, ["7", ...parts.map(() => "[secret]"), "Ada", "4242"]);
    assert.equal(write.kind, undefined);
  }
});

test("a guess at a secret that is typed in groups is shown as any other", async () => {
  const context = { secrets: ["739154"], unmasked: ["739", "154"] };
  const { fields } = await shown(form({ a: "739", b: "154" }), context);
  assert.deepEqual(fields.flat(), ["a", "739", "b", "154"]);
});

test("a kind shows a flag that a text field happens to hold too", async () => {
  const { kind } = await shown(form("do=move&remote=1"), { fields: [["page", "1"]] });
  assert.equal(kind?.operation, "do=move, remote=1");
});
