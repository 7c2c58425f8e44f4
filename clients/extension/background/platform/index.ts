// The builds differ in their manifest alone, so that says which adapter to use.

import { chromium } from "./chromium.ts";
import { firefox } from "./firefox.ts";
import type { Platform } from "./platform.ts";
import { safari } from "./safari.ts";

const settings = chrome.runtime.getManifest().browser_specific_settings ?? {};

export const platform: Platform = settings.gecko ? firefox : settings.safari ? safari : chromium;
