// Generated from shared/browserbridge_shared by `npm run generate`. Do not edit.

export interface AbortRun extends BrowserRequest {
  type: "abort_run";
  runId: string;
  /** Its call was cancelled. This holds also for a run that is yet to start, and is answered at once. */
  cancelled?: boolean;
}

export interface BrowserRequest {
  agent?: Agent;
  /** Restrictions that must be understood. */
  requires?: string[];
  /** For the answer, and for one step. */
  timeoutMs?: number;
  /** Epoch ms on the browser's clock. A later arrival is refused. */
  deadline?: number;
  /** The id of the run, should this request become one. */
  newRunId?: string;
}

/** Who asks. `scope` and `origins` can only narrow what the person granted. */
export interface Agent {
  id: string;
  name?: string;
  scope?: "read" | "act";
  origins?: string[];
  /** Whose current tab applies. Absent: callers cannot be told apart. */
  conversation?: string;
  /** A task starts in the current tab of this one, its caller's. Empty: in that of the callers that cannot be told apart. */
  parentConversation?: string;
}

/** A failed batch has both `error` and `data`. */
export interface Answer {
  type: string;
  ok: boolean;
  data?: {
    [k: string]: unknown;
  };

  error?: ErrorBody;
  /** The browser's clock, in epoch ms. */
  now?: number;
  /** Refused unrun: its deadline had passed. */
  late?: boolean;
}

/** `code` is any string, because a newer peer may know codes that we do not. */
export interface ErrorBody {
  code: string;
  message: string;
  step?: number;
  runId?: string;
  /** The failed step had already altered the page. */
  changed?: boolean;
  /** The write that waits for the person, or that they refused. */
  request?: string;
  /** The call made progress, and a repeat goes on from there. */
  resumable?: boolean;
  checkpoint?: Checkpoint;
  [k: string]: unknown;
}

/** Where a batch waits for the verdict on its specs. */
export interface Checkpoint {
  tabId: number;
  /** When the batch began, on the browser's clock. */
  startedAt: number;
}

export interface ApiDocument {
  url?: string;
  /** It has the document as JSON. */
  fileId?: string;
  /** Why each address before that one had none. */
  missing: string[];
}

/**
 * The first payload of every peer. A wrong token gets an `auth_failed` error and a close.
 *
 * A paired extension makes its own `token`, and sends the pairing's `ticket` beside it until its
 * first `auth_success`. The relay then keeps the token's hash in place of the ticket's.
 */
export interface Auth {
  type: "auth";
  role: "extension" | "mcp";
  token: string;
  ticket?: string;
  protocol?: number;
  /** @maxItems 16 */
  features?: string[];
}

export interface AuthSuccess {
  type: "auth_success";
  /** Those asked for that it has. */
  features?: string[];
}

export interface BrowserIdentity {
  browserInstanceId: string;
  label?: string;
  browserName?: string;
  profileName?: string;
  /** @maxItems 64 */
  capabilities?: string[];
  /** The id of the build that it runs. */
  build?: string;
}

/** A frame of the script that made a request. `url` is a source's path if a map gave it. */
export interface CallSite {
  url: string;
  /** From 1. */
  line: number;
  /** From 1. */
  column?: number;
  function?: string;
  /** A source map gave the place. */
  mapped?: boolean;
}

export interface CloseSandbox extends PageRequest {
  type: "close_sandbox";
}

export interface PageRequest extends BrowserRequest {
  tabId?: number;
}

export interface Component {
  name: string;
  /** The controls in it, at any depth. */
  refs?: string[];
}

export interface Components {
  shown?: Component[];
  isCut?: boolean;
}

export interface ConsentDecision {
  type: "consent_decision";
  code: string;
  decision: "read" | "act" | "deny";
}

/** The reply's `data` is a `ConsentRequest`, to show before the person decides. */
export interface ConsentLookup {
  type: "consent_lookup";
  code: string;
}

export interface ConsentRequest {
  /** The client's own claim. */
  clientName: string;
  redirectHost: string;
  /** The most that the client asked for. */
  scope: "read" | "act";
}

/** What `limits` says in words, for a server that must know whether a fact can be missing. */
export interface Coverage {
  /** The end of the last gap in the recording. */
  stoppedUntil?: number;
  /** The time of the last event that was dropped, by the name of its list, or by `failures:STATUS`, `requests:RESOURCE` or `console:LEVEL`. `any` is for every kind. */
  droppedUntil?: {
    [k: string]: number;
  };

