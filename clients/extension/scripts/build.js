// Builds the unpacked extension for each browser: node scripts/build.js [FOLDER]
// The builds differ in their manifest alone.

import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import o200k from "gpt-tokenizer/bpeRanks/o200k_base";
import { BUILD_ID_FILE, stampBuild } from "./build-id.js";
import { manifests } from "./manifest.js";
import { notices } from "./notices.js";
import { EXTENSION, REPOSITORY } from "./paths.js";

function projectVersion() {
  const project = readFileSync(join(REPOSITORY, "pyproject.toml"), "utf8");
  // A manifest's version is numbers alone, so a suffix such as "rc1" is dropped.
  const version = project.match(/^version = "(\d+(?:\.\d+)*)/m)?.[1];
  if (!version) throw new Error('pyproject.toml has no line like: version = "1.2.3"');
  return version;
}

// npm runs scripts in the package's folder, and keeps the caller's in INIT_CWD.
const dist = process.argv[2]
  ? resolve(process.env.INIT_CWD ?? ".", process.argv[2])
  : join(EXTENSION, "dist");
const outdir = join(dist, "chromium");

// No keepNames, and no target old enough to need helpers: functions that go to
// scripting.executeScript are serialized alone, and would lose them.
const target = ["chrome140", "firefox153", "safari27"];
const common = { absWorkingDir: EXTENSION, bundle: true, metafile: true, target, outdir };

const byBrowser = manifests(projectVersion());
// The id depends on every file, so none of an earlier build may stay. The id goes first and comes
// last, since a browser that runs from here reloads when it sees a new one.
for (const browser of Object.keys(byBrowser)) {
  rmSync(join(dist, browser, BUILD_ID_FILE), { force: true });
  rmSync(join(dist, browser), { recursive: true, force: true });
}
mkdirSync(outdir, { recursive: true });
const bundles = await Promise.all([
  build({ ...common, format: "esm", entryPoints: { background: "background/index.ts" } }),
  build({
    ...common,
    format: "iife",
    // Each new document has to be sent these, and to parse them.
    minify: true,
    entryPoints: { content: "content/index.ts", react: "content/react/index.ts" },
  }),
  build({
    ...common,
    format: "esm",
    entryPoints: [
      "ui/*.html",
      "ui/*.css",
      "ui/approve.ts",
      "ui/popup.ts",
      "ui/prompt.ts",
      "ui/receipt.ts",
      "ui/setup.ts",
      "ui/welcome.ts",
    ],
    loader: { ".html": "copy" },
  }),
  build({
    ...common,
    format: "esm",
    outdir: join(outdir, "reader"),
    entryPoints: ["reader/host.html", "reader/host.ts", "reader/thread.ts"],
    // A file loads only the parser for its own format.
    splitting: true,
    loader: { ".html": "copy" },
  }),
]);
cpSync(join(EXTENSION, "policy-schema.json"), join(outdir, "policy-schema.json"));
cpSync(join(EXTENSION, "icons"), join(outdir, "icons"), { recursive: true });
writeFileSync(join(outdir, "o200k.json"), JSON.stringify(o200k));
const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
// The vocabulary is copied as data, so the bundler does not know of it.
const vocabulary = "node_modules/gpt-tokenizer/";
writeFileSync(join(outdir, "THIRD-PARTY-NOTICES.txt"), notices([...inputs, vocabulary]));

const buildId = stampBuild(outdir, byBrowser);
for (const [browser, manifest] of Object.entries(byBrowser)) {
  const folder = join(dist, browser);
  if (folder !== outdir) cpSync(outdir, folder, { recursive: true });
  writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest, null, 2));
}
for (const browser of Object.keys(byBrowser))
  writeFileSync(join(dist, browser, BUILD_ID_FILE), buildId);
