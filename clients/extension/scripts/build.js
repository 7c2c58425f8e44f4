// Builds the unpacked extension: node scripts/build.js [FOLDER]

import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import o200k from "gpt-tokenizer/bpeRanks/o200k_base";
import { manifest } from "./manifest.js";
import { EXTENSION, REPOSITORY } from "./paths.js";

function projectVersion() {
  const project = readFileSync(join(REPOSITORY, "pyproject.toml"), "utf8");
  // A manifest's version is numbers alone, so a suffix such as "rc1" is dropped.
  const version = project.match(/^version = "(\d+(?:\.\d+)*)/m)?.[1];
  if (!version) throw new Error('pyproject.toml has no line like: version = "1.2.3"');
  return version;
}

// npm runs scripts in the package's folder, and keeps the caller's in INIT_CWD.
const outdir = process.argv[2]
  ? resolve(process.env.INIT_CWD ?? ".", process.argv[2])
  : join(EXTENSION, "dist/chromium");

// No keepNames, and no target old enough to need helpers: functions that go to
// scripting.executeScript are serialized alone, and would lose them.
const common = { absWorkingDir: EXTENSION, bundle: true, target: "chrome140", outdir };

mkdirSync(outdir, { recursive: true });
await Promise.all([
  build({ ...common, format: "esm", entryPoints: { background: "background/index.ts" } }),
  build({ ...common, format: "iife", entryPoints: { content: "content/index.ts" } }),
  build({
    ...common,
    format: "esm",
    entryPoints: ["ui/popup.ts", "ui/popup.html", "ui/setup.ts", "ui/setup.html", "ui/style.css"],
    loader: { ".html": "copy" },
  }),
]);
cpSync(join(EXTENSION, "icons"), join(outdir, "icons"), { recursive: true });
writeFileSync(join(outdir, "o200k.json"), JSON.stringify(o200k));
writeFileSync(join(outdir, "manifest.json"), JSON.stringify(manifest(projectVersion()), null, 2));
