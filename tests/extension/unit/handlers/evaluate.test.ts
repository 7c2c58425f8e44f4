import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { fitValue } from "../../../../clients/extension/background/handlers/evaluate/fit-value.ts";
import { runAt } from "../../../../clients/extension/background/handlers/evaluate/in-page.ts";
import { asFunction } from "../../../../clients/extension/background/handlers/evaluate/script-source.ts";
import { scriptAccess } from "../../../../clients/extension/protocol/grant-rules.ts";
import { parsePresets } from "../../../../clients/extension/protocol/presets.ts";

const SITE = "https://a.example";

test("a script's value is that of its last statement", async () => {
  for (const script of [
    "2",
    "(1, 2);;",
    "() => 2",
    "async function () { return 2 }",
    "/* a */ 2 // b",
    "let a = 1\na + 1",
    "if (true) return 2",
    "function two() { return 2 } two()",
    "const a = await 2; (a)",
    "let n = 0; for (const a in [1, 2]) if (a) n++; else n--\nn",
  ])
    assert.equal(await runInNewContext(`(${asFunction(script)})()`), 2, script);
});

test("no script gets out of its function", () => {
  for (const script of ["1)}, out(), async () => {(1", "}, out(), () => {", "1 /*", "`", "#!\n1"])
    assert.throws(() => asFunction(script), { code: "script_error" }, script);
});

test("a script that arrives at another origin does not run", async () => {
  const page = { location: { origin: "https://b.example" }, ran: false };
  const source = `(${runAt})("${SITE}", ${asFunction("ran = true")}, String, {})`;
  assert.deepEqual(JSON.parse(await runInNewContext(source, page)), { refused: "origin" });
  assert.equal(page.ran, false);
});

test("every kind of endless loop is ended, also one that catches the error", async () => {
  for (const script of [
    "for (;;);",
    "while (true) while (true) 1",
    "do await 0; while (true)",
    "outer: for (;;) try { for (;;) continue outer } catch {}",
    "const all = [1]; try { for (const one of all) all.push(one) } catch {} 'done'",
  ]) {
    const source = `(${runAt})("${SITE}", ${asFunction(script)}, String, { ms: 5 })`;
    const reply = await runInNewContext(source, { location: { origin: SITE } });
    assert.deepEqual(JSON.parse(reply), { overran: true }, script);
  }
});

test("scripts need their own grant, for that agent and exact origin, beside one to act", () => {
  const agent = { id: "a1" };
  const own = [{ agent: "a1", origin: SITE }];
  const others = [
    { agent: "a2", origin: SITE },
    { origin: "*" },
    { origin: "https://*.example" },
    { origin: `${SITE}:8443` },
  ];
  assert.equal(scriptAccess(own, agent, SITE, "act", "act"), "run");
  assert.equal(scriptAccess(others, agent, SITE, "act", "act"), "ask");
  for (const level of ["guard", "confirm", undefined] as const)
    assert.equal(scriptAccess(own, agent, SITE, level, "act"), "confirm");
  for (const low of ["read", "deny"] as const) {
    assert.equal(scriptAccess(own, agent, SITE, low, "act"), "refuse");
    assert.equal(scriptAccess(own, agent, SITE, undefined, low), "refuse");
  }
});

test("a preset allows scripts on exact origins alone", () => {
  const parse = (origin: string) => parsePresets(JSON.stringify({ allowScripts: [origin] }));
  assert.deepEqual(parse("HTTPS://A.example:443/").allowScripts, [SITE]);
  for (const origin of ["*", "https://*.example", "a.example"])
    assert.throws(() => parse(origin), /one exact site/);
});

test("a value is cut from its end, and says so", () => {
  const fit = (value: unknown) =>
    fitValue(value, 1000, (start) => JSON.stringify(start).length < 40);
  assert.deepEqual(fit({ a: [1] }), { value: { a: [1] }, isCut: false });
  assert.match(String(fit("x".repeat(99)).value), /^x{30,}…$/);
  const { value, isCut } = fit({ first: "y".repeat(99), second: 2, third: 3 });
  assert.match(JSON.stringify(value), /^\{"first":"y+…","…":"2 more"\}$/);
  assert.ok(isCut);
});
