// What only the debugger sees: bodies, why a request was refused, and the whole console.

import { fromBase64 } from "../../protocol/base64.ts";
import type { SeenConsole, SeenRequest } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { originOf } from "../permissions/access.ts";
import { isWorthReading, LARGEST_BODY } from "./bodies.ts";
import { placeOfError, type RemoteValue, textOfArguments, textOfRefusal } from "./console-text.ts";
import { headersOf, type OpenRequest } from "./open-request.ts";
import type { Recorder } from "./recorder.ts";
import type { Requests } from "./requests.ts";

type Headers = Record<string, string>;
type Addition = (request: OpenRequest) => void;
type Stack = { callFrames: { url: string; lineNumber: number }[] };

interface NetworkEvent {
  requestId: string;
  type?: string;
  frameId?: string;
  wallTime: number;
  documentURL: string;
  request: { url: string; method: string; headers: Headers; postData?: string };
  response: { status: number; headers: Headers };
  headers: Headers;
  statusCode: number;
  encodedDataLength: number;
  errorText: string;
  blockedReason?: string;
  corsErrorStatus?: { corsError: string };
}

interface Thrown {
  text: string;
  url?: string;
  lineNumber: number;
  executionContextId?: number;
  stackTrace?: Stack;
  exception?: RemoteValue;
}

const MOST_EARLY = 200;
const BUFFERS = {
  maxTotalBufferSize: 5 * LARGEST_BODY,
  maxResourceBufferSize: LARGEST_BODY,
  maxPostDataSize: 100_000,
};
const RESOURCES: Record<string, string> = {
  Document: "document",
  XHR: "fetch",
  Fetch: "fetch",
  Script: "script",
  Stylesheet: "stylesheet",
};
const LEVELS: Record<string, SeenConsole["level"]> = {
  debug: "debug",
  warning: "warning",
  error: "error",
  assert: "error",
};

export async function watchDebugger(
  watch: Recorder,
  requests: Requests,
  signal: AbortSignal,
): Promise<void> {
  watchNetwork(watch, requests, signal);
  watchSockets(watch, requests, signal);
  watchConsole(watch, signal);
  watchRefusals(watch, signal);
  await Promise.all([
    watch.tab.debugger.keepEnabled("Network", BUFFERS, signal),
    watch.tab.debugger.keepEnabled("Log", {}, signal),
  ]);
}

function watchNetwork(watch: Recorder, requests: Requests, signal: AbortSignal): void {
  const { debugger: session } = watch.tab;
  const on = (name: string, listener: (event: NetworkEvent) => void) =>
    session.on(`Network.${name}`, listener, signal);
  const find = (requestId: string) => requests.find("debugger", requestId);
  const lowered = (headers: Headers) => headersOf(Object.entries(headers));
  // The browser tells its part at once, so a busy page tells of the request itself later.
  const early = new BoundedMap<string, Addition[]>(MOST_EARLY);
  const addTo = (requestId: string, add: Addition) => {
    const request = find(requestId);
    if (request) add(request);
    else early.set(requestId, [...(early.get(requestId) ?? []), add]);
  };

  on(
    "requestWillBeSent",
    ({ requestId, type = "", frameId, wallTime, documentURL, request: sent }) => {
      const resource =
        type === "Document" && frameId !== session.topFrameId ? "frame" : RESOURCES[type];
      if (!resource) return;
      const { url, method, headers, postData } = sent;
      const start = {
        at: wallTime * 1000,
        method,
        url,
        resource,
        origin: originOf(documentURL) ?? "",
      };
      const request = requests.start("debugger", requestId, start);
      if (!request) return;
      request.sendHeaders(lowered(headers));
      if (postData) request.sendBody(postData);
      for (const add of early.get(requestId) ?? []) add(request);
      early.delete(requestId);
    },
  );
  // Only these two have the cookies, and the status of an answer that CORS keeps from the page.
  on("requestWillBeSentExtraInfo", ({ requestId, headers }) =>
    addTo(requestId, (request) => request.learn((known) => known.addHeaders(lowered(headers)))),
  );
  on("responseReceivedExtraInfo", ({ requestId, statusCode, headers }) =>
    addTo(requestId, (request) => {
      if (statusCode >= 400) request.answer(statusCode, lowered(headers));
      else request.learn((known) => known.addHeaders(lowered(headers)));
    }),
  );
  on("responseReceived", ({ requestId, response }) =>
    find(requestId)?.answer(response.status, lowered(response.headers)),
  );
  on("loadingFinished", ({ requestId, encodedDataLength }) => {
    const request = find(requestId);
    request?.end(Date.now());
    const isReadable = request?.hasBodyToRead && isWorthReading(request.mimeType);
    if (!isReadable || encodedDataLength > LARGEST_BODY) return;
    watch.awaitBeforeLeaving(async () => {
      if (!(await request.isKept)) return;
      type Body = { body: string; base64Encoded: boolean };
      const got = await session.trySend<Body>("Network.getResponseBody", { requestId });
      if (!got) return;
      const { body, base64Encoded } = got;
      request.receiveBody(base64Encoded ? new TextDecoder().decode(fromBase64(body)) : body);
    });
  });
  on("loadingFailed", ({ requestId, errorText, blockedReason, corsErrorStatus }) => {
    const blocked = blockedReason && blockedReason !== "other" && `BLOCKED ${blockedReason}`;
    const cors = corsErrorStatus && `CORS ${corsErrorStatus.corsError}`;
    find(requestId)?.end(Date.now(), cors || blocked || errorText.replace("net::", ""));
  });
}

