// A script can open a tab without any event that the content script would get. So the functions
// that do this ask the content script first, which may defer the tab. See
// test_the_page_can_use_the_window_that_it_opened.

import { NEW_TAB_EVENTS, PROMPT_EVENTS } from "../../../protocol/page-events.ts";
import type { Frame } from "../frame.ts";
import type { Tab } from "../tab.ts";
import { injectPromptShim } from "./prompt-shim.ts";

const EVENTS = { ...NEW_TAB_EVENTS, opened: PROMPT_EVENTS.opened };

/** Call before input. It brings the shim for prompts too, which the debugger has no part in. */
export async function injectOpenShim(tab: Tab, frame: Frame): Promise<void> {
  await Promise.all([
    injectPromptShim(frame),
    tab.debugger.isAttached && frame.injectShim(shim, EVENTS),
  ]);
}

/** Runs in the page's own world, so it may use nothing from outside its body. */
function shim(events: typeof EVENTS): void {
  dispatchEvent(new Event(events.remove));
  const { open } = window;
  const { submit } = HTMLFormElement.prototype;
  const { click } = HTMLElement.prototype;
  const openDocument = Document.prototype.open;
  const waiting = new Map<number, () => void>();
  const handles = new WeakMap<object, Window>();
  let lastId = 0;
  let knowsSources = false;
  let isRemoved = false;

  const isDeferred = (at: EventTarget, type: string, detail?: unknown) =>
    !isRemoved &&
    !at.dispatchEvent(new CustomEvent(type, { detail, cancelable: true, composed: true }));
  const askFor = (id: number, url: string, target: string, rel: string, isWritten = false) =>
    isDeferred(window, events.opens, [id, isWritten, url, target, rel]);

  // Pages check that a message comes from the window that they opened.
  const mapSources = () => {
    const { get } = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "source") ?? {};
    if (knowsSources || !get) return;
    knowsSources = true;
    Object.defineProperty(MessageEvent.prototype, "source", {
      get() {
        const source = get.call(this);
        return handles.get(source) ?? source;
      },
    });
  };

  const shimmedOpen: typeof open = (given = "", name = "", features = "") => {
    const id = ++lastId;
    const target = String(name || "_blank");
    const rel = String(features).match(/\bno(opener|referrer)\b/i)?.[0] ?? "opener";
    let url = String(given);
    if (!askFor(id, url, target, rel)) return open.call(window, given, name, features);

    // Until the window is open, the page works on a handle that notes what it does.
    let real: Window | null | undefined;
    let draft: Document | undefined;
    const queued: ((opened: Window) => unknown)[] = [];
    const later = (work: (opened: Window) => unknown) => void queued.push(work);
    const goTo = (next: unknown) => {
      url = String(next);
      askFor(id, url, target, rel);
    };
    const location = Object.defineProperty({ assign: goTo, replace: goTo }, "href", {
      get: () => "about:blank",
      set: goTo,
    });
    const callLater =
      (key: PropertyKey, on = (opened: Window): object => opened) =>
      (...args: unknown[]) =>
        later((opened) => Reflect.get(on(opened), key).apply(on(opened), args));
    const draftDocument = () => {
      if (draft) return draft;
      const made = document.implementation.createHTMLDocument();
      for (const key of ["open", "write", "writeln", "close"])
        Reflect.set(
          made,
          key,
          callLater(key, (opened) => opened.document),
        );
      later(({ document: shown }) => {
        shown.head.append(...made.head.childNodes);
        shown.body.append(...made.body.childNodes);
      });
      askFor(id, url, target, rel, true);
      draft = made;
      return made;
    };
    const handle = new Proxy({} as Window, {
      get(assigned, key) {
        // That would bring the tab to the front after all.
        if (key === "focus") return () => {};
        if (real) {
          const value = Reflect.get(real, key);
          const isMethod = typeof value === "function" && !value.prototype;
          return isMethod ? value.bind(real) : value;
        }
        if (key === "closed") return real === null;
        if (key === "location") return location;
        if (key === "document") return draftDocument();
        if (key in assigned) return Reflect.get(assigned, key);
        return typeof Reflect.get(window, key) === "function" ? callLater(key) : undefined;
      },
      set(assigned, key, value) {
        if (real) return Reflect.set(real, key, value);
        if (key === "location") goTo(value);
        else later((opened) => Reflect.set(opened, key, value));
        return Reflect.set(assigned, key, value);
      },
    });
    waiting.set(id, () => {
      real = open.call(window, url, name, features);
      if (!real) return;
      handles.set(real, handle);
      mapSources();
      dispatchEvent(new MessageEvent(events.opened, { source: real }));
      for (const work of queued) work(real);
    });
    return rel === "opener" ? handle : null;
  };

  // With three arguments it opens a window, and it is what `open` means in an `onclick` attribute.
  function shimmedOpenDocument(this: Document, ...args: string[]): unknown {
    const opensWindow = args.length > 2 && this === document;
    return opensWindow ? shimmedOpen(...args) : Reflect.apply(openDocument, this, args);
  }

  function shimmedSubmit(this: HTMLFormElement): void {
    if (!isDeferred(this, events.submits)) submit.call(this);
  }

  // The window does not hear a click on a link that is in no document.
  function shimmedClick(this: HTMLElement): void {
    const isLoose = this instanceof HTMLAnchorElement && !this.isConnected;
    if (isLoose && this.target && !this.hasAttribute("download")) {
      const { href, target, rel } = this;
      if (askFor(++lastId, href, target, rel)) {
        waiting.set(lastId, () => click.call(this));
        return;
      }
    }
    click.call(this);
  }

  const openNow = (event: Event) => {
    const { detail: id } = event as CustomEvent<number>;
    const work = waiting.get(id);
    waiting.delete(id);
    work?.();
  };
  const shims = [
    [window, "open", open, shimmedOpen],
    [Document.prototype, "open", openDocument, shimmedOpenDocument],
    [HTMLFormElement.prototype, "submit", submit, shimmedSubmit],
    [HTMLElement.prototype, "click", click, shimmedClick],
  ] as const;
  const remove = () => {
    isRemoved = true;
    rewrites.disconnect();
    removeEventListener(events.openNow, openNow);
    // The page may have wrapped one since, and ours then only passes calls on.
    for (const [owner, key, original, ours] of shims)
      if (Reflect.get(owner, key) === ours) Reflect.set(owner, key, original);
  };
  // A page may have a function of its own by such a name, which opens nothing.
  for (const [owner, key, original, ours] of shims)
    if (/\[native code\]/.test(String(original))) Reflect.set(owner, key, ours);
  const listen = () => {
    addEventListener(events.openNow, openNow);
    addEventListener(events.remove, remove, { once: true });
  };
  // `document.open()` erases every listener.
  const rewrites = new MutationObserver(listen);
  rewrites.observe(document, { childList: true });
  listen();
}
