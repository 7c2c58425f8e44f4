// Runs the unit tests: node scripts/test.js [PART OF A PATH]
// Node 20 cannot run TypeScript, so they are bundled first.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { EXTENSION, REPOSITORY } from "./paths.js";

const tests = join(REPOSITORY, "tests/extension/unit");
const [, , wanted = ""] = process.argv;
const files = readdirSync(tests, { recursive: true }).filter(
  (name) => name.endsWith(".test.ts") && name.includes(wanted),
);
if (files.length === 0) throw new Error(`No tests in ${tests} match "${wanted}"`);

const outdir = mkdtempSync(join(tmpdir(), "browserbridge-unit-"));
try {
  // Packages stay out of the bundles. The tokenizer's vocabulary alone would add 12 MB to each.
  symlinkSync(join(EXTENSION, "node_modules"), join(outdir, "node_modules"));
  await build({
    entryPoints: files.map((name) => join(tests, name)),
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    sourcemap: true,
    sourcesContent: false,
    outExtension: { ".js": ".mjs" },
    outbase: tests,
    outdir,
  });
  const bundles = files.map((name) => join(outdir, name.replace(/\.ts$/, ".mjs")));
  // By default Node leaves one core unused.
  const flags = ["--enable-source-maps", "--test", `--test-concurrency=${availableParallelism()}`];
  const run = spawnSync(process.execPath, [...flags, ...bundles], { stdio: "inherit" });
  process.exitCode = run.status ?? 1;
} finally {
  rmSync(outdir, { recursive: true });
}