  hasDebugger?: boolean;
  hasBodies?: boolean;
}

export interface Diagnose extends PageRequest {
  type: "diagnose";
  topic?: "why_failed" | "health" | "network" | "blocking" | "changes";
  query?: string;
  /** Less, to leave room for logs. */
  maxTokens?: number;
}

/** The `data` of a `diagnosis`. The last two fields stay on the MCP server. */
export interface Diagnosed {
  tabId: number;
  url: string;
  /** `healthy`, `not_observed`, or `kind: one line`. */
  verdict: string;
  evidence: string[];
  next: string;
  cause?: SeenRequest;
  /** What the result costs without these two. */
  tokens?: number;
}

export interface SeenRequest extends Event {
  id: number;
  method: string;
  url: string;
  /** Such as `document`, `fetch`, `script` or `image`. */
  resource: string;
  /** When its document was first seen. */
  pageAt?: number;
  status?: number;
  /** Why it, or its body, did not arrive. */
  error?: string;
  /** Absent while it is under way. */
  durationMs?: number;
  /** The shape of the JSON, with no value. */
  sent?: string;
  /** Of GraphQL or JSON-RPC. */
  operation?: string;
  /** The first request with this body. */
  bodyId?: number;
  received?: string;
  /** The start of a failed body. */
  snippet?: string;
  /** From a header like X-Request-Id. */
  requestId?: string;
  redirectedTo?: string;
  /** 0: the answer is only an empty list. */
  rows?: number;
  /** By the request's headers. */
  wantsJson?: boolean;
  /** An image, analytics or the like. */
  incidental?: boolean;
  /** Not granted: only its origin shows. */
  withheld?: boolean;
  /** Withheld, but nobody has denied it. */
  grantable?: boolean;
  /** The person or another agent may have made the same call. */
  besideOthers?: boolean;
  /** Of a WebSocket, by either side. */
  closedAt?: number;
  /** A dry run kept it from leaving. */
  held?: boolean;
  details?: RequestDetails;
}

/** A part that the browser did not show is absent, which is not to say empty. */
export interface RequestDetails {
  /** Without `cookies`, those that the browser adds may be lacking. */
  headers?: Header[];
  /** The names of those sent. */
  cookies?: string[];
  /** Some headers or cookies are not listed. */
  partial?: boolean;
  /** It was held before a service worker could add any headers. */
  bypassedWorker?: boolean;
  query?: Shape;
  /** Without its parameters. */
  contentType?: string;
  body?: Shape;
  hasBody?: boolean;
  /** The body only claims to be JSON. */
  invalidJson?: boolean;
  /** Without its parameters. */
  responseType?: string;
  /** The innermost frame first. */
  stack?: CallSite[];
}

export interface Header {
  /** In lower case. */
  name: string;
  /** Of `authorization`, in lower case. An unknown one is `other`. */
  scheme?: string;
  /** Its value, after any scheme, is empty or an unset variable's. */
  blank?: boolean;
}

/** A value's type. The values of a query or a form are strings, or files. */
export interface Shape {
  type:
    | "object"
    | "array"
    | "string"
    | "integer"
    | "number"
    | "boolean"
    | "null"
    | "file"
    | "unknown";
  fields?: {
    [k: string]: Shape;
  };

  /** Each distinct shape in an array, once. */
  items?: Shape[];
  /** Some fields or items are not listed. */
  partial?: boolean;
  /** The string is empty. */
  empty?: boolean;
  /** What a string such as "12" or "true" would be without quotes. */
  parsesAs?: "integer" | "number" | "boolean";
}

export interface Event {
  /** Epoch ms on the browser's clock. */
  at: number;
}

export interface Envelope {
  /** Random. Remembered until it expires. */
  id: string;
  /** The sender's clock plus CLOCK_SKEW_SECONDS, in epoch ms. Refused once past, or if more than twice that far ahead. */
  expires: number;
  /** 32 bytes. */
  enc: string;
  ciphertext: string;
}

/** A refusal by the relay itself. */
export interface ErrorFrame {
  type: "error";
  id?: string;
  error: ErrorBody;
}

