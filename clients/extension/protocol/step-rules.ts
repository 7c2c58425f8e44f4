// Checks that a step has the fields that its action needs, and no others.

import {
  ANY_STEP_TAKES,
  NARROWING_FIELDS,
  STEP_RULES,
  type Step,
  TARGET_FORMS,
} from "./generated.ts";

const MAX_SECRET_LENGTH = 4096;
const TARGET_FIELDS: string[] = TARGET_FORMS.flat();
const TARGET_HELP = `A target is one of: ${TARGET_FORMS.map((form) => form.join("+")).join(", ")}.`;

/** The grant that a step needs. A `read` that turns pages clicks. */
export function levelOf({ action, next }: Pick<Step, "action" | "next">): "read" | "act" {
  return next === undefined ? STEP_RULES[action].level : "act";
}

/** The click with which a `read` turns a page. */
export function nextOf({ next = "" }: Step): Step {
  return { action: "click", ...(/^e\d{1,15}$/.test(next) ? { ref: next } : { text: next }) };
}

/** What is wrong with the step, if anything. */
export function stepProblem(step: Step): string | undefined {
  const typesOneValue = /^(fill|type)$/.test(step.action) && step.value !== undefined;
  const given = without(Object.keys(step), [
    ...ANY_STEP_TAKES,
    ...(typesOneValue ? ["secretOrigin"] : []),
    ...(step.action === "wait" ? ["checkpoint"] : []),
  ]);
  const { needs, takes } = STEP_RULES[step.action];
  // A field that the rule needs by its own name, as the `name` of a tool, is no target.
  const target = without(given, needs.flat()).filter((field) => TARGET_FIELDS.includes(field));
  if (target.length > 0 && !TARGET_FORMS.some((form) => sameFields(form, target))) {
    return `${target.join("+")} is not a target. ${TARGET_HELP}`;
  }

  let fields = without(given, target);
  if (target.length > 0) fields.push("target");
  if (target.length > 0 || step.fields) fields = without(fields, NARROWING_FIELDS);

  fields = without(fields, takes);
  if (!needs.some((need) => sameFields(need, fields))) return mismatch(step, fields);

  if (step.secretOrigin !== undefined && (step.value ?? "").length > MAX_SECRET_LENGTH) {
    return `A secret may have at most ${MAX_SECRET_LENGTH} characters.`;
  }
  if ((step.action === "navigate" || step.action === "open_tab") && !isWebUrl(step.url)) {
    return `${step.action} needs a whole http or https url.`;
  }
  return undefined;
}

function mismatch({ action }: Step, fields: string[]): string {
  const { needs } = STEP_RULES[action];
  const extra = without(fields, needs.flat());
  if (extra.length > 0) return `${action} does not take ${extra.join(", ")} here.`;
  const choices = needs.map((need) => need.join(" and ")).join(", or ");
  const lacksTarget = needs.flat().includes("target") && !fields.includes("target");
  return `${action} needs ${choices}.${lacksTarget ? ` ${TARGET_HELP}` : ""}`;
}

function isWebUrl(url = ""): boolean {
  return URL.canParse(url) && /^https?:$/.test(new URL(url).protocol);
}

function without(fields: string[], unwanted: string[]): string[] {
  return fields.filter((field) => !unwanted.includes(field));
}

function sameFields(a: string[], b: string[]): boolean {
  return a.length === b.length && without(a, b).length === 0;
}
