import type { Failure } from "../protocol/reader.ts";

export const MIB = 2 ** 20;
export const MAX_UNPACKED_MIB = 128;

/** A file that is refused for a known cause. */
export class Unreadable extends Error {
  constructor(readonly failure: Failure) {
    super(failure.cause);
  }
}