export interface Evaluate extends PageRequest {
  type: "evaluate";
  expression: string;
  maxTokens?: number;
}

export interface Evidence {
  /** When the watch began. Absent: no watch. */
  since?: number;
  /** Events that the buffer had no room for. */
  dropped?: number;
  /** What the watch could not see, in words. */
  limits?: string[];
  coverage?: Coverage;
  actions?: SeenAction[];
  requests?: SeenRequest[];
  console?: SeenConsole[];
  toasts?: SeenToast[];
  /** Other text that answered a step. */
  messages?: SeenToast[];
  /** The steps' work that is not over. */
  pending?: string[];
  dialogs?: SeenDialog[];
  downloads?: SeenDownload[];
  navigations?: SeenNavigation[];
}

export interface SeenAction extends Event {
  action: string;
  /** As the step named it. Never a value. */
  target?: string;
  /** `ok`, `no_effect` or an error code. */
  outcome: string;
  durationMs?: number;
  /** What kept input from the target. */
  reason?: string;
  /** If a new document came: what is earlier is not that one's doing. */
  leftPageAt?: number;
}

/** Messages that are alike. `at` is the last of them. */
export interface SeenConsole extends Event {
  level: "debug" | "log" | "warning" | "error" | "exception";
  text: string;
  file?: string;
  line?: number;
  count?: number;
}

export interface SeenToast extends Event {
  text: string;
}

export interface SeenDialog extends Event {
  kind: string;
  message: string;
  answer?: string;
}

export interface SeenDownload extends Event {
  name: string;
  state: string;
}

export interface SeenNavigation extends Event {
  url: string;
}

export interface Farewell {
  id: string;
  notice: SealedNotice;
}

/** The person sets it off. Every MCP server of the space gets it, and one replies. */
export interface SealedNotice extends Envelope {
  type: "sealed_notice";
  direction: "pairing" | "notice";
}

export interface FilePart {
  name: string;
  mimeType: string;
  size: number;
  base64: string;
}

export interface FilePartAck {
  received?: number;
}

/** A file that the browser holds: sent ahead with `put_file_part`, or downloaded there. */
export interface FileRef {
  id: string;
}

/** The first of `urls` that has an OpenAPI document. No other response leaves the browser. */
export interface GetApiDocument extends PageRequest {
  type: "get_api_document";
  /** @maxItems 60 */
  urls: string[];
}

export interface GetFacts extends PageRequest {
  type: "get_facts";
  /** False spares a reading of the page. */
  controls?: boolean;
  /** Adds React's. Needs `controls`. */
  components?: boolean;
  /** Adds the `details` of each request. */
  details?: boolean;
  /** Adds the images and such that loaded. */
  assets?: boolean;
  /** Only requests with a higher `id`. */
  after?: number;
  /** Lets a new page get its data first. */
  rested?: boolean;
}

export interface GetFilePart extends BrowserRequest {
  type: "get_file_part";
  fileId: string;
  offset?: number;
}

export interface GetPageContent extends PageRequest {
  type: "get_page_content";
  index?: number;
}

export interface GetPageContext extends PageRequest {
  type: "get_page_context";
}

/** Waits up to `timeoutMs`, then answers as the run's own call would. No id: lists the runs. */
export interface GetRun extends BrowserRequest {
  type: "get_run";
  runId?: string;
  /** Say `still_running` this soon, for progress. */
  answerMs?: number;
  verdict?: Verdict;
}

/** Ends the checkpoint at `step`. With a `code`, that step fails. */
export interface Verdict {
  step: number;
  code?: "spec_violated" | "spec_not_checked";
  message?: string;
}

export interface GetTrail extends BrowserRequest {
  type: "get_trail";
}

/** A pairing string is `PAIRING_PREFIX`, then this as JSON in unpadded base64url. */
export interface Invitation {
  url: string;
  /** Becomes the browser's `browserInstanceId`. */
  id: string;
  ticket: string;
  /** 32 bytes. */
  secret: string;
  /** The server's public key, made for this pairing. */
  key: string;
}

export interface Keepalive {
  type: "extension_keepalive";
}

export interface KeepaliveAck {
  type: "keepalive_ack";
}

export interface ListTabs extends BrowserRequest {
  type: "list_tabs";
}