/** `webRequest` tells how a handshake went, and nothing after it. */
function watchSockets(watch: Recorder, requests: Requests, signal: AbortSignal): void {
  const { debugger: session } = watch.tab;
  const created = new BoundedMap<string, string>(50);
  type SocketEvent = { requestId: string; url: string; errorMessage: string };
  const on = (name: string, listener: (event: SocketEvent) => void) =>
    session.on(`Network.webSocket${name}`, listener, signal);
  const change = (requestId: string, changes: Partial<SeenRequest>) => {
    const socket = requests
      .recent()
      .find(
        ({ url, status, closedAt }) =>
          url === created.get(requestId) && status === 101 && !closedAt,
      );
    Object.assign(socket ?? {}, changes);
    watch.changed();
  };
  on("Created", ({ requestId, url }) => created.set(requestId, url));
  on("FrameError", ({ requestId, errorMessage }) => {
    if (errorMessage) change(requestId, { error: errorMessage.slice(0, 100) });
  });
  on("Closed", ({ requestId }) => change(requestId, { closedAt: Date.now() }));
}

function watchRefusals(watch: Recorder, signal: AbortSignal): void {
  const since = Date.now();
  type Entry = { text: string; timestamp: number; url?: string; lineNumber?: number };
  const note = ({ entry: { text, timestamp, url, lineNumber = -1 } }: { entry: Entry }) => {
    const told = textOfRefusal(text);
    const origin = originOf(url);
    // The debugger replays the entries of the past.
    if (!told || !origin || timestamp < since) return;
    watch.addMessage({ origin, level: "error", text: told, file: url, line: lineNumber + 1 });
  };
  watch.tab.debugger.on("Log.entryAdded", note, signal);
}

function watchConsole(watch: Recorder, signal: AbortSignal): void {
  const { tab } = watch;
  const placeOf = (stack?: Stack) => {
    const { url = "", lineNumber = -1 } = stack?.callFrames.find((frame) => frame.url) ?? {};
    return { file: url, line: lineNumber + 1 };
  };
  const note = (message: Pick<SeenConsole, "level" | "text" | "file" | "line">, context = -1) => {
    const origin = originOf(tab.contextOrigins.get(context));
    // While it attaches, the debugger replays the messages of the past.
    if (!origin || !tab.debugger.isAttached) return;
    watch.addMessage({ origin, ...message });
  };
  type Call = { type: string; args: RemoteValue[]; executionContextId: number; stackTrace?: Stack };
  tab.debugger.on(
    "Runtime.consoleAPICalled",
    ({ type, args, executionContextId, stackTrace }: Call) => {
      const place = placeOfError(args) ?? placeOf(stackTrace);
      note(
        { level: LEVELS[type] ?? "log", text: textOfArguments(args), ...place },
        executionContextId,
      );
    },
    signal,
  );
  tab.debugger.on(
    "Runtime.exceptionThrown",
    ({ exceptionDetails: thrown }: { exceptionDetails: Thrown }) => {
      const { exception, url = "", lineNumber, stackTrace } = thrown;
      const text = exception ? textOfArguments([exception]) : thrown.text;
      const stack = stackTrace ?? { callFrames: [{ url, lineNumber }] };
      const place = placeOfError(exception ? [exception] : []) ?? placeOf(stack);
      note({ level: "exception", text, ...place }, thrown.executionContextId);
    },
    signal,
  );
}
