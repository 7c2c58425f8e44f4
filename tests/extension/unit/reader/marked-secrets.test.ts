import assert from "node:assert/strict";
import { test } from "node:test";
import { maskStretch } from "../../../../clients/extension/background/privacy/mask-file.ts";

const MARKS = ["#", "~~#~~", "[hidden] #", "[hidden] ~~#~~"];

for (const [label, secret] of [
  ["Password", "Tr0ub4dor&3x"],
  ["PIN", "482913"],
] as const)
  test(`a ${label} is masked in a struck or hidden cell`, () => {
    for (const name of MARKS.map((mark) => mark.replace("#", label)))
      for (const value of MARKS.map((mark) => mark.replace("#", secret)))
        for (const table of [
          `| Site | ${name} |\n|---|---|\n| shop | ${value} |`,
          `| Item | Value |\n|---|---|\n| ${name} | ${value} |`,
        ])
          assert.ok(!maskStretch(table, 0, table.length).includes(secret), table);
  });
