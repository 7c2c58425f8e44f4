// Finds the handler that runs when a person uses an element. React listens at its root, so only the
// props tell. Its events bubble through its own tree, also out of a portal.

import type { Props } from "./fiber.ts";

/** The handlers of the hosts around an element. */
export interface Handlers {
  press?: string;
  change?: string;
  submit?: string;
}

const PRESS =
  /^on((Double|Aux)?Click|(Mouse|Pointer)(Down|Up)|Touch(Start|End)|DragStart)(Capture)?$/;
const CHANGE = /^on(Change|Input)(Capture)?$/;
const SUBMIT = /^onSubmit(Capture)?$/;
const OTHER_USE = /^on(Key(Down|Up|Press)|Blur|Drop|ContextMenu)$/;
const NEEDS_NO_HANDLER =
  "a[href]:not([href=''], [href='#'], [href^='javascript:']), area, summary, label, option, " +
  "video, audio, [type=reset], [popovertarget], [commandfor], [contenteditable], :disabled, " +
  "[aria-disabled=true], [readonly]";

export function handlersForChildren(props: Props, around: Handlers): Handlers {
  return {
    press: named(props, PRESS) ?? around.press,
    change: named(props, CHANGE) ?? around.change,
    submit: named(props, SUBMIT) ?? around.submit,
  };
}

/** `null` if nothing does. Undefined if the browser itself does all that is needed. */
export function handlerOf(
  element: Element,
  props: Props,
  around: Handlers,
): string | null | undefined {
  if (element.matches("textarea, select, input:not([type=button], [type=submit], [type=image])")) {
    const own = named(props, CHANGE) ?? named(props, PRESS);
    // React puts a controlled field back, unless a handler changes its state.
    const held = element.matches("[type=checkbox], [type=radio]") ? props.checked : props.value;
    if (own || held === undefined || held === null || element.matches(NEEDS_NO_HANDLER)) return own;
    return above(around.change);
  }
  const own = named(props, PRESS);
  if (own || element.matches(NEEDS_NO_HANDLER)) return own;
  const { form, type } = element as HTMLButtonElement;
  if (form && /^(submit|image)$/.test(type)) {
    const formProps = propsOf(form);
    if (around.submit || named(formProps, SUBMIT)) return "form onSubmit";
    const isSent = form.hasAttribute("action") || form.hasAttribute("method");
    if (props.formAction || formProps.action || isSent) return "form action";
  }
  if (element.parentElement?.closest("a[href], label, summary")?.matches(NEEDS_NO_HANDLER))
    return undefined;
  return above(around.press) ?? named(props, OTHER_USE) ?? null;
}

function above(handler: string | undefined): string | null {
  return handler ? `only an ancestor's ${handler}` : null;
}

function named(props: Props, pattern: RegExp): string | undefined {
  return Object.keys(props).find((key) => pattern.test(key) && typeof props[key] === "function");
}

/** For a form that a button names by its id. */
function propsOf(element: Element): Props {
  const key = Object.keys(element).find((name) => /^__react(Props|EventHandlers)\$/.test(name));
  return (key && (element as unknown as Record<string, Props>)[key]) || {};
}
