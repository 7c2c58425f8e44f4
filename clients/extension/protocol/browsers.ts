// What each browser can do. `list_browsers` and docs/browsers.md both come from this table.

export type BrowserKind = "chromium" | "firefox" | "safari";

interface Capability {
  browsers: BrowserKind[];
  gives: string;
  otherwise: string;
}

export const CAPABILITIES = {
  trusted_input: {
    browsers: ["chromium"],
    gives: "Clicks and keys that the page cannot tell from the user's",
    otherwise:
      "Events are made by script, and verified in the same way. The result has `synthetic: true`. CSS `:hover` does not apply, the page gets no user gesture, and a native slider takes `fill` but not `drag`",
  },
  native_dialogs: {
    browsers: ["chromium"],
    gives: "Answering any dialog, also one that opens as a page loads, or between steps",
    otherwise:
      "A dialog that a step's input opens is answered. Any other waits for the user, and is not reported. A page asks before it is left only if the user has used it",
  },
  prompts_on_load: {
    browsers: ["chromium"],
    gives:
      "[The browser's prompts](tabs.md#the-browsers-prompts) are also refused while a page loads, and when a script opens another app",
    otherwise: "Such a prompt waits for the user, and is not reported",
  },
  script_errors: {
    browsers: ["chromium"],
    gives: "`effects.errors` from the first line of a page that is loading",
    otherwise: "Only errors that occur after the page was first read are reported",
  },
  console_log: {
    browsers: ["chromium"],
    gives: "The whole console as evidence for `diagnose`",
    otherwise:
      "Only errors and warnings of the top frame are recorded, from shortly after it begins to load",
  },
  response_bodies: {
    browsers: ["chromium", "firefox"],
    gives: "The shapes and snippets of bodies as evidence for `diagnose`",
    otherwise:
      "Only URLs, statuses and timing are recorded. An empty list or a broken body goes unnoticed",
  },
  any_script: {
    browsers: ["chromium"],
    gives: "`evaluate` under any Content Security Policy",
    otherwise:
      "Where the page forbids `eval`, it is `unsupported_action`, unless Firefox [lets the extension run user scripts](debugging.md#pages-that-forbid-eval)",
  },
  click_listeners: {
    browsers: ["chromium"],
    gives: "Listing an element that only `addEventListener` makes clickable as a control",
    otherwise: "It is listed as text, and can be clicked by that text",
  },
  tab_history: {
    browsers: ["chromium"],
    gives: "`back` and `forward` are checked against the grant of the site that they lead to",
    otherwise:
      "They need `act` on the current site. The site that they reach is still read only if it is granted",
  },
  held_navigations: {
    browsers: ["chromium", "firefox"],
    gives:
      "No navigation that an agent causes [reaches a site that is not allowed](permissions.md#navigation-to-other-sites)",
    otherwise:
      "A link, form or script that takes the tab straight there is stopped. A redirect, a new tab or an embedded frame is not, and a step that gets there fails",
  },
  held_writes: {
    browsers: ["chromium", "firefox"],
    gives: "[Ask before sending](guard.md) holds each write for the user, and `dryRun` works",
    otherwise: "That level confirms each batch of steps, and a dry run is refused",
  },
  any_screenshot: {
    browsers: ["chromium", "firefox"],
    gives: "Screenshots of background tabs, and of what is out of view",
    otherwise:
      "Only what is in view in the foreground tab can be captured. The rest fails with `unsupported_action`",
  },
  viewport: {
    browsers: ["chromium"],
    gives: "The [`viewport` step](acting.md#viewports)",
    otherwise: "A batch with that step fails with `unsupported_action` before any step runs",
  },
  downloads: {
    browsers: ["chromium", "firefox"],
    gives: "`effects.downloads`, and reading those files",
    otherwise:
      "The browser saves the file, but it is not reported. Asking for one fails with `unsupported_action`",
  },
} satisfies Record<string, Capability>;

export function capabilitiesOf(browser: BrowserKind): string[] {
  const all: [string, Capability][] = Object.entries(CAPABILITIES);
  return all.filter(([, { browsers }]) => browsers.includes(browser)).map(([name]) => name);
}
