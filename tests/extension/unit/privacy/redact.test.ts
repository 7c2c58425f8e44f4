import assert from "node:assert/strict";
import { test } from "node:test";
import {
  shapeOf,
  summarizeBody,
} from "../../../../clients/extension/background/evidence/bodies.ts";
import {
  locationOfError,
  textOfArguments,
} from "../../../../clients/extension/background/evidence/console-text.ts";
import { KnownSecrets } from "../../../../clients/extension/background/evidence/known-secrets.ts";
import {
  cutAtWord,
  redactText,
  redactUrl,
} from "../../../../clients/extension/background/privacy/redact.ts";

test("credentials leave an address, and the rest of it stays", () => {
  for (const [url, redacted] of [
    ["https://ann:hunter2@a.example/x", "https://a.example/x"],
    ["wss://ann:hunter2@a.example/x?token=abc", "wss://a.example/x?token=…"],
    ["https://a.example/?q=tea&api_key=abc&page=2", "https://a.example/?q=tea&api_key=…&page=2"],
    [
      "https://a.example/cb?code=abc&X-Amz-Signature=f",
      "https://a.example/cb?code=…&X-Amz-Signature=…",
    ],
    ["https://a.example/?next=%2Fx%3Ftoken%3Dabc", "https://a.example/?next=…"],
    ["https://a.example/cb#access_token=abc", "https://a.example/cb"],
    ["https://a.example/#/reset/abc123def456", "https://a.example/#/reset/…"],
    ["https://a.example/reset/abc123def456/form", "https://a.example/reset/…/form"],
    ["https://a.example/f/Zk3x9QpL2mVb7RtY5wNc8H", "https://a.example/f/…"],
    ["https://a.example/x;jsessionid=AB12", "https://a.example/x;jsessionid=…"],
  ] as const)
    assert.equal(redactUrl(url), redacted);
  for (const url of [
    "https://a.example/orders/3f2504e0-4f89-11d3-9a0c-0305e82c3301/lines?sort=name",
    "https://a.example/users/507f1f77bcf86cd799439011",
    "https://a.example/assets/index-B3x9QpL2.js",
    "https://a.example/api/auth/refresh",
    "https://a.example/api/getCustomerOrderHistoryV2",
  ])
    assert.equal(redactUrl(url), url);
});

test("credentials leave a text in any of the usual wordings", () => {
  for (const text of [
    "Authorization: Bearer zq9",
    "sent Bearer zq9abc.def",
    "Authorization: Basic zq9",
    "password=zq9&user=ann",
    'failed: {"user":{"apiKey":"a \\" zq9"}}',
    '{"body":"{\\"password\\":\\"zq9\\"}"}',
    "{'client_secret': 'a zq9'}",
    '{"tokens": ["a", "zq9"]}',
    'form-data; name="password" zq9',
    JSON.stringify('form-data; name="password"\r\n\r\nzq9\r\n'),
    "Cookie: theme=dark; id=zq9",
    "jwt eyJhbGciOi.eyJzq9.zq9",
    "SIGNING_KEY=zq9",
    '{"stripeKey":"zq9abcdef"}',
    "key sk_live_zq9zq9zq9zq9",
    "postgres://ann:zq9@db/shop is down",
    "GET https://a.example/x?sig=zq9 failed",
  ])
    assert.doesNotMatch(redactText(text), /zq9/, text);
  assert.equal(redactText("card 4242 4242 4242 4242 declined"), "card … declined");
});

test("a credential that a multipart form sent is known in any wording", () => {
  const secrets = new KnownSecrets();
  const part = (name: string, value: string) =>
    `--b\r\nform-data; name="${name}"\r\n\r\n${value}\r\n`;
  secrets.addSent(part("user", "annie") + part("password", "open sesame"));
  assert.equal(secrets.redactText("annie gave open sesame"), "annie gave …");
});

test("the words of an error stay", () => {
  for (const text of [
    "TypeError: Cannot read properties of undefined (reading 'getBoundingClientRect')",
    '{"sortKey":"created_at","primary_key":12345678}',
    "SyntaxError: Unexpected token '<', is not valid JSON",
    '{"detail":"Token expired","code":"not_authenticated","at":1798226400000}',
  ])
    assert.equal(redactText(text), text);
});

test("a secret that the page holds is struck out however it is spelt", () => {
  const secrets = new KnownSecrets();
  secrets.addField('pä ss"&w');
  secrets.addField("737");
  secrets.addHeaders({ cookie: "theme=dark; id=cookie%2F1", "x-api-key": "header-1" });
  secrets.addHeaders({ "set-cookie": "a=fresh-001; Path=/\nb=fresh-002; SameSite=Strict" });
  secrets.addHeaders({ "x-shop-key": "header-2", "x-idempotency-key": "Strict" });
  secrets.addStored("state", '{"user":{"refresh":"stored-01","role":"admin"}}');
  secrets.addSent('{"password":"letters","name":"Ann"}');
  const echoes = ['pä ss"&w', 'p\\u00e4 ss\\"&w', "p%C3%A4+ss%22%26w", "737", "cookie/1"];
  for (const echo of [...echoes, "header-1", "header-2", "fresh-002", "stored-01", "letters"])
    assert.equal(secrets.redactText(`got ${echo}!`), "got …!");
  const harmless = "Ann is a dark admin, Strict on order 17374";
  assert.equal(secrets.redactText(harmless), harmless);
});

test("a cut leaves no start of a word", () => {
  assert.equal(cutAtWord("bad hunter2", 8), "bad …");
});

test("a shape has no values, also where keys are data", () => {
  assert.equal(
    shapeOf({ rows: [{ id: 1 }, { id: 2 }], next: null }),
    "{rows: [2× {id: number}], next: null}",
  );
  assert.equal(shapeOf({ "ann@a.example": 1, 4242: 2, zq9marker: 3 }), "{*: number}");
  assert.equal(shapeOf({ ann: { pay: 1 }, bob: { pay: 2 } }), "{*: {pay: number}}");
});

test("a snippet is of a failed body alone, and of a page only its text", () => {
  assert.equal(summarizeBody('{"name":"Ann"}', "application/json", 200).snippet, undefined);
  const page = '<html><script>a="zq9"</script><input value="a>zq9"><h1>Tom &amp; Jo</h1>';
  assert.equal(summarizeBody(page, "text/html", 500).snippet, "Tom & Jo");
});

test("a logged object shows values only where they describe an error", () => {
  const properties = [
    { name: "status", type: "number", value: "500" },
    { name: "iban", type: "string", value: "zq9" },
  ];
  const format = { type: "string", value: "%cSave %s:" };
  const [style, word] = [
    { type: "string", value: "color: red" },
    { type: "string", value: "failed" },
  ];
  const text = textOfArguments([format, style, word, { type: "object", preview: { properties } }]);
  assert.equal(text, "Save failed: {status: 500, iban: string}");
});

test("a logged error is placed where it was made", () => {
  const description =
    "Error: no http://a.example:80:1\n    at http://a.example/node_modules/a.js:1:1\n    at Row (http://a.example:81/row.js:7:3)";
  const logged = [{ type: "string" }, { type: "object", subtype: "error", description }];
  assert.deepEqual(locationOfError(logged), { file: "http://a.example:81/row.js", line: 7 });
  assert.equal(locationOfError([{ type: "string", description }]), undefined);
});
