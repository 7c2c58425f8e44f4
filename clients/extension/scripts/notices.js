// The licences of the packages whose files went into a build.

import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { EXTENSION } from "./paths.js";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[sc]e|copying|notice)([._-].*)?$/i;
const RULE = "=".repeat(80);

/** `inputs` are paths from the extension's folder. */
export function notices(inputs) {
  const folders = new Set(inputs.flatMap((input) => input.match(PACKAGE_FOLDER)?.[0] ?? []));
  const sections = [...folders].sort().map((folder) => noticeOf(join(EXTENSION, folder)));
  return ["This extension includes the following third-party software.", ...sections].join("\n\n");
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(
    readFileSync(join(folder, "package.json"), "utf8"),
  );
  // At any depth, since a package may carry the code and the licences of others.
  const files = readdirSync(folder, { recursive: true })
    .filter((file) => LICENCE_FILE.test(basename(file)) && !/(^|[\\/])node_modules/.test(file))
    .sort();
  const texts = files.map((file) => `${basename(file)}:\n\n${readFileSync(join(folder, file))}`);
  if (!texts.length) texts.push(standardText(name, license, author));
  return [`${RULE}\n${name} ${version} (${license})\n${RULE}`, ...texts].join("\n\n");
}

/** For a package that names its licence and does not ship the text. */
function standardText(name, license, author) {
  if (license !== "MIT" || !author) throw new Error(`${name} ships no licence text.`);
  const terms = readFileSync(join(EXTENSION, "scripts/mit-terms.txt"), "utf8");
  return `MIT License\n\nCopyright (c) ${author.name ?? author}\n\n${terms}`;
}
