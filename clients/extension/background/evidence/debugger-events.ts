// What only the debugger sees: bodies, why a request was refused, and the whole console.

import { fromBase64 } from "../../protocol/base64.ts";
import type { SeenConsole, SeenRequest } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { originOf } from "../permissions/access.ts";
import { MAX_BODY_BYTES } from "./bodies.ts";
import {
  locationOfError,
  type RemoteObject,
  textOfArguments,
  textOfBrowserMessage,
} from "./console-text.ts";
import type { Body, Headers, Stack } from "./details.ts";
import { headersOf, type OpenRequest } from "./open-request.ts";
import type { Recorder } from "./recorder.ts";
import type { RequestTracker } from "./request-tracker.ts";

type RequestUpdate = (request: OpenRequest) => void;

interface NetworkEvent {
  requestId: string;
  type?: string;
  frameId?: string;
  wallTime: number;
  documentURL: string;
  initiator: { stack?: Stack };
  request: { url: string; method: string; headers: Headers; postData?: string; hasPostData?: true };
  response: { status: number; headers: Headers; fromServiceWorker?: boolean };
  headers: Headers;
  statusCode: number;
  encodedDataLength: number;
  errorText: string;
  blockedReason?: string;
  corsErrorStatus?: { corsError: string };
}

interface ExceptionDetails {
  text: string;
  url?: string;
  lineNumber: number;
  executionContextId?: number;
  stackTrace?: Stack;
  exception?: RemoteObject;
}

const MAX_EARLY_UPDATES = 200;
const BUFFERS = {
  maxTotalBufferSize: 5 * MAX_BODY_BYTES,
  maxResourceBufferSize: MAX_BODY_BYTES,
  maxPostDataSize: 100_000,
};
const RESOURCES: Record<string, string> = {
  Document: "document",
  XHR: "fetch",
  Fetch: "fetch",
  Ping: "beacon",
  Script: "script",
  Stylesheet: "stylesheet",
};
const LEVELS: Record<string, SeenConsole["level"]> = {
  debug: "debug",
  warning: "warning",
  error: "error",
  assert: "error",
};

export async function recordDebuggerEvents(
  recorder: Recorder,
  requests: RequestTracker,
  signal: AbortSignal,
): Promise<void> {
  recordNetwork(recorder, requests, signal);
  recordWebSockets(recorder, requests, signal);
  recordConsole(recorder, signal);
  recordBrowserMessages(recorder, signal);
  await Promise.all([
    recorder.tab.debugger.keepEnabled("Network", BUFFERS, signal),
    recorder.tab.debugger.keepEnabled("Log", {}, signal),
  ]);
}

function recordNetwork(recorder: Recorder, requests: RequestTracker, signal: AbortSignal): void {
  const { debugger: session } = recorder.tab;
  const on = (name: string, listener: (event: NetworkEvent) => void) =>
    session.on(`Network.${name}`, listener, signal);
  const find = (requestId: string) => requests.find("debugger", requestId);
  const lowered = (headers: Headers) => headersOf(Object.entries(headers));
  // The browser reports headers at once, and a busy page reports the request itself later.
  // See test_a_failure_behind_cors_is_told_also_of_a_busy_page.
  const earlyUpdates = new BoundedMap<string, RequestUpdate[]>(MAX_EARLY_UPDATES);
  const addTo = (requestId: string, add: RequestUpdate) => {
    const request = find(requestId);
    if (request) add(request);
    else earlyUpdates.set(requestId, [...(earlyUpdates.get(requestId) ?? []), add]);
  };
  // The event leaves out a body that is long, or has a file or a blob in it.
  const withUnseenBody = new WeakSet<OpenRequest>();
  const askForBody = async (requestId: string, request: OpenRequest) => {
    if (!(await request.isKept)) return;
    type Sent = { postData: string; base64Encoded?: boolean };
    const got = await session.trySend<Sent>("Network.getRequestPostData", { requestId });
    if (!got) return;
    const text = got.base64Encoded ? textOf(got.postData) : got.postData;
    request.collectSecrets((known) => known.addSent(text));
    request.collector?.onBody(bodyOf(text));
  };

  on("requestWillBeSent", (event) => {
    const { requestId, type = "", frameId, wallTime, documentURL } = event;
    const { url, method, headers, postData, hasPostData = false } = event.request;
    const isFrame = type === "Document" && frameId !== session.topFrameId;
    const resource = isFrame ? "frame" : RESOURCES[type];
    if (!resource) return;
    const [at, origin] = [wallTime * 1000, originOf(documentURL) ?? ""];
    const request = requests.start("debugger", requestId, { at, method, url, resource, origin });
    if (!request) return;
    request.onRequestHeaders(lowered(headers));
    if (postData) request.onRequestBody(postData);
    request.collector?.onBody(postData ? bodyOf(postData) : { isPartial: hasPostData });
    request.collector?.onStack(event.initiator.stack);
    if (hasPostData && !postData) withUnseenBody.add(request);
    for (const add of earlyUpdates.get(requestId) ?? []) add(request);
    earlyUpdates.delete(requestId);
  });
  // Only these two have the cookies, and the status of an answer that CORS keeps from the page.
  on("requestWillBeSentExtraInfo", ({ requestId, headers }) =>
    addTo(requestId, (request) => {
      const sent = lowered(headers);
      request.collectSecrets((known) => known.addHeaders(sent));
      request.collector?.onHeaders(sent, true);
      const isShort = Number(sent["content-length"]) <= MAX_BODY_BYTES;
      if (
        withUnseenBody.delete(request) &&
        isShort &&
        /json|form|text/.test(sent["content-type"] ?? "")
      )
        recorder.trackWork(() => askForBody(requestId, request));
    }),
  );
  on("responseReceivedExtraInfo", ({ requestId, statusCode, headers }) =>
    addTo(requestId, (request) => {
      if (statusCode >= 400) request.onResponse(statusCode, lowered(headers));
      else request.collectSecrets((known) => known.addHeaders(lowered(headers)));
    }),
  );
  on("responseReceived", ({ requestId, response }) => {
    const request = find(requestId);
    request?.onResponse(response.status, lowered(response.headers));
    if (response.fromServiceWorker) request?.collector?.onServiceWorkerResponse();
  });
  on("loadingFinished", ({ requestId, encodedDataLength }) => {
    const request = find(requestId);
    request?.onEnd(Date.now());
    if (!request?.hasBodyToRead || encodedDataLength > MAX_BODY_BYTES) return;
    recorder.trackWork(async () => {
      if (!(await request.isKept)) return;
      type Body = { body: string; base64Encoded: boolean };
      const got = await session.trySend<Body>("Network.getResponseBody", { requestId });
      if (!got) return;
      const { body, base64Encoded } = got;
      request.onResponseBody(base64Encoded ? textOf(body) : body);
    });
  });
  on("loadingFailed", ({ requestId, errorText, blockedReason, corsErrorStatus }) => {
    const blocked = blockedReason && blockedReason !== "other" && `BLOCKED ${blockedReason}`;
    const cors = corsErrorStatus && `CORS ${corsErrorStatus.corsError}`;
    find(requestId)?.onEnd(Date.now(), cors || blocked || errorText.replace("net::", ""));
  });
}

