// A write that Chromium's debugger has paused. The browser sends whatever is paused when the
// debugger detaches. So a write that has to wait is first made to fail, and waits with that failure
// undelivered. If it is allowed, a 307 to its own address has the browser send it again.

import { fromBase64 } from "../../protocol/base64.ts";
import type { RawWrite } from "../../protocol/writes.ts";
import { ignoreBrowserError } from "../lib/errors.ts";
import { withTimeout } from "../lib/time.ts";

const PARK_TIMEOUT_MS = 5000;
const RESEND_TIMEOUT_MS = 2000;
const LOOK_TIMEOUT_MS = 500;
const MAX_BODY_BYTES = 2_000_000;

export type Session = { tabId: number; sessionId?: string };

/** The parameters of `Fetch.requestPaused`. */
export interface Paused {
  requestId: string;
  redirectedRequestId?: string;
  frameId: string;
  resourceType: string;
  responseErrorReason?: string;
  responseStatusCode?: number;
  request: {
    url: string;
    urlFragment?: string;
    method: string;
    headers: Record<string, string>;
    hasPostData?: boolean;
    postDataEntries?: { bytes?: string }[];
  };
}

interface DomNode {
  documentURL?: string;
  childNodeCount?: number;
  children?: DomNode[];
  contentDocument?: DomNode;
}

/** Gives whether the browser took it. It does not once the request or the session is gone. */
export async function send(session: Session, method: string, parameters = {}): Promise<boolean> {
  const sent = chrome.debugger.sendCommand(session, method, parameters).then(() => true);
  return (await sent.catch(ignoreBrowserError)) ?? false;
}

export class PausedWrite {
  readonly raw: RawWrite;
  readonly isNavigation: boolean;
  readonly parked = Promise.withResolvers<boolean>();
  readonly resent = Promise.withResolvers<boolean>();
  wasRedirectRefused = false;
  private parking: Promise<boolean> | undefined;

  constructor(
    readonly session: Session,
    private readonly paused: Paused,
  ) {
    this.raw = rawWriteOf(paused.request);
    this.isNavigation = paused.resourceType === "Document";
  }

  get isParked(): boolean {
    return this.parking !== undefined;
  }

  park(): void {
    // The network cannot load a `blob:` URL. Any other origin would cost the request its cookies.
    const url = `blob:${new URL(this.raw.url).origin}/held`;
    this.parking ??= this.command("Fetch.continueRequest", { url, interceptResponse: true }).then(
      (isTaken) => isTaken && withTimeout(PARK_TIMEOUT_MS, this.parked.promise, () => false),
    );
  }

  /** Gives whether it left. A page may have given it up, or follow no redirect. */
  async release(): Promise<boolean> {
    if (!this.parking) return this.command("Fetch.continueRequest");
    const headers = {
      Location: this.raw.url + (this.paused.request.urlFragment ?? ""),
      "Access-Control-Allow-Origin": this.raw.headers.origin ?? "null",
      "Access-Control-Allow-Credentials": "true",
      "Cross-Origin-Resource-Policy": "cross-origin",
      "Cache-Control": "no-store",
    };
    const responseHeaders = Object.entries(headers).map(([name, value]) => ({ name, value }));
    // Without a body, the browser would deliver the failure after all.
    const redirect = { responseCode: 307, responseHeaders, body: "" };
    if (!(await this.parking) || !(await this.command("Fetch.fulfillRequest", redirect)))
      return false;
    return withTimeout(RESEND_TIMEOUT_MS, this.resent.promise, () => {
      this.wasRedirectRefused = true;
      return false;
    });
  }

  /** Gives whether it was still there. */
  async fail(keepsPage: boolean): Promise<boolean> {
    await this.parking;
    // Only an aborted navigation leaves its page as it was.
    const errorReason = keepsPage ? "Aborted" : "BlockedByClient";
    return this.command("Fetch.failRequest", { errorReason });
  }

  aimsAtEmptyFrame(): Promise<boolean> {
    const ask = async <Result>(method: string, parameters: object) =>
      (await chrome.debugger.sendCommand(this.session, method, { ...parameters })) as Result;
    const look = async () => {
      const owner = await ask<object>("DOM.getFrameOwner", { frameId: this.paused.frameId });
      const whole = { ...owner, depth: 4, pierce: true };
      const { contentDocument } = (await ask<{ node: DomNode }>("DOM.describeNode", whole)).node;
      const parts = contentDocument?.children?.[0]?.children;
      return (
        contentDocument?.documentURL === "about:blank" && !parts?.some((at) => at.childNodeCount)
      );
    };
    const answer = look().catch((error) => ignoreBrowserError(error) ?? false);
    return withTimeout(LOOK_TIMEOUT_MS, answer, () => false);
  }

  private command(method: string, parameters = {}): Promise<boolean> {
    return send(this.session, method, { requestId: this.paused.requestId, ...parameters });
  }
}

function rawWriteOf(request: Paused["request"]): RawWrite {
  const { url, method, hasPostData, postDataEntries: entries = [] } = request;
  const headers = Object.fromEntries(new Headers(request.headers));
  const body = new Uint8Array(
    Math.min(MAX_BODY_BYTES, Math.ceil(entries.reduce((sum, at) => sum + lengthOf(at), 0) * 0.75)),
  );
  let [used, isPartial] = [0, !!hasPostData && entries.length === 0];
  for (const { bytes } of entries) {
    // Whole groups of four characters, as many as still fit.
    const fitting = bytes?.slice(0, Math.floor((MAX_BODY_BYTES - used) / 3) * 4);
    const part = fromBase64(fitting ?? "");
    body.set(part, used);
    used += part.length;
    isPartial ||= bytes === undefined || fitting !== bytes;
  }
  return { method, url, headers, body: used > 0 ? body.slice(0, used) : undefined, isPartial };
}

function lengthOf({ bytes = "" }: { bytes?: string }): number {
  return bytes.length;
}