export interface MessageFrame {
  type: "message";
  id?: string;
  target?: Target;
  /** On a notice, set by the relay: the browser that sent it. */
  source?: string;
  payload: {
    [k: string]: unknown;
  };
}
export interface Target {
  browserInstanceId?: string;
  /** Refuse, as without a target, if another browser is online. */
  alone?: boolean;
}

/** Travels as a sealed request, and is answered `{"type":"notice_ack","ok":true}`. */
export interface NoticeReply {
  type: "notice_reply";
  noticeId: string;
  ok: boolean;
  data?: {
    [k: string]: unknown;
  };

  error?: ErrorBody;
}

export interface Observe extends ObserveOptions, PageRequest {
  type: "observe";
  /** Of the result as JSON. A cursor has the rest. */
  maxBytes?: number;
}

export interface ObserveOptions {
  mode?: "outline" | "controls" | "text" | "delta" | "storage" | "react";
  query?: string;
  regex?: string;
  role?: string;
  ref?: string;
  file?: string;
  charset?: string;
  cursor?: string;
  maxTokens?: number;
}

/** One control, which stands for all that are alike. */
export interface PageAction {
  /** The same after a reload. */
  key: string;
  ref: string;
  /** `enter` fills in `value` and presses Enter. `choose` sets it, or any choice. */
  how: "click" | "submit" | "enter" | "choose";
  role: string;
  name: string;
  value?: string;
  /** Of a link to another page. */
  href?: string;
  hazards?: (
    | "writes"
    | "may write"
    | "leaves the page"
    | "other site"
    | "other app"
    | "new tab"
    | "download"
    | "upload"
    | "secret fields"
  )[];
  /** Those that are empty, or refused. */
  fields?: SampleField[];
  /** It sends a `<form>`. */
  submits?: boolean;
  /** It is disabled, or a field is marked wrong. */
  refused?: boolean;
  /** A part of the page, or `links` for the ways on. */
  region?: string;
  /** How many others it stands for. */
  alike?: number;
  /** A modal dialog is in its way. */
  covered?: boolean;
}

export interface SampleField {
  ref: string;
  name: string;
  /** Made up to fit. Absent: any choice. */
  value?: string;
  /** Only for a form that does not go without. */
  spare?: boolean;
}

export interface PageContent {
  index: number;
  content: string;
  /** Another chunk follows. */
  truncated?: boolean;
}

export interface PageContext {
  url: string;
  title: string;
  tabId?: number;
}

/** The `data` of a `facts_response`. */
export interface PageFacts {
  tabId: number;
  url: string;
  evidence: Evidence;
  controls?: PagePart[];
  containers?: PagePart[];
  /** Those that the frame had no room for. */
  omittedControls?: number;
  unreadableFrames?: number;
  ungrantedFrames?: number;
  components?: Components;
}

/** A control, or a form, row or region that holds some. */
export interface PagePart {
  ref: string;
  role: string;
  name?: string;
  states?: string[];
  /** Never that of a secret field. */
  value?: string;
  /** The ref of the nearest one around it. */
  container?: string;
}

/** The browser is about to erase its keys. Not replied to. */
export interface PairingEnd {
  type: "pairing_end";
}

/** Sent again, with the same keys, until any sealed request shows that they are pinned. */
export interface PairingHello {
  type: "pairing_hello";
  /** 32 bytes. */
  publicKey: string;
  /** 32 bytes. */
  psk: string;
  label?: string;
  replaces?: Farewell;
}

/** Not replied to. */
export interface PairingRename {
  type: "pairing_rename";
  label: string;
}

/** A batch that outlasts `timeoutMs` is answered `still_running`, and `get_run` waits on. */
export interface PerformAction extends PageRequest {
  type: "perform_action";
  /**
   * @minItems 1
   * @maxItems 100
   */
  steps: Step[];
  idempotencyKey?: string;
  /** No write may leave the browser. */
  dryRun?: boolean;
  sandbox?: Sandbox;
  /** What a `viewport` step has set ends with the batch. */
  resetsViewport?: boolean;
  /** Say `still_running` this soon, for progress. */
  answerMs?: number;
  query?: string;
  maxTokens?: number;
  /** Of the result as JSON. A cursor has the rest. */
  maxBytes?: number;
}

