// No extension can answer the browser's own prompts, such as the print preview or a request for
// the camera, and some of them stop the page. So while the page reacts to an agent, the functions
// that would bring one up answer as if the person had dismissed it. Those that copy report the
// text, and leave the clipboard as it is. See test_browser_prompts.py and test_clipboard.py.

import type { PromptType } from "../../../protocol/content-messages.ts";
import { PROMPT_EVENTS } from "../../../protocol/page-events.ts";
import type { Frame } from "../frame.ts";

type View = Window & typeof globalThis;
// biome-ignore lint/suspicious/noExplicitAny: each replacement states what its own function takes.
type Replacement = (original: () => unknown, args: any[], self: any) => unknown;

export function injectPromptShim(frame: Frame): Promise<void> {
  return frame.injectShim(promptShim, PROMPT_EVENTS);
}

/**
 * Runs in the page's own world, so it may use nothing from outside its body. `isLoading`: it runs
 * before the page's scripts, in a document that a step has led to, which has no content script yet.
 */
export function promptShim(events: typeof PROMPT_EVENTS, isLoading = false): void {
  if (!dispatchEvent(new Event(events.probe, { cancelable: true }))) return;
  const CONNECT_TIMEOUT_MS = 10_000;
  const MAX_UNREPORTED = 10;
  const listening = new AbortController();
  const { signal } = listening;
  const patched = new WeakSet<object>();
  const unreported: string[] = [];
  let isConnected = !isLoading;

  // A frame that the page has only just made has no content script, so the one around it answers.
  const listener = (): Window | undefined => {
    for (let at: Window | null | undefined = window; at; ) {
      if (!at.dispatchEvent(new Event(events.asks, { cancelable: true }))) return at;
      at = isConnected ? undefined : at.frameElement?.ownerDocument.defaultView;
    }
  };
  const isAgents = () => !signal.aborted && (!!listener() || !isConnected);
  const report = (type: PromptType | "copy", subject = "") => {
    const detail = `${type}:${subject}`;
    const to = listener();
    if (to) to.dispatchEvent(new CustomEvent(events.refused, { detail }));
    else if (unreported.length < MAX_UNREPORTED) unreported.push(detail);
  };

  /** `path` names a function, such as `Navigator.prototype.share`. A browser may lack it. */
  const replace = (view: View, path: string, replacement: Replacement) => {
    const keys = path.split(".");
    const key = keys.pop() as string;
    const owner = keys.reduce<object>((at, name) => at && Reflect.get(at, name), view);
    const original = owner && Reflect.get(owner, key);
    if (typeof original !== "function") return;
    const ours = new Proxy(original, {
      apply(_, self, args) {
        const call = () => Reflect.apply(original, self, args);
        return isAgents() ? replacement(call, args, self) : call();
      },
    });
    Reflect.set(owner, key, ours);
    // The page may have wrapped it since, and ours then only passes calls on.
    const restore = () => Reflect.get(owner, key) === ours && Reflect.set(owner, key, original);
    signal.addEventListener("abort", restore);
  };

  const refuse = (type: PromptType, subject = "", error = "NotAllowedError") => {
    report(type, subject);
    return Promise.reject(new DOMException("The prompt was dismissed.", error));
  };
  /** What the person has allowed or blocked for the site brings up no prompt, and stands. */
  const unlessAsked = async (names: string[], call: () => unknown, dismiss: () => unknown) => {
    const stateOf = (name: string) =>
      navigator.permissions.query({ name: name as PermissionName }).then(
        ({ state }) => state,
        () => "prompt",
      );
    return (await Promise.all(names.map(stateOf))).includes("prompt") ? dismiss() : call();
  };

  function patchPrompts(view: View): void {
    const always = (path: string, type: PromptType, subject?: string, error?: string) =>
      replace(view, path, () => refuse(type, subject, error));
    const needing = (path: string, name: string, subject: string) =>
      replace(view, path, (call) => unlessAsked([name], call, () => refuse("permission", subject)));
    replace(view, "print", () => report("print"));
    for (const name of ["requestFullscreen", "webkitRequestFullscreen", "webkitRequestFullScreen"])
      always(`Element.prototype.${name}`, "full screen");
    for (const name of ["showOpenFilePicker", "showDirectoryPicker"])
      always(name, "file picker", "", "AbortError");
    for (const name of ["HTMLInputElement", "HTMLSelectElement"]) {
      replace(view, `${name}.prototype.showPicker`, (call, _, field) =>
        field.type === "file" ? call() : report("picker"),
      );
    }
    always("Navigator.prototype.share", "share", "", "AbortError");
    always("PaymentRequest.prototype.show", "payment", "", "AbortError");
    // Also where the site may read it: the clipboard belongs to no grant.
    for (const name of ["read", "readText"])
      always(`Clipboard.prototype.${name}`, "permission", "clipboard");
    always("MediaDevices.prototype.getDisplayMedia", "permission", "screen");
    always("EyeDropper.prototype.open", "permission", "screen", "AbortError");
    always("Element.prototype.requestPointerLock", "permission", "pointer lock");
    for (const name of ["USB", "HID", "Bluetooth"])
      always(`${name}.prototype.requestDevice`, "permission", "device", "NotFoundError");
    always("Serial.prototype.requestPort", "permission", "device", "NotFoundError");
    needing("Navigator.prototype.requestMIDIAccess", "midi", "device");
    needing("PushManager.prototype.subscribe", "notifications", "notifications");
    needing("IdleDetector.requestPermission", "idle-detection", "idle detection");
    needing("queryLocalFonts", "local-fonts", "fonts");
    needing("getScreenDetails", "window-management", "screen");
    needing("Document.prototype.requestStorageAccess", "storage-access", "cookies");
    replace(view, "Navigator.prototype.registerProtocolHandler", () =>
      report("permission", "opening links"),
    );
    replace(view, "MediaDevices.prototype.getUserMedia", (call, [{ video, audio } = {}]) => {
      const names = [...(video ? ["camera"] : []), ...(audio ? ["microphone"] : [])];
      return unlessAsked(names, call, () => refuse("permission", names.join(", ")));
    });
    replace(view, "Notification.requestPermission", (call, [callback]) =>
      unlessAsked(["notifications"], call, () => {
        report("permission", "notifications");
        callback?.("default");
        return "default";
      }),
    );
    for (const name of ["get", "create"]) {
      replace(view, `CredentialsContainer.prototype.${name}`, (call, [options = {}]) =>
        options.publicKey && options.mediation !== "conditional"
          ? refuse("sign-in", "passkey")
          : call(),
      );
    }
  }

  function patchLocation(view: View): void {
    // The real watch begins after the permission's state is known, so the page gets an id of ours.
    const watches = new Map<number, Promise<unknown>>();
    const locate: Replacement = (call, [, onError]) =>
      unlessAsked(["geolocation"], call, () => {
        report("permission", "location");
        const fields = { code: { value: 1 }, message: { value: "The prompt was dismissed." } };
        onError?.(Object.create(view.GeolocationPositionError.prototype, fields));
      });
    replace(view, "Geolocation.prototype.getCurrentPosition", (...all) => void locate(...all));
    replace(view, "Geolocation.prototype.watchPosition", (call, args, self: Geolocation) => {
      const id = -1 - watches.size;
      watches.set(id, locate(call, args, self) as Promise<unknown>);
      // For as long as the page lives, since the watch outlasts this shim.
      self.clearWatch = (given) =>
        void Promise.resolve(watches.get(given) ?? given).then((real) =>
          view.Geolocation.prototype.clearWatch.call(self, real as number),
        );
      return id;
    });
  }

  function patchClipboard(view: View): void {
    replace(view, "Clipboard.prototype.writeText", async (_, [text]) => report("copy", `${text}`));
    replace(view, "Clipboard.prototype.write", async (_, [items]: ClipboardItem[][]) => {
      const item = [...(items ?? [])].find(({ types }) => types.includes("text/plain"));
      report("copy", await (await item?.getType("text/plain"))?.text());
    });
    replace(view, "Document.prototype.execCommand", (call, [command], shown: Document) => {
      const type = `${command}`.toLowerCase();
      if (type !== "copy" && type !== "cut") return call();
      let focused = shown.activeElement;
      while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
      const field = focused?.matches("input, textarea") ? (focused as HTMLInputElement) : undefined;
      const event = new view.ClipboardEvent(type, {
        bubbles: true,
        cancelable: true,
        composed: true,
      });
      const data = new view.DataTransfer();
      Object.defineProperty(event, "clipboardData", { value: data });
      const target = field ?? shown.getSelection()?.anchorNode?.parentElement ?? focused ?? shown;
      if (target.dispatchEvent(event)) {
        const inField = field?.value.slice(
          field.selectionStart ?? 0,
          field.selectionEnd ?? undefined,
        );
        report("copy", inField || `${shown.getSelection()}`);
        if (type === "cut") shown.execCommand("delete");
      } else report("copy", data.getData("text/plain"));
      return true;
    });
  }

  /** What the page writes to the file that it "picked" is downloaded. See test_save_picker.py. */
  function patchSaving(view: View): void {
    replace(view, "showSaveFilePicker", async (_, [options]) => {
      const accepted = Object.entries<string | string[]>(options?.types?.[0]?.accept ?? {});
      const [type = "", endings = []] = accepted[0] ?? [];
      const name = options?.suggestedName || `download${[endings].flat()[0] ?? ""}`;
      let saved = new view.File([], name);
      const save = (content: Blob) => {
        saved = new view.File([content], name, { type });
        const href = view.URL.createObjectURL(saved);
        Object.assign(view.document.createElement("a"), { href, download: name }).click();
        setTimeout(() => view.URL.revokeObjectURL(href), CONNECT_TIMEOUT_MS);
      };
      return {
        kind: "file",
        name,
        getFile: async () => saved,
        queryPermission: async () => "granted",
        requestPermission: async () => "granted",
        createWritable: async ({ keepExistingData = false } = {}) =>
          writableFile(keepExistingData ? saved : new Blob(), save),
      };
    });
  }

  /** As `FileSystemWritableFileStream`, in memory. */
  function writableFile(initial: Blob, onClose: (content: Blob) => void): WritableStream {
    let [content, at] = [initial, 0];
    const upTo = (size: number) =>
      new Blob([content.slice(0, size), new Uint8Array(Math.max(0, size - content.size))]);
    const write = (chunk: FileSystemWriteChunkType) => {
      const isCommand = /^(write|seek|truncate)$/.test((chunk as WriteParams).type);
      const command = (isCommand ? chunk : { type: "write", data: chunk }) as WriteParams;
      at = command.position ?? at;
      if (command.type === "truncate") {
        content = upTo(command.size ?? 0);
        at = Math.min(at, content.size);
      } else if (command.type === "write") {
        const part = new Blob([command.data ?? ""]);
        content = new Blob([upTo(at), part, content.slice(at + part.size)]);
        at += part.size;
      }
    };
    const stream = new WritableStream({ write, close: () => onClose(content) });
    const send = (chunk: FileSystemWriteChunkType) => {
      const writer = stream.getWriter();
      const written = writer.write(chunk);
      writer.releaseLock();
      return written;
    };
    return Object.assign(stream, {
      write: send,
      seek: (position: number) => send({ type: "seek", position }),
      truncate: (size: number) => send({ type: "truncate", size }),
    });
  }

  /** Pages print from a hidden frame, or from a window that they open for it. */
  function patch(other: unknown): void {
    // Only a window of this origin has a prototype to show.
    if (!other || !Object.getPrototypeOf(other)) return;
    const view = other as View;
    if (patched.has(view.Document)) return;
    patched.add(view.Document);
    for (const part of [patchPrompts, patchLocation, patchClipboard, patchSaving]) part(view);
  }

  const framePrototype = HTMLIFrameElement.prototype;
  const { contentWindow, src } = Object.getOwnPropertyDescriptors(framePrototype);
  Object.defineProperties(framePrototype, {
    contentWindow: {
      get() {
        const view = contentWindow.get?.call(this);
        if (isAgents()) patch(view);
        return view;
      },
    },
    // Pages also open another app by giving its address to a hidden frame.
    src: {
      set(url) {
        const asking = new CustomEvent(events.loadsFrame, { detail: `${url}`, cancelable: true });
        if (dispatchEvent(asking)) src.set?.call(this, url);
      },
    },
  });
  const onFrameLoad = ({ target }: Event) =>
    void (target instanceof HTMLIFrameElement && target.contentWindow);
  const onReady = () => {
    isConnected = true;
    for (const detail of unreported.splice(0))
      dispatchEvent(new CustomEvent(events.refused, { detail }));
  };
  const remove = () => {
    listening.abort();
    rewrites.disconnect();
    Object.defineProperties(framePrototype, { contentWindow, src });
  };
  const giveUp = () => isConnected || remove();
  const onInput = ({ isTrusted }: Event) => isTrusted && giveUp();
  const onProbe = (event: Event) => event.preventDefault();
  const onOpened = (event: Event) => isAgents() && patch((event as MessageEvent).source);
  const listen = () => {
    const options = { capture: true, signal };
    addEventListener(events.probe, onProbe, options);
    addEventListener(events.ready, onReady, options);
    addEventListener(events.opened, onOpened, options);
    addEventListener(events.remove, remove, options);
    // An agent sends no input to a document without the content script.
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, onInput, options);
    document.addEventListener("load", onFrameLoad, options);
  };
  // `document.open()` erases every listener.
  const rewrites = new MutationObserver(listen);
  rewrites.observe(document, { childList: true });
  listen();
  patch(window);
  // A timer would be taken for one that the page has set.
  if (isLoading) AbortSignal.timeout(CONNECT_TIMEOUT_MS).addEventListener("abort", giveUp);
}
