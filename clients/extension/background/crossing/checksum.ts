// A long text has up to 28 candidates for each character, too many to hash. So each stored hash
// begins with a checksum that grows with a candidate at one multiplication a character, and only a
// candidate whose checksum is known gets hashed.

const BITS = 24;
/** The rest of the 53 bits that a number holds. */
const HASH_RANGE = 2 ** (53 - BITS);

/** Continues the checksum with the first `length` characters of the text. */
export function extended(checksum: number, text: string, length = text.length): number {
  let sum = checksum;
  for (let at = 0; at < length; at++) {
    sum = Math.imul(sum ^ text.charCodeAt(at), 0x9e3779b1);
    sum ^= sum >>> 15;
  }
  return sum;
}

export function withChecksum(checksum: number, hash: number): number {
  return (checksum >>> (32 - BITS)) * HASH_RANGE + (hash % HASH_RANGE);
}

/** The checksums of some stored hashes, one bit for each. */
export class Checksums {
  private readonly bits = new Uint8Array(2 ** BITS / 8);

  constructor(
    /** The checksum of an empty text. */
    readonly seed: number,
    sets: Set<number>[],
  ) {
    for (const hashes of sets) {
      for (const hash of hashes) {
        const bit = Math.floor(hash / HASH_RANGE);
        this.bits[bit >> 3] = (this.bits[bit >> 3] as number) | (1 << (bit & 7));
      }
    }
  }

  has(checksum: number): boolean {
    const bit = checksum >>> (32 - BITS);
    return ((this.bits[bit >> 3] as number) & (1 << (bit & 7))) !== 0;
  }
}
