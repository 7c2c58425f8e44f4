// The one source of the manifest. docs/browsers.md says why each permission is needed.

const icons = Object.fromEntries([16, 32, 48, 128].map((size) => [size, `icons/${size}.png`]));

// Add-ons are signed under this id, so it can never change.
const FIREFOX_ID = "{7c1f0b52-5d0e-4a8b-9b57-3e6f2a41c9d3}";

export function manifests(version) {
  const chromium = forChromium(version);
  return { chromium, firefox: forFirefox(chromium), safari: forSafari(chromium) };
}

function forChromium(version) {
  return {
    manifest_version: 3,
    name: "BrowserBridge",
    description: "Lets your AI agent work in this browser, on the sites that you allow.",
    version,
    // Older versions cannot close storage.local, which holds the token, to content scripts.
    minimum_chrome_version: "140",
    icons,
    background: { service_worker: "background.js", type: "module" },
    action: { default_popup: "popup.html", default_icon: icons },
    options_ui: { page: "setup.html", open_in_tab: true },
    side_panel: { default_path: "receipt.html" },
    commands: {
      stop: { description: "Stop all agents", suggested_key: { default: "Alt+Shift+S" } },
      "show-question": {
        description: "Show the question that waits for you",
        // On a Mac, Alt and a letter types a character.
        suggested_key: { default: "Alt+Shift+Q", mac: "MacCtrl+Shift+Q" },
      },
    },
    storage: { managed_schema: "policy-schema.json" },
    permissions: [
      "storage",
      "unlimitedStorage",
      "alarms",
      "notifications",
      "tabs",
      "tabGroups",
      "scripting",
      "debugger",
      "webNavigation",
      "webRequest",
      "webRequestAuthProvider",
      "declarativeNetRequestWithHostAccess",
      "downloads",
      "offscreen",
      "sidePanel",
    ],
    host_permissions: ["<all_urls>"],
    // Where a held navigation waits. There is no such file, so a page that probes it finds nothing.
    // With `use_dynamic_url`, Chromium takes it for another extension's and detaches the debugger.
    web_accessible_resources: [{ resources: ["held"], matches: ["<all_urls>"] }],
    // Stated, because Firefox's default policy turns ws:// into wss://.
    content_security_policy: {
      extension_pages: "script-src 'self'; object-src 'none'; frame-ancestors 'none'",
    },
  };
}

function forFirefox(chromium) {
  const gecko = {
    id: FIREFOX_ID,
    strict_min_version: "153.0",
    // What an agent reads leaves the browser, for the relay that the person chose.
    data_collection_permissions: { required: ["websiteContent", "browsingActivity"] },
  };
  const common = withoutChromium(chromium);
  const own = ["webRequestBlocking", "webRequestFilterResponse", "proxy"];
  const permissions = [...common.permissions, ...own];
  // Firefox gives this one only on request. `evaluate` needs it under a strict CSP.
  const optional_permissions = ["userScripts"];
  // On the toolbar from the start, since its badge says that a question waits.
  const action = { ...common.action, default_area: "navbar" };
  const browser_specific_settings = { gecko };
  const sidebar_action = {
    default_panel: chromium.side_panel.default_path,
    default_title: "BrowserBridge activity",
    default_icon: icons,
    open_at_install: false,
  };
  return {
    ...common,
    action,
    sidebar_action,
    permissions,
    optional_permissions,
    browser_specific_settings,
  };
}

function forSafari(chromium) {
  return {
    ...withoutChromium(chromium, "downloads", "notifications", "tabGroups"),
    browser_specific_settings: { safari: { strict_min_version: "27.0" } },
  };
}

function withoutChromium(chromium, ...alsoLacking) {
  const { minimum_chrome_version, side_panel, storage, web_accessible_resources, ...common } =
    chromium;
  const lacking = [
    "debugger",
    "declarativeNetRequestWithHostAccess",
    "offscreen",
    "sidePanel",
    "webRequestAuthProvider",
    ...alsoLacking,
  ];
  return {
    ...common,
    background: { scripts: [common.background.service_worker], type: "module" },
    permissions: common.permissions.filter((permission) => !lacking.includes(permission)),
  };
}
