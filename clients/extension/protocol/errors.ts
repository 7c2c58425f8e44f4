// The error that carries a code to the agent, and how any other error is reported.

import type { ErrorBody, ErrorCode } from "./generated.ts";

/** A failure with a code. The message says what to do next. */
export class BridgeError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

export function toErrorBody(error: unknown): ErrorBody {
  if (error instanceof BridgeError) {
    return { code: error.code, message: error.message, ...error.details };
  }
  // The browser's own errors can quote the URL of a page that the agent may not see.
  console.error(error);
  return {
    code: "internal_error",
    message: "The extension failed unexpectedly; its console has the cause. Look before retrying.",
  };
}