function textOf(base64: string): string {
  return new TextDecoder().decode(fromBase64(base64));
}

function bodyOf(text: string): Body {
  return { body: new TextEncoder().encode(text), isPartial: false };
}

/** `webRequest` reports the result of a handshake, and nothing after it. */
function recordWebSockets(recorder: Recorder, requests: RequestTracker, signal: AbortSignal): void {
  const { debugger: session } = recorder.tab;
  const created = new BoundedMap<string, string>(50);
  type SocketEvent = { requestId: string; url: string; errorMessage: string };
  const on = (name: string, listener: (event: SocketEvent) => void) =>
    session.on(`Network.webSocket${name}`, listener, signal);
  const change = (requestId: string, changes: Partial<SeenRequest>) => {
    const open = requests.recent().filter(({ status, closedAt }) => status === 101 && !closedAt);
    const socket = open.find(({ url }) => url === created.get(requestId));
    Object.assign(socket ?? {}, changes);
    recorder.scheduleSave();
  };
  on("Created", ({ requestId, url }) => created.set(requestId, url));
  on("FrameError", ({ requestId, errorMessage }) => {
    if (errorMessage) change(requestId, { error: errorMessage.slice(0, 100) });
  });
  on("Closed", ({ requestId }) => change(requestId, { closedAt: Date.now() }));
}

/** The innermost frame of the page's own. Our shims, such as that of `send`, have no web address. */
function locationOf(stack?: Stack): { file: string; line: number } {
  const frames = stack?.callFrames.filter(({ url }) => url && !url.startsWith("chrome-extension:"));
  // Libraries wrap `console` too.
  const frame = frames?.find(({ url }) => !url.includes("/node_modules/")) ?? frames?.[0];
  return { file: frame?.url ?? "", line: (frame?.lineNumber ?? -1) + 1 };
}

function recordBrowserMessages(recorder: Recorder, signal: AbortSignal): void {
  const since = Date.now();
  type Entry = {
    text: string;
    timestamp: number;
    url?: string;
    lineNumber?: number;
    stackTrace?: Stack;
  };
  const record = ({ entry }: { entry: Entry }) => {
    const { url = "", lineNumber = -1, stackTrace } = entry;
    const text = textOfBrowserMessage(entry.text);
    const location = locationOf({
      callFrames: [{ url, lineNumber }, ...(stackTrace?.callFrames ?? [])],
    });
    const origin = originOf(location.file);
    // The debugger replays the entries of the past.
    if (!text || !origin || entry.timestamp < since) return;
    recorder.addMessage({ origin, level: "error", text, ...location });
  };
  recorder.tab.debugger.on("Log.entryAdded", record, signal);
}

function recordConsole(recorder: Recorder, signal: AbortSignal): void {
  const { tab } = recorder;

  const record = (message: Pick<SeenConsole, "level" | "text" | "file" | "line">, context = -1) => {
    const origin = originOf(tab.contextOrigins.get(context));
    // While it attaches, the debugger replays the messages of the past.
    if (!origin || !tab.debugger.isAttached) return;
    recorder.addMessage({ origin, ...message });
  };
  type Call = {
    type: string;
    args: RemoteObject[];
    executionContextId: number;
    stackTrace?: Stack;
  };
  const onCall = ({ type, args, executionContextId, stackTrace }: Call) => {
    const location = locationOfError(args) ?? locationOf(stackTrace);
    const level = LEVELS[type] ?? "log";
    record({ level, text: textOfArguments(args), ...location }, executionContextId);
  };
  const onException = ({ exceptionDetails: thrown }: { exceptionDetails: ExceptionDetails }) => {
    const { exception, url = "", lineNumber, stackTrace } = thrown;
    const text = exception ? textOfArguments([exception]) : thrown.text;
    const stack = stackTrace ?? { callFrames: [{ url, lineNumber }] };
    const location = locationOfError(exception ? [exception] : []) ?? locationOf(stack);
    record({ level: "exception", text, ...location }, thrown.executionContextId);
  };
  tab.debugger.on("Runtime.consoleAPICalled", onCall, signal);
  tab.debugger.on("Runtime.exceptionThrown", onException, signal);
}
