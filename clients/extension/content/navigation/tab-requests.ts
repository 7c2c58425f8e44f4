// What a link or a form asks for in a new tab, kept so that it can be sent a moment later.

export interface TabRequest {
  url: string;
  target: string;
  rel: string;
  referrerPolicy?: string;
  form?: { method: string; enctype: string; acceptCharset: string; entries: Entry<File>[] };
}

type Entry<Upload> = [name: string, value: string | Upload];

/** A request for a tab that the worker creates. */
export interface Launch {
  url: string;
  method: string;
  /** A page of this origin that sends the request, so that the site sees who it is from. */
  launcher: string;
  /** The page would have been the tab's `window.opener`. */
  hadOpener: boolean;
}

const LAUNCHER_LIFETIME_MS = 60_000;

/** Nothing unless the link opens a new tab. `byKey`: a held key asks for one, whatever its target. */
export function linkRequest(
  link: HTMLAnchorElement | HTMLAreaElement,
  byKey = false,
): TabRequest | undefined {
  const { href: url, rel, referrerPolicy } = link;
  const target = byKey ? "_blank" : newTabTarget(link.getAttribute("target"));
  const isPlain = !link.hasAttribute("download") && !link.isContentEditable;
  return target && isPlain && /^(https?|blob):/.test(url)
    ? { url, target, rel, referrerPolicy }
    : undefined;
}

/** The values are taken now, since pages clear or remove a form once they have sent it. */
export function formRequest(
  form: HTMLFormElement,
  submitter?: HTMLElement | null,
  byKey = false,
): TabRequest | undefined {
  // A field's name can hide a property of its form.
  const own = (name: string) => Element.prototype.getAttribute.call(form, name);
  const setting = (name: string) => submitter?.getAttribute(`form${name}`) ?? own(name);
  const target = byKey ? "_blank" : newTabTarget(setting("target"));
  const method = setting("method")?.toUpperCase() ?? "GET";
  const url = URL.parse(setting("action") || document.URL, document.baseURI)?.href ?? "";
  if (!target || method === "DIALOG" || !/^https?:/.test(url)) return undefined;
  return {
    url,
    target,
    rel: own("rel") ?? "",
    form: {
      method: method === "POST" ? method : "GET",
      enctype: setting("enctype") ?? "",
      acceptCharset: own("accept-charset") ?? document.characterSet,
      entries: [...new FormData(form, submitter)],
    },
  };
}

function newTabTarget(own: string | null): string | undefined {
  const name = own || document.querySelector("base[target]")?.getAttribute("target");
  if (!name || /^_(self|parent|top)$/i.test(name)) return undefined;
  return name !== window.name && !hasFrameNamed(top ?? window, name) ? name : undefined;
}

function hasFrameNamed(parent: Window, name: string): boolean {
  const children = Array.from({ length: parent.length }, (_, index) => parent[index] as Window);
  try {
    if (children.includes(Reflect.get(parent, name))) return true;
  } catch (error) {
    // Another origin's window throws for a name that is none of its frames.
    if ((error as Error).name !== "SecurityError") throw error;
  }
  return children.some((child) => hasFrameNamed(child, name));
}

/**
 * Sends a copy of the link or form, whose events the page does not get. Chromium takes the Control
 * key of a click that an extension made for a real one. This also runs in the launcher, so it may
 * use nothing from outside its body. See test_a_page_that_leaves_at_once_still_opens_its_tab.
 */
export function sendCopy({ url, form, ...shared }: TabRequest, keys: MouseEventInit): void {
  const make = <Tag extends keyof HTMLElementTagNameMap>(tag: Tag, properties: object = {}) =>
    Object.assign(document.createElement(tag), properties);
  const fieldFor = ([name, value]: Entry<File>) => {
    if (typeof value === "string") return make("input", { type: "hidden", name, value });
    const transfer = new DataTransfer();
    if (value.name) transfer.items.add(value);
    return make("input", { type: "file", name, files: transfer.files });
  };
  const host = make("div", { hidden: true });
  const sender = form ? make("button") : make("a", { ...shared, href: url });
  const { entries = [], ...settings } = form ?? {};
  const copy = form ? make("form", { ...shared, ...settings, action: url }) : make("span");
  copy.append(...entries.map(fieldFor), sender);
  host.attachShadow({ mode: "closed" }).append(copy);
  document.documentElement.append(host);
  sender.dispatchEvent(new MouseEvent("click", keys));
  // Some versions of Chromium drop the submission of a form that has left the page.
  // See test_a_tab_opens_behind_the_persons_own.
  setTimeout(() => host.remove());
}

export function launchOf(request: TabRequest): Launch {
  const { url, form, target, rel } = request;
  const entries = form?.entries.map(([name, value]): Entry<StoredFile> => {
    if (typeof value === "string") return [name, value];
    return [name, { url: blobUrlOf(value), name: value.name, type: value.type }];
  });
  const given = JSON.stringify([{ ...request, target: "_self" }, entries ?? []]);
  const script = `(${launch})(${sendCopy}, ...${given.replaceAll("<", "\\u003c")})`;
  const page = new Blob([`<!doctype html><script>${script}</script>`], {
    type: "text/html;charset=utf-8",
  });
  const hadOpener =
    !/\bno(opener|referrer)\b/i.test(rel) && (target !== "_blank" || /\bopener\b/i.test(rel));
  return { url, method: form?.method ?? "GET", launcher: blobUrlOf(page), hadOpener };
}

type StoredFile = { url: string; name: string; type: string };

/** The launcher's script, so it may use nothing from outside its body. */
async function launch(
  sendRequest: typeof sendCopy,
  request: TabRequest,
  stored: Entry<StoredFile>[],
): Promise<void> {
  // Either way the launcher leaves no entry in the tab's history.
  if (!request.form) return location.replace(request.url);
  request.form.entries = [];
  for (const [name, value] of stored) {
    const file = async ({ url, name, type }: StoredFile) =>
      new File([await (await fetch(url)).blob()], name, { type });
    request.form.entries.push([name, typeof value === "string" ? value : await file(value)]);
  }
  sendRequest(request, {});
}

function blobUrlOf(blob: Blob): string {
  const address = URL.createObjectURL(blob);
  setTimeout(() => URL.revokeObjectURL(address), LAUNCHER_LIFETIME_MS);
  return address;
}
