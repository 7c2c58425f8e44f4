// Runs the unit tests. Node 20 cannot run TypeScript, so they are bundled first.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { EXTENSION, REPOSITORY } from "./paths.js";

const tests = join(REPOSITORY, "tests/extension/unit");
const outdir = mkdtempSync(join(tmpdir(), "browserbridge-unit-"));
try {
  await build({
    entryPoints: [join(tests, "*.test.ts")],
    nodePaths: [join(EXTENSION, "node_modules")],
    bundle: true,
    platform: "node",
    format: "esm",
    sourcemap: "inline",
    outExtension: { ".js": ".mjs" },
    outdir,
  });
  const bundles = readdirSync(outdir).map((name) => join(outdir, name));
  if (bundles.length === 0) throw new Error(`No tests in ${tests}`);
  const run = spawnSync(process.execPath, ["--enable-source-maps", "--test", ...bundles], {
    stdio: "inherit",
  });
  process.exitCode = run.status ?? 1;
} finally {
  rmSync(outdir, { recursive: true });
}
