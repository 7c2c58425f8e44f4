// platform/ hides the differences between Chromium, Firefox and Safari behind one interface,
// `Platform`, and wraps the extension's storage. The builds differ only in their manifest, so the
// manifest says which adapter to use.

import { chromium } from "./chromium.ts";
import { firefox } from "./firefox.ts";
import type { Platform } from "./platform.ts";
import { safari } from "./safari.ts";

const manifest = chrome.runtime.getManifest();
// The zip for Chrome's store has Firefox's settings too. scripts/package says why.
const settings = manifest.minimum_chrome_version ? {} : (manifest.browser_specific_settings ?? {});

export const platform: Platform = settings.gecko ? firefox : settings.safari ? safari : chromium;
