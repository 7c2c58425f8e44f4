// Handlers for a `catch`. Each gives undefined for the errors that it names, and throws any other,
// so that a bug is never taken for an expected failure.

import { BridgeError } from "../../protocol/errors.ts";
import type { ErrorCode } from "../../protocol/generated.ts";

type ErrorClass = new (...args: never[]) => Error;

export function ignoring(...expected: (ErrorClass | ErrorCode)[]): (error: unknown) => undefined {
  return (error) => {
    const code = error instanceof BridgeError && error.code;
    if (!expected.some((one) => (typeof one === "string" ? one === code : error instanceof one)))
      throw error;
  };
}

/**
 * For a call of the extension API that the browser may refuse, as when its tab has closed. Browsers
 * reject with a plain `Error`, and each has its own wording.
 */
export function ignoreBrowserError(error: unknown): undefined {
  if (error instanceof BridgeError || (error as Error).name !== "Error") throw error;
}
