// Writes the capability table in docs/browsers.md: node scripts/capability-table.js [--check]

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transform } from "esbuild";
import { EXTENSION, REPOSITORY } from "./paths.js";

const PAGE = join(REPOSITORY, "docs/browsers.md");
const BROWSERS = ["Chromium", "Firefox", "Safari"];
const TABLE = /^\| Capability \|.*\n(\|.*\n)*/m;

// Node 20 cannot import TypeScript.
const source = readFileSync(join(EXTENSION, "protocol/browsers.ts"), "utf8");
const { code } = await transform(source, { loader: "ts" });
const { CAPABILITIES } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

const heading = ["Capability", ...BROWSERS, "Gives", "Without it"];
const rows = Object.entries(CAPABILITIES).map(([name, { browsers, gives, otherwise }]) => [
  `\`${name}\``,
  ...BROWSERS.map((browser) => (browsers.includes(browser.toLowerCase()) ? "yes" : "no")),
  gives,
  otherwise,
]);
const table = [heading, heading.map(() => "---"), ...rows]
  .map((cells) => `| ${cells.join(" | ")} |\n`)
  .join("");

const page = readFileSync(PAGE, "utf8");
if (!TABLE.test(page)) throw new Error("docs/browsers.md has no capability table.");
if (!process.argv.includes("--check")) {
  writeFileSync(
    PAGE,
    page.replace(TABLE, () => table),
  );
} else if (page.match(TABLE)[0] !== table) {
  console.error("docs/browsers.md is out of step with the code. Run: npm run generate");
  process.exitCode = 1;
}