export interface Step {
  action:
    | "navigate"
    | "open_tab"
    | "back"
    | "forward"
    | "reload"
    | "close_tab"
    | "focus_tab"
    | "undo"
    | "click"
    | "double_click"
    | "right_click"
    | "hover"
    | "submit"
    | "highlight"
    | "fill"
    | "type"
    | "read"
    | "check"
    | "select"
    | "press"
    | "scroll"
    | "drag"
    | "upload"
    | "wait"
    | "expect"
    | "handoff"
    | "viewport"
    | "call_tool";
  ref?: string;
  label?: string;
  text?: string;
  role?: string;
  name?: string;
  x?: number;
  y?: number;
  within?: string;
  nth?: number;
  optional?: boolean;
  url?: string;
  value?: string;
  /**
   * Each is a label or ref, then its value; a multiple select takes several.
   *
   * @minItems 1
   * @maxItems 100
   */
  fields?: string[][];
  replace?: string;
  format?: "markdown" | "csv";
  reveal?: boolean;
  all?: boolean;
  next?: string;
  checked?: boolean;
  /** @maxItems 1000 */
  values?: string[];
  key?: string;
  /** @maxItems 4 */
  modifiers?: ("Alt" | "Control" | "Meta" | "Shift" | "ControlOrMeta")[];
  repeat?: number;
  direction?: "up" | "down" | "left" | "right" | "top" | "bottom";
  to?: string;
  position?: "before" | "after" | "inside";
  toX?: number;
  toY?: number;
  /**
   * @minItems 1
   * @maxItems 20
   */
  files?: FileRef[];
  state?: "visible" | "hidden" | "enabled";
  reason?: string;
  timeoutMs?: number;
  width?: number;
  height?: number;
  mobile?: boolean;
  colorScheme?: "light" | "dark";
  locale?: string;
  arguments?: {
    [k: string]: unknown;
  };

  dialog?: "dismiss" | "accept";
  promptText?: string;
  /** `value` is a flow's secret, for a frame of this origin alone. */
  secretOrigin?: string;
  /** This `wait` lasts until a `get_run` brings a verdict. */
  checkpoint?: boolean;
}

/**
 * A tab that opens no tab, download or app, and that keeps its page unless told otherwise.
 *
 * A batch's `open_tab` makes one, and its `reload` loads the first address again. If that batch is
 * a dry run, so is the tab's whole life, and the page's storage and cookies are only a copy.
 * A `select` step with no values takes any option of a list, or any day of a calendar.
 */
export interface Sandbox {
  /** Gives its sessionStorage, and its unmasked address. */
  sourceTabId?: number;
  /** Within the page's origin. */
  allowNavigation?: boolean;
}

export interface PresenceAnnounce extends BrowserIdentity {
  type: "browser_presence_announce";
}

export interface PresenceRequest {
  type: "browser_presence_request";
}

/** Each part follows the answer to the one before, which says how much the browser has. */
export interface PutFilePart extends BrowserRequest {
  type: "put_file_part";
  fileId: string;
  name: string;
  mimeType: string;
  size: number;
  offset: number;
  base64: string;
}

export interface Screenshot extends ScreenshotOptions, PageRequest {
  type: "screenshot";
}

export interface ScreenshotOptions {
  ref?: string;
  fullPage?: boolean;
  grid?: boolean;
  marks?: boolean;
  keep?: boolean;
}

/** Other fields, such as `scale`, go to the agent beside the image. */
export interface ScreenshotImage {
  mimeType: "image/png" | "image/jpeg";
  base64: string;
}

export interface SealedAnswer {
  type: "sealed_answer";
  nonce: string;
  ciphertext: string;
}

export interface SealedRequest extends Envelope {
  type: "sealed_request";
}

/** Where a value went that was not kept. */
export interface SecretField {
  /** Its label, if it has one. */
  field: string;
  origin: string;
}

/** Fields go by their wire names, and `target` stands for any one way to name a target. */
export interface StepRule {
  level?: "read" | "act";
  /** Exactly these, for one entry. */
  needs?: string[][];
  /** Allowed beside what it needs. */
  takes?: string[];
}

/** In storage or cookies, an `addition` is new, and the next two hit what was there before. */
export interface Stopped extends Event {
  kind:
    | "page"
    | "new tab"
    | "download"
    | "other app"
    | "addition"
    | "change"
    | "removal"
    | "message";
  /** An address, or the name of a browser's API. */
  what: string;
}

