// From an agent's script to the source of an async function that returns its value.

import { type Options, type Program, parse, parseExpressionAt } from "acorn";
import { BridgeError } from "../../protocol/errors.ts";

const AS_FUNCTION_BODY: Options = {
  ecmaVersion: "latest",
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
  allowHashBang: false,
  preserveParens: true,
};

/** Only a script that parses alone is wrapped, so none can close the function and run outside it. */
export function asFunction(script: string): string {
  return `async () => {\n${bodyOf(script)}\n}`;
}

/** As in a console, the value is that of the last statement, and `{a: 1}` is an object. */
function bodyOf(script: string): string {
  const whole = wholeExpression(script);
  if (whole) return `return (${whole});`;
  const last = parseProgram(script).body.findLast(({ type }) => type !== "EmptyStatement");
  if (last?.type !== "ExpressionStatement") return script;
  const { start, end } = last.expression;
  return `${script.slice(0, last.start)};return (${script.slice(start, end)});`;
}

function wholeExpression(script: string): string | undefined {
  try {
    const { start, end } = parseExpressionAt(script, 0, AS_FUNCTION_BODY);
    return /^[\s;]*$/.test(script.slice(end)) ? script.slice(start, end) : undefined;
  } catch {
    return undefined;
  }
}

function parseProgram(script: string): Program {
  try {
    return parse(script, AS_FUNCTION_BODY);
  } catch (error) {
    throw new BridgeError("script_error", `Nothing ran. ${String(error).slice(0, 200)}`);
  }
}
