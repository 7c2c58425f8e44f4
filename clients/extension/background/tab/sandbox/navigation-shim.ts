// Keeps a sandbox's page where it is, and reports where it would have gone.

import type { ShimTools } from "./shim-tools.ts";

/** The page may navigate within `openOrigin`, if there is one. */
export function navigationShim({ report, replace }: ShimTools, openOrigin: string): void {
  const resolve = (url: unknown) => URL.parse(`${url}`, document.baseURI);
  /** The link that the pointer was last on, and the form that was last sent. */
  let [link, form]: (Element | undefined)[] = [];
  let wantsTab = false;

  window.navigation?.addEventListener("navigate", (event) => {
    const { destination, downloadRequest, formData } = event;
    const isDownload = downloadRequest !== null;
    const origin = resolve(destination.url)?.origin;
    // The guard of writes sees to a form that posts to its own site.
    const mayGo = origin === openOrigin || (formData && origin === location.origin);
    if (!isDownload && (destination.sameDocument || mayGo)) return;
    event.preventDefault();
    report(isDownload ? "download" : wantsTab ? "new tab" : "page", destination.url);
  });

  const aimAtThisTab = (element: Element | null, attribute: string) => {
    const base = document.querySelector("base[target]")?.getAttribute("target");
    const target = element?.getAttribute(attribute) ?? base ?? "";
    const isFrame = document.querySelector(`iframe[name="${CSS.escape(target)}"]`);
    if (/^(_self|_top|_parent|)$/.test(target) || isFrame) return;
    element?.setAttribute(attribute, "_self");
    wantsTab = true;
  };
  const linkOf = (event: Event) =>
    event
      .composedPath()
      .find((at): at is Element => at instanceof Element && at.matches("a, area"));
  // The browser refuses it without an event.
  const reportDownload = (at: Element | undefined) =>
    at?.hasAttribute("download") && report("download", (at as HTMLAnchorElement).href);
  const on = (type: string, listener: (event: Event) => void) =>
    addEventListener(type, listener, true);
  // Turbo fetches a link as soon as the pointer is on it.
  on("pointerover", (event) => (link = linkOf(event) ?? link));
  on("pointerdown", (event) => ([link, form, wantsTab] = [linkOf(event), undefined, false]));
  on("click", (event) => {
    link = linkOf(event) ?? link;
    if (link) aimAtThisTab(link, "target");
    reportDownload(linkOf(event));
  });
  // The window does not hear a click on a link that is in no document.
  for (const name of ["click", "dispatchEvent"]) {
    replace(`HTMLAnchorElement.prototype.${name}`, (call, _, loose) => {
      if (loose.isConnected) return call();
      aimAtThisTab(loose, "target");
      reportDownload(loose);
      return call();
    });
  }
  on("submit", (event) => {
    form = event.target as Element;
    const { submitter } = event as SubmitEvent;
    if (submitter?.hasAttribute("formtarget")) aimAtThisTab(submitter, "formtarget");
    else aimAtThisTab(form, "target");
  });
  replace("open", (_, [url = ""]) => {
    report("new tab", resolve(url)?.href ?? "");
    return null;
  });
  replace("close", () => {});
  // No event can cancel a move to another document of the history.
  for (const [name, fixed] of [["back", -1], ["forward", 1], ["go"]] as const) {
    replace(`History.prototype.${name}`, (call, [given = 0]) => {
      const index = (navigation.currentEntry?.index ?? 0) + (fixed ?? Number(given));
      const entry = navigation.entries()[index];
      return entry?.sameDocument ? call() : report("page", entry?.url ?? "");
    });
  }

  // A script may follow a link by fetching it. The address is in `href`, or in an attribute of the
  // script's own, such as `hx-get`.
  const isFollowing = (method: string, address: unknown): boolean => {
    const url = resolve(address);
    if (!url || url.origin === openOrigin || method.toUpperCase() !== "GET") return false;
    const values = [...(link?.attributes ?? [])].map(({ value }) => value);
    const isNamed = [...values, form?.getAttribute("action") ?? ""].some((value) => {
      const named = /^(#|$)/.test(value) ? null : resolve(value);
      if (named?.origin !== url.origin || named.pathname !== url.pathname) return false;
      return [...named.searchParams].every(([name, given]) => url.searchParams.has(name, given));
    });
    if (isNamed) report("page", url.href);
    return isNamed;
  };
  replace("fetch", (call, [input, options]) => {
    const request = input instanceof Request ? input : undefined;
    const isStopped = isFollowing(
      options?.method ?? request?.method ?? "GET",
      request?.url ?? input,
    );
    return isStopped ? Promise.reject(new TypeError("Failed to fetch")) : call();
  });
  const opened = new WeakMap<XMLHttpRequest, [string, string]>();
  replace("XMLHttpRequest.prototype.open", (call, [method, url], request) => {
    opened.set(request, [`${method}`, url]);
    return call();
  });
  replace("XMLHttpRequest.prototype.send", (call, _, request) => {
    const [method = "", url] = opened.get(request) ?? [];
    return isFollowing(method, url) ? undefined : call();
  });

  // The page can neither ask to stay, nor save anything as it goes.
  on("beforeunload", (event) => event.stopImmediatePropagation());
  on("unload", (event) => event.stopImmediatePropagation());
  on("visibilitychange", (event) => document.hidden && event.stopImmediatePropagation());
  on("pagehide", (event) => {
    event.stopImmediatePropagation();
    // No rule applies to a page whose tab has closed, though its timers run on for a moment.
    const policy = { httpEquiv: "Content-Security-Policy", content: "connect-src 'none'" };
    document.head?.append(Object.assign(document.createElement("meta"), policy));
  });
}
