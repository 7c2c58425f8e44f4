// PDF.js has no limit on how far a stream unpacks. It uses the browser's decompressor or else grows
// a byte array, so this thread gets bounded versions of both. See test_a_bomb_is_refused.

import type { Failure } from "../protocol/reader.ts";
import { MAX_UNPACKED_MIB, MIB } from "./unreadable.ts";

/** PDF.js carries on after an error, so the refusal goes out through `fail`. */
export function limitUnpacking(fail: (failure: Failure) => void): void {
  const check = (size: unknown) => {
    if (typeof size !== "number" || size <= MAX_UNPACKED_MIB * MIB) return;
    fail({ cause: "unpacks too far", limitMiB: MAX_UNPACKED_MIB });
    throw new RangeError("The stream unpacks too far.");
  };
  globalThis.Uint8Array = new Proxy(Uint8Array, {
    construct(original, args, target) {
      check(args[0]);
      return Reflect.construct(original, args, target === Uint8Array ? original : target);
    },
  });
  globalThis.DecompressionStream = new Proxy(DecompressionStream, {
    construct(Original, [format]) {
      const { readable, writable } = new Original(format);
      let size = 0;
      const counter = new TransformStream<Uint8Array>({
        transform(chunk, output) {
          size += chunk.length;
          check(size);
          output.enqueue(chunk);
        },
      });
      // The browser unpacks all of one chunk before it hands out any of it.
      const slicer = new TransformStream<Uint8Array>({
        transform(chunk, output) {
          for (let at = 0; at < chunk.length; at += 16_384)
            output.enqueue(chunk.subarray(at, at + 16_384));
        },
      });
      return {
        writable: slicer.writable,
        readable: slicer.readable.pipeThrough({ readable, writable }).pipeThrough(counter),
      };
    },
  });
}
