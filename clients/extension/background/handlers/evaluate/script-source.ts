// From an agent's script to the source of an async function that returns its value.

import { type Node, type Options, type Program, parse, parseExpressionAt } from "acorn";
import { BridgeError } from "../../../protocol/errors.ts";
import { ignoring } from "../../lib/errors.ts";

const AS_FUNCTION_BODY: Options = {
  ecmaVersion: "latest",
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
  allowHashBang: false,
  preserveParens: true,
};

const LOOP = /^(For|ForIn|ForOf|While|DoWhile)Statement$/;
const CHECK = "browserbridge$checkTime";

/** Only a script that parses alone is wrapped, so none can close the function and run outside it. */
export function asFunction(script: string): string {
  return withLoopChecks(`async (${CHECK}) => {\n${bodyOf(script)}\n}`);
}

/** No browser lets an extension end a running script, so each loop calls the function's argument. */
function withLoopChecks(source: string): string {
  // A function's text may be run elsewhere, such as in a worker.
  const opening = `{typeof ${CHECK} === "function" && ${CHECK}();`;
  const insertions: [number, string][] = [];
  const nodes: object[] = [parseProgram(source)];
  for (const node of nodes) {
    const { type = "", body } = node as { type?: string; body: Node };
    if (LOOP.test(type)) insertions.push([body.start, opening], [body.end, "}"]);
    for (const child of Object.values(node))
      if (child && typeof child === "object") nodes.push(child);
  }
  insertions.sort(([one], [other]) => one - other);
  const pieces = insertions.map(
    ([at, text], index) => source.slice(insertions[index - 1]?.[0], at) + text,
  );
  return pieces.join("") + source.slice(insertions.at(-1)?.[0]);
}

/** As in a console, the value is that of the last statement, and `{a: 1}` is an object. */
function bodyOf(script: string): string {
  const whole = wholeExpression(script);
  if (whole) {
    // Other tools take a function, and one that is only returned would pass for a script that ran.
    const call = /^(Arrow)?FunctionExpression$/.test(whole.type) ? "()" : "";
    return `return (${script.slice(whole.start, whole.end)})${call};`;
  }
  const last = parseProgram(script).body.findLast(({ type }) => type !== "EmptyStatement");
  if (last?.type !== "ExpressionStatement") return script;
  const { start, end } = last.expression;
  return `${script.slice(0, last.start)};return (${script.slice(start, end)});`;
}

function wholeExpression(script: string): Node | undefined {
  try {
    const node = parseExpressionAt(script, 0, AS_FUNCTION_BODY);
    return /^[\s;]*(\/\/.*)?$/.test(script.slice(node.end).trimEnd()) ? node : undefined;
  } catch (error) {
    return ignoring(SyntaxError)(error);
  }
}

function parseProgram(script: string): Program {
  try {
    return parse(script, AS_FUNCTION_BODY);
  } catch (error) {
    throw new BridgeError("script_error", `Nothing ran. ${String(error).slice(0, 200)}`);
  }
}
