// Draws one entry of the receipt. What a page said goes in a box, so that it cannot pass for ours.

import {
  type LogEntry,
  type ReceiptEntry,
  type ReceiptStep,
  RUNNING,
  type ShownControl,
  type ShownValue,
  type StepEvent,
  type ValueChange,
  type WriteEvent,
  wasKeptBack,
} from "../protocol/receipt.ts";
import { create, createButton } from "./dom.ts";
import { replaceInvisible } from "./invisible-characters.ts";
import { quote } from "./quote.ts";
import { actionName, outcomeTag, type Tag, writeTags } from "./receipt-wording.ts";
import { agentName, pluralize, SHORT_NAME } from "./wording.ts";
import { send } from "./worker.ts";

type Part = Node | string | undefined | false | Part[];

const MAX_PATH_LENGTH = 60;
const TIME = new Intl.DateTimeFormat([], { timeStyle: "short" });
const FULL_TIME = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "medium" });

export function isDetailed(entry: ReceiptEntry): entry is ReceiptStep & { mayUndo?: boolean } {
  return "events" in entry;
}

/** The host stands apart, since a page chooses its own title. */
export function drawPlace(entry: ReceiptEntry): Node[] {
  const page = isDetailed(entry) ? entry.page : undefined;
  const url = URL.parse(page?.url ?? entry.origin ?? "");
  const title = replaceInvisible(page?.title || url?.host || "In the browser");
  const rest = page && url ? page.url.slice(url.origin.length) : "";
  const address = create(
    "p",
    { className: "hint", title: replaceInvisible(page?.url ?? "") },
    create("span", { className: "host" }, url?.host ?? ""),
    replaceInvisible(rest.length > MAX_PATH_LENGTH ? `${rest.slice(0, MAX_PATH_LENGTH)}…` : rest),
  );
  return [
    create("h3", { title }, create("bdi", {}, title)),
    ...(page ? [address] : []),
    create("p", { className: "hint" }, agentName(entry.agent, SHORT_NAME)),
  ];
}

/** Lines without details, of which one may stand for several. */
export function drawBrief(entry: LogEntry, times: number): Node[] {
  return [
    headline(entry, actionName(entry.action), times > 1 && `(${times} times)`),
    ...refusedCrossings(entry),
  ];
}

export function drawStep(step: ReceiptStep & { mayUndo?: boolean }): Node[] {
  const { action, controls, events, omitted, texts = [] } = step;
  const changed = step.changes.filter((one) => one.before !== one.after || one.entered);
  const changes = changed.length ? changed : step.changes;
  const [only] = changes.length === 1 ? changes : [];
  const isOver = step.outcome !== RUNNING;
  const quoted = texts.map((text) => box(text, "value"));
  const [first, second] = only ? [only.control] : controls;
  const subject: Part =
    changes.length > 1
      ? pluralize(changes.length, "field")
      : [
          quoted,
          first && [texts.length > 0 && "in", control(first)],
          action === "drag" && second && ["to", control(second)],
        ];
  return [
    headline(step, actionName(action), subject),
    ...(only
      ? [line("", values(only, isOver))]
      : changes.map((one) => detail(line("", control(one.control), values(one, isOver))))),
    ...refusedCrossings(step),
    ...events.map((event) => drawEvent(event, step)),
    ...(omitted ? [line("hint", `There was no room for ${omitted} more.`)] : []),
    ...(step.mayUndo ? [undoButton(step.id, changes)] : []),
  ];
}

function headline({ time, outcome, isDryRun }: LogEntry, ...parts: Part[]): HTMLElement {
  const stamp = { dateTime: new Date(time).toISOString(), title: FULL_TIME.format(time) };
  const tags = [isDryRun ? { text: "Dry run" } : undefined, outcomeTag(outcome)];
  return line("", create("time", stamp, TIME.format(time)), parts, tags.map(tag));
}

