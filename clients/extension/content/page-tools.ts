// Lists and runs the tools that this document offers through WebMCP.

import { BridgeError } from "../protocol/errors.ts";
import type { PageTool, ToolEnd } from "../protocol/page-tools.ts";
import { noteAgentActs } from "./input/attribution.ts";
import { ListenerGroup, notify, onDisconnect } from "./lib/connection.ts";
import { allElements, contains } from "./lib/dom.ts";
import { idOf } from "./lib/element-ids.ts";
import { unsentFields } from "./person/unsent-input.ts";

interface RegisteredTool extends Omit<PageTool, "form"> {
  window: Window;
}

interface ModelContext extends EventTarget {
  getTools(): Promise<RegisteredTool[]>;
  executeTool(
    tool: RegisteredTool,
    input: object,
    options: { signal: AbortSignal },
  ): Promise<string | null>;
}

const MAX_ANSWER_LENGTH = 200_000;
const MAX_DESCRIPTION_LENGTH = 20_000;

const listeners = new ListenerGroup();
let listed: RegisteredTool[] = [];
let running: AbortController | undefined;
onDisconnect(() => {
  listed = [];
  running = undefined;
});

function modelContext(): ModelContext | undefined {
  return (document as { modelContext?: ModelContext }).modelContext;
}

/** It waits for the browser, and not for the page. Each frame lists its own, under its own grant. */
export async function pageTools(): Promise<PageTool[]> {
  listed = ((await modelContext()?.getTools().catch(ignoreRefusal)) ?? []).filter(
    (tool) => tool.window === window,
  );
  const forms = listed.length ? toolForms() : [];
  return listed.map(({ name, description, inputSchema }) => {
    const form = forms.find((one) => attributeOf(one, "toolname") === name);
    return {
      name,
      description: description.slice(0, MAX_DESCRIPTION_LENGTH),
      inputSchema,
      form: form && {
        id: idOf(form),
        sendsItself: sendsItself(form),
        hasUnsentInput: hasUnsentInput(form),
      },
    };
  });
}

/** Starts a tool of the last list, and pushes its end. */
export function startTool(name: string, input: object): void {
  const [context, tool] = [modelContext(), listed.find((one) => one.name === name)];
  if (!context || !tool)
    throw new BridgeError("target_not_found", "The page has withdrawn this tool.");
  const signal = listeners.restart();
  const end = (how: ToolEnd) => {
    if (signal.aborted) return;
    listeners.stop();
    notify({ notice: "tool ended", end: how });
  };
  const form = toolForms().find((one) => attributeOf(one, "toolname") === name);
  // Such a call stays open until somebody sends the form. The event also fires if the browser has
  // refused a value, and the refusal follows it. See test_a_form_that_takes_no_value_says_so.
  const onActivated = async () => {
    await context.getTools().catch(ignoreRefusal);
    if (!signal.aborted) notify({ notice: "tool ended", end: { kind: "filled" } });
  };
  if (form && !sendsItself(form))
    context.addEventListener("toolactivated", onActivated, { signal, once: true });
  noteAgentActs();
  running = new AbortController();
  context.executeTool(tool, input, { signal: running.signal }).then(
    (text) =>
      end(
        text === null
          ? { kind: "left" }
          : {
              kind: "answered",
              text: text.slice(0, MAX_ANSWER_LENGTH),
              isCut: text.length > MAX_ANSWER_LENGTH,
            },
      ),
    (error: Error) => end({ kind: "failed", text: error.message }),
  );
}

/** Tells the tool that nobody waits for it. It may go on all the same. */
export function cancelTool(): void {
  listeners.stop();
  running?.abort();
}

/** The browser refuses a document that may have no tools, such as a frame without `allow=tools`. */
function ignoreRefusal(error: unknown): undefined {
  if (!(error instanceof DOMException)) throw error;
}

function toolForms(): Element[] {
  return allElements().filter((at) => at instanceof HTMLFormElement && attributeOf(at, "toolname"));
}

/** A field's name can shadow a form's methods. */
function attributeOf(form: Element, name: string): string | null {
  return Element.prototype.getAttribute.call(form, name);
}

function sendsItself(form: Element): boolean {
  return attributeOf(form, "toolautosubmit") !== null;
}

function hasUnsentInput(form: Element): boolean {
  return unsentFields().some(
    (field) => (field as HTMLInputElement).form === form || contains(form, field),
  );
}
