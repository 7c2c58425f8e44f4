// The one source of the manifest. docs/extension.md says why each permission is needed.

const icons = Object.fromEntries([16, 32, 48, 128].map((size) => [size, `icons/${size}.png`]));

export function manifest(version) {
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
    permissions: [
      "storage",
      "unlimitedStorage",
      "alarms",
      "tabs",
      "scripting",
      "debugger",
      "webNavigation",
      "webRequest",
      "downloads",
    ],
    host_permissions: ["<all_urls>"],
    content_security_policy: {
      extension_pages: "script-src 'self'; object-src 'none'; frame-ancestors 'none'",
    },
  };
}