function refusedCrossings({ crossings = [] }: LogEntry): HTMLElement[] {
  const site = (origin: string) => create("b", {}, origin.replace(/^https:\/\//, ""));
  return crossings.map(({ from, to }) =>
    detail(
      line(
        "",
        "Text from",
        from ? site(from) : "another site",
        "was not entered",
        to && ["on", site(to)],
      ),
    ),
  );
}

function control({ name, row }: ShownControl): Part {
  return [box(name, "element"), row && ["in the row", box(row, "element")]];
}

function values({ before, after, entered }: ValueChange, isOver: boolean): Part {
  if (entered !== undefined) return [value(entered), tag({ text: "Not read back" })];
  if (before !== undefined && before === after) return ["Still", value(before)];
  const arrow = create("span", { role: "img", ariaLabel: "changed to" }, "→");
  const old = before !== undefined && create("span", { className: "old" }, ...value(before));
  return [
    old,
    arrow,
    after === undefined ? isOver && tag({ text: "Not read back" }) : value(after),
  ];
}

function value(shown: ShownValue): HTMLElement[] {
  if (typeof shown === "boolean") return [create("i", {}, shown ? "on" : "off")];
  return shown ? box(shown, "value") : [create("i", {}, "empty")];
}

function drawEvent(event: StepEvent, step: ReceiptStep): HTMLElement {
  switch (event.kind) {
    case "write":
      return drawWrite(event, step);
    case "download":
      return detail(line("", "Download", box(event.name, "element")));
    case "tab":
      return detail(line("", "New tab", box(event.url, "value")));
    case "message":
      return detail(line("", "The page said", box(event.text, "value")));
    case "dialog": {
      const message = event.message && box(event.message, "value");
      return detail(line("", `Dialog (${event.type})`, message, tag({ text: event.answer })));
    }
  }
}

function drawWrite(write: WriteEvent, { page }: ReceiptStep): HTMLElement {
  const { method, address, query = "", operation, fields = [], isCut } = write;
  const origin = URL.parse(address)?.origin ?? "";
  const isHere = origin === URL.parse(page?.url ?? "")?.origin;
  const place = isHere ? address.slice(origin.length) : address.replace(/^https:\/\//, "");
  const request = create(
    "code",
    { title: address },
    replaceInvisible(`${method} ${place}${query}`),
  );
  const words = operation && box(operation, "value");
  const drawn = detail(line("", request, words, writeTags(write).map(tag)));
  drawn.classList.toggle("sent", !wasKeptBack(write));
  if (fields.length === 0) return drawn;
  const summary = pluralize(fields.length, "field") + (isCut ? ", and more" : "");
  const lines = fields.map(([name, text]) => line("", box(name, "element"), value(text)));
  drawn.append(create("details", {}, create("summary", { className: "hint" }, summary), ...lines));
  return drawn;
}

function undoButton(stepId: string, changes: ValueChange[]): HTMLElement {
  const names = replaceInvisible(changes.map(({ control }) => control.name).join(", "));
  const problemId = `problem-${stepId}`;
  const button = createButton("Undo", `Undo: ${names}`, async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    await send({ command: "undo", stepId }, problemId);
    button.ariaDisabled = null;
  });
  const problem = create("p", { id: problemId, className: "problem", role: "alert", hidden: true });
  return create("div", {}, button, problem);
}

/** Without the size of a long text, which may have been cut. */
function box(text: string, kind: "element" | "value"): HTMLElement[] {
  return quote(text, kind).slice(-1);
}

function tag(shown: Tag | undefined): Part {
  return shown && create("span", { className: `tag ${shown.tone ?? ""}` }, shown.text);
}

function detail(...lines: HTMLElement[]): HTMLElement {
  return create("div", { className: "detail" }, ...lines);
}

function line(className: string, ...parts: Part[]): HTMLElement {
  const spaced = (part: Part): (Node | string)[] =>
    Array.isArray(part) ? part.flatMap(spaced) : part ? [part, " "] : [];
  return create("p", { className }, ...spaced(parts));
}