/** The `data` of a `survey_response`. A sandbox tells each event once. */
export interface Survey {
  tabId: number;
  url: string;
  /** Changes with each load. Empty for an error page. */
  document: string;
  actions?: PageAction[];
  asksForPassword?: boolean;
  /** What was not seen, in words. */
  limits?: string[];
  evidence?: Evidence;
  stopped?: Stopped[];
}

export interface SurveyPage extends PageRequest {
  type: "survey_page";
  /** The tab must be the agent's sandbox. */
  sandboxed?: boolean;
}

/** The `data` of a `trail_response`, oldest first. */
export interface Trail {
  steps: TrailStep[];
}

export interface TrailStep {
  step?: Step;
  secret?: SecretField;
  /** For whoever edits the draft. */
  note?: string;
  tabId?: number;
  /** The page on which the step began. */
  url?: string;
  /** What the page said to it. */
  messages?: string[];
}

export type ErrorCode =
  | "unauthorized"
  | "forbidden_host"
  | "forbidden_origin"
  | "forbidden_peer"
  | "invalid_tool_input"
  | "invalid_resource_uri"
  | "invalid_index"
  | "invalid_cursor"
  | "invalid_json"
  | "invalid_message"
  | "too_large"
  | "rate_limited"
  | "internal_error"
  | "file_not_found"
  | "store_unavailable"
  | "flow_not_found"
  | "invalid_flow"
  | "workspace_not_found"
  | "invalid_workspace"
  | "still_running"
  | "run_not_found"
  | "aborted"
  | "input_required"
  | "interrupted"
  | "limit_reached"
  | "loop_detected"
  | "task_failed"
  | "model_unavailable"
  | "invalid_model_reply"
  | "extraction_failed"
  | "auth_required"
  | "auth_failed"
  | "permission_denied"
  | "approval_denied"
  | "approval_pending"
  | "stopped_by_user"
  | "interrupted_by_user"
  | "connection_failed"
  | "browser_unavailable"
  | "ambiguous_browser_target"
  | "browser_busy"
  | "timeout"
  | "outcome_unknown"
  | "no_active_tab"
  | "tab_not_found"
  | "ambiguous_tab"
  | "page_changed"
  | "unsupported_page"
  | "unsupported_action"
  | "navigation_failed"
  | "dialog_open"
  | "script_error"
  | "target_not_found"
  | "stale_ref"
  | "ambiguous_target"
  | "target_disabled"
  | "target_readonly"
  | "target_obscured"
  | "option_not_found"
  | "value_not_kept"
  | "form_invalid"
  | "expectation_failed"
  | "spec_violated"
  | "spec_not_checked";

export type Action = Step["action"];

export type BridgeRequest =
  | GetPageContext
  | GetPageContent
  | PerformAction
  | Observe
  | Screenshot
  | Diagnose
  | GetFacts
  | GetApiDocument
  | SurveyPage
  | CloseSandbox
  | Evaluate
  | GetTrail
  | ListTabs
  | GetRun
  | AbortRun
  | PutFilePart
  | GetFilePart;

export const PROTOCOL = 1;

export const CLOSE_REPLACED = 4001;

export const CLOSE_REVOKED = 4002;

export const FEATURE_KEEPALIVE_ACK = "keepalive_ack";

export const SEALING_LABEL = "browserbridge/1";

export const ANSWER_LABEL = "browserbridge/1 answer";

export const PAIRING_PREFIX = "bbpair1_";

export const PURE_READS = [
  "get_file_part",
  "get_page_content",
  "get_page_context",
  "get_run",
  "list_tabs",
  "observe",
];

export const CONSENT_PATH = "/browserbridge-consent";

export const LIMITS = {
  KIB: 1024,
  MIB: 1048576,
  AUTH_SECONDS: 5,
  AUTH_FRAME_BYTES: 4096,
  FRAME_BYTES: 1048576,
  BODY_BYTES: 4194304,
  JSON_DEPTH: 64,
  KEEPALIVE_SECONDS: 20,
  REQUESTS_PER_BROWSER: 64,
  UNSENT_BYTES: 8388608,
  FAILED_AUTHS_PER_MINUTE: 20,
  PAIRING_SECONDS: 600,
  CLOCK_SKEW_SECONDS: 60,
  NOTICE_BYTES: 4096,
  NOTICES_PER_MINUTE: 30,
  STEPS: 100,
  REPEATS: 200,
  VALUE_CHARS: 100000,
  FILE_BYTES: 52428800,
  FILE_PART_BYTES: 524288,
  FILE_SECONDS: 3600,
  CALL_SECONDS: 50,
  DECISION_SECONDS: 45,
  WAIT_MS: 600000,
  MIN_TOKENS: 100,
  DEFAULT_TOKENS: 900,
  RESULT_TOKENS: 20000,
  RESULT_BYTES: 36000,
  SCREENSHOT_PIXELS: 1568,
};

export const ANSWER_TYPES: Record<BridgeRequest["type"], string> = {
  get_page_context: "page_context_response",
  get_page_content: "page_content_response",
  perform_action: "action_result",
  observe: "observe_response",
  screenshot: "screenshot_response",
  diagnose: "diagnosis",
  get_facts: "facts_response",
  get_api_document: "api_document_response",
  survey_page: "survey_response",
  close_sandbox: "sandbox_closed",
  evaluate: "evaluate_response",
  get_trail: "trail_response",
  list_tabs: "tab_list",
  get_run: "run_response",
  abort_run: "run_response",
  put_file_part: "file_part_ack",
  get_file_part: "file_part",
};

export const TARGET_FORMS: (keyof Step)[][] = [
  ["ref"],
  ["label"],
  ["text"],
  ["role"],
  ["role", "name"],
  ["x", "y"],
];

export const NARROWING_FIELDS: (keyof Step)[] = ["within", "nth", "optional"];

export const ANY_STEP_TAKES: (keyof Step)[] = ["action", "dialog", "promptText", "timeoutMs"];

export const STEP_RULES: Record<Action, Required<StepRule>> = {
  navigate: { level: "act", needs: [["url"]], takes: [] },
  open_tab: { level: "act", needs: [["url"]], takes: [] },
  back: { level: "act", needs: [[]], takes: [] },
  forward: { level: "act", needs: [[]], takes: [] },
  reload: { level: "act", needs: [[]], takes: [] },
  close_tab: { level: "act", needs: [[]], takes: [] },
  focus_tab: { level: "act", needs: [[]], takes: [] },
  undo: { level: "act", needs: [[]], takes: [] },
  click: { level: "act", needs: [["target"]], takes: ["modifiers"] },
  double_click: { level: "act", needs: [["target"]], takes: ["modifiers"] },
  right_click: { level: "act", needs: [["target"]], takes: ["modifiers"] },
  hover: { level: "act", needs: [["target"]], takes: [] },
  submit: { level: "act", needs: [["target"]], takes: [] },
  highlight: { level: "act", needs: [["target"]], takes: [] },
  fill: { level: "act", needs: [["target", "value"], ["fields"]], takes: ["format"] },
  type: { level: "act", needs: [["value"]], takes: ["target", "replace"] },
  read: { level: "read", needs: [[]], takes: ["target", "reveal", "all", "next", "format"] },
  check: { level: "act", needs: [["target", "checked"]], takes: [] },
  select: { level: "act", needs: [["target", "values"]], takes: [] },
  press: { level: "act", needs: [["key"]], takes: ["target", "repeat"] },
  scroll: {
    level: "read",
    needs: [["target"], ["direction"], ["target", "direction"]],
    takes: ["repeat"],
  },
  drag: {
    level: "act",
    needs: [
      ["target", "to"],
      ["target", "toX", "toY"],
    ],
    takes: ["position"],
  },
  upload: { level: "act", needs: [["target"]], takes: ["files"] },
  handoff: { level: "act", needs: [["reason"]], takes: [] },
  viewport: {
    level: "act",
    needs: [["width", "height"], []],
    takes: ["mobile", "colorScheme", "locale"],
  },
  call_tool: { level: "act", needs: [["name"]], takes: ["arguments"] },
  wait: {
    level: "read",
    needs: [["target"], ["url"], ["target", "url"], []],
    takes: ["state", "value"],
  },
  expect: {
    level: "read",
    needs: [["target"], ["url"], ["target", "url"]],
    takes: ["state", "value"],
  },
};
